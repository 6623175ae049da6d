"""Finding boards, describing them in files, and flashing them."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from qrig.api.machine import usual_images
from qrig.boards.esp32 import finding, usb
from qrig.boards.settings import BoardSettings
from qrig.boards.target import Chip
from qrig.boards.zephyr import PLATFORMS
from qrig.build import tools
from qrig.build.firmware import Firmware
from qrig.campaign import hardware_map, starter_rig
from qrig.campaign.rig_file import Board, Rig, load_rig
from qrig.common import algorithms, threads
from qrig.common.contents import Contents
from qrig.common.errors import InputError, QrigError
from qrig.common.names import choose
from qrig.services.addresses import own_addresses


@dataclass(frozen=True)
class Sighting:
    name: str
    port: str
    adapter: str
    chip: Chip | None = None
    trouble: str = ""
    # How a rig file finds this port again.
    whereabouts: tuple[str, str] | None = None


def _whereabouts(port: usb.UsbPort, everyone: list[usb.UsbPort]) -> tuple[str, str]:
    if port.is_unique_among(everyone):
        lasting = port.lasting_name
        return ("port", lasting) if lasting else ("usb_serial", port.serial or "")
    return ("usb_location", port.location) if port.location else ("port", port.device)


def _sight(name: str, settings: BoardSettings, whereabouts: tuple[str, str] | None) -> Sighting:
    try:
        with finding.find(settings, io.BytesIO()) as found:
            port, chip, trouble = found.port.name, found.chip, found.complaint
    except QrigError as error:
        port, chip, trouble = settings.port or "", None, str(error)
    adapter = usb.behind(port) if port else None
    return Sighting(name, port, (adapter and adapter.adapter) or "", chip, trouble, whereabouts)


def scan() -> list[Sighting]:
    """Opens only the ports whose USB ids are those of an ESP32 board's adapter."""
    ports = usb.board_ports()
    return threads.side_by_side(
        [
            partial(
                _sight,
                f"board-{number}",
                BoardSettings(port=port.device),
                _whereabouts(port, ports),
            )
            for number, port in enumerate(ports, 1)
        ]
    )


def serial_boards(rig: Rig) -> dict[str, Board]:
    boards = {name: board for name, board in rig.boards.items() if board.kind.standalone}
    if not boards:
        raise InputError(
            "there is no board on a serial port here. Give --rig a file that has one: "
            "`qrig boards` writes it."
        )
    return boards


def look_up(rig: Rig) -> list[Sighting]:
    boards = serial_boards(rig).items()
    return threads.side_by_side([partial(_sight, name, board, None) for name, board in boards])


def starter_text(sightings: Sequence[Sighting]) -> str | None:
    """A rig file for the boards that qrig can build for, if there are any."""
    boards = {
        each.name: {
            "target": "zephyr",
            "platform": PLATFORMS[each.chip.family],
            **dict([each.whereabouts] if each.whereabouts else []),
            "mac": each.chip.mac,
            **(
                {"build_options": usb.CONSOLE_ON_THE_CHIP}
                if each.adapter == usb.ON_THE_CHIP
                else {}
            ),
        }
        for each in sightings
        if each.chip and each.chip.family in PLATFORMS
    }
    heading = "Each platform is the chip's usual development kit. Correct it if yours is another."
    text = starter_rig.rig_text(heading, boards) + starter_rig.server_advice(own_addresses())
    return text if boards else None


def rig_text_from_map(path: Path) -> str:
    rig = hardware_map.read_map(path)
    boards = {
        name: {"target": board.target, **board.model_dump(exclude_none=True)}
        for name, board in rig.boards.items()
    }
    text = starter_rig.rig_text("Made from a twister hardware map.", boards)
    return text + starter_rig.server_advice(own_addresses())


def _port_for_twister(name: str, board: Board) -> tuple[str, str]:
    if board.place or not board.platform:
        raise InputError(f"{name}: a hardware map needs a `platform` and a port, not a `place`.")
    port = board.port
    if port is None:
        sighting = _sight(name, board, None)
        if not (port := sighting.port):
            raise QrigError(f"{name}: {sighting.trouble}")
    adapter = usb.behind(port)
    return port, (adapter and adapter.adapter) or "ESP32"


def map_text(rig: Rig) -> str:
    ports = {name: _port_for_twister(name, board) for name, board in serial_boards(rig).items()}
    return hardware_map.map_text(rig, ports)


def _contents(profile: str, kex: str | None, sig: str | None) -> Contents:
    try:
        contents = Contents(
            choose(profile, algorithms.PROFILES, "profile"),
            kex and algorithms.kex_name(kex),
            sig and algorithms.sig_name(sig),
        )
    except ValueError as error:
        raise InputError(str(error)) from None
    if bool(contents.sig) != (contents.kex not in (None, algorithms.PLAIN)):
        raise InputError("give --kex and --sig together, or neither, or only --kex none.")
    return contents


def _flash(name: str, board: Board, image: Firmware) -> tuple[bool, str]:
    try:
        with board.kind.attach(name, board, io.BytesIO()) as device, device.boot(image):
            done = "now runs" if device.flashes else "already runs"
            return True, f"{name} {done} {image.name}, build {image.build_id}"
    except QrigError as error:
        return False, f"{name}: {error}"


def flash_boards(
    rig: Path | None, names: Sequence[str], profile: str | None, kex: str | None, sig: str | None
) -> list[tuple[bool, str]]:
    """For each board, whether it now runs the image, and a sentence."""
    contents = _contents(profile or "fast", kex, sig)
    boards = serial_boards(load_rig(rig).select(names))
    tools.require(tools.ALWAYS_NEEDED)
    images = {
        name: usual_images(board)[0]
        if len(board.prebuilt or ()) == 1 and not (profile or kex)
        else board.kind.firmware(board, contents)
        for name, board in boards.items()
    }
    for image in images.values():
        image.build()
    return threads.side_by_side(
        [partial(_flash, name, boards[name], images[name]) for name in boards]
    )
