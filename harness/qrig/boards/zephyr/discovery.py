"""Finding boards, and describing them in files."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from qrig.boards.zephyr import hardware_map, starter_rig
from qrig.boards.zephyr.esp32 import finding, usb
from qrig.boards.zephyr.settings import PLATFORMS, PortSettings
from qrig.campaign.rig_file import Rig
from qrig.core import threads
from qrig.core.errors import InputError, QrigError
from qrig.device.faults import BoardUnusableError
from qrig.device.target import BoardSettings, Chip
from qrig.runner.setup import NO_SERIAL_BOARD, separate_boards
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
    machine: str | None = None  # instead of a chip, behind SSH


def _whereabouts(port: usb.UsbPort, everyone: list[usb.UsbPort]) -> tuple[str, str]:
    if port.is_unique_among(everyone):
        lasting = port.lasting_name
        return ("port", lasting) if lasting else ("usb_serial", port.serial or "")
    return ("usb_location", port.location) if port.location else ("port", port.device)


def _sight(name: str, settings: PortSettings, whereabouts: tuple[str, str] | None) -> Sighting:
    try:
        with finding.find(settings, io.BytesIO()) as found:
            port, chip, trouble = found.port.name, found.chip, found.complaint
    except QrigError as error:
        port, chip, trouble = settings.port or "", None, str(error)
    adapter = usb.behind(port) if port else None
    return Sighting(name, port, (adapter and adapter.adapter) or "", chip, trouble, whereabouts)


def _sight_port(port: usb.UsbPort, everyone: list[usb.UsbPort]) -> Sighting:
    """Named after its chip, so that the name holds however the ports are numbered."""
    settings = PortSettings(port=port.device)
    seen = _sight(Path(port.device).name, settings, _whereabouts(port, everyone))
    if seen.chip is None:
        return seen
    return replace(seen, name=f"{seen.chip.family}-{seen.chip.mac.replace(':', '')[-6:]}")


def scan() -> list[Sighting]:
    """Opens only the ports whose USB ids are those of an ESP32 board's adapter."""
    ports = usb.board_ports()
    return threads.side_by_side([partial(_sight_port, port, ports) for port in ports])


def serial_boards(rig: Rig) -> dict[str, PortSettings]:
    boards = {name: b for name, b in rig.boards.items() if isinstance(b, PortSettings)}
    if not boards:
        raise InputError(NO_SERIAL_BOARD)
    return boards


def _look_up(name: str, board: BoardSettings) -> Sighting:
    if isinstance(board, PortSettings):
        return _sight(name, board, None)
    where = ", ".join(str(value) for key, value in board if key == "ssh")
    try:
        board.kind.survey(board)
    except BoardUnusableError as error:
        return Sighting(name, where, "SSH" * bool(where), trouble=str(error))
    return Sighting(name, where, "SSH" * bool(where), machine=board.kind.machine(board))


def look_up(rig: Rig) -> list[Sighting]:
    return threads.side_by_side([partial(_look_up, *each) for each in separate_boards(rig).items()])


def starter_text(sightings: Sequence[Sighting]) -> str | None:
    """A rig file for the boards that qrig can build for, if there are any."""
    # A kit may be plugged in by both of its ports. The bridge needs no overlay, so it comes last.
    ordered = sorted(sightings, key=lambda each: (each.name, each.adapter != usb.ON_THE_CHIP))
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
        for each in ordered
        if each.chip and each.chip.family in PLATFORMS
    }
    heading = "Each platform is the chip's usual development kit. Correct it if yours is another."
    text = starter_rig.rig_text(heading, boards) + starter_rig.server_advice(own_addresses())
    return text if boards else None


def rig_text_from_map(path: Path) -> str:
    rig = hardware_map.read_map(path)
    boards = {name: board.model_dump(exclude_none=True) for name, board in rig.boards.items()}
    text = starter_rig.rig_text("Made from a twister hardware map.", boards)
    return text + starter_rig.server_advice(own_addresses())


def _port_for_twister(name: str, board: PortSettings) -> tuple[str, str]:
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
    return hardware_map.map_text(serial_boards(rig), ports)
