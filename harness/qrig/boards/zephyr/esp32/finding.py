"""From what a rig file says about a board to its locked port and its chip."""

import contextlib
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from qrig.boards.zephyr.esp32 import esptool, labgrid, usb
from qrig.boards.zephyr.esp32.locks import BusyError, locked
from qrig.boards.zephyr.esp32.port import Port, check_access
from qrig.boards.zephyr.settings import PortSettings
from qrig.core.processes import ToolError, run_tool
from qrig.device.faults import BoardUnusableError
from qrig.device.target import Chip

_COMMAND_SECONDS = 30
_SHORTEST_ATTEMPT_SECONDS = 2
_SEARCH_SECONDS = 300


@dataclass(frozen=True)
class Found:
    port: Port
    chip: Chip | None
    complaint: str = ""  # why there is no chip


def run_command(key: str, command: tuple[str, ...], log: IO[bytes]) -> None:
    """One of the rig file's own. Its arguments may hold a password, so they are not logged."""
    log.write(f"--- {key}\n".encode())
    try:
        log.write(run_tool(command, seconds=_COMMAND_SECONDS).encode())
    except ToolError as error:
        raise BoardUnusableError(f"its {key} failed: {error}") from error


def _identify(port: Port, settings: PortSettings, log: IO[bytes]) -> Found:
    """Two attempts share one allowance, so that a silent port is named within a minute."""
    began = time.monotonic()
    try:
        return Found(port, esptool.identify(port.await_name(), log))
    except esptool.FlasherError as error:
        complaint, seconds_left = str(error), esptool.IDENTIFY_SECONDS - (time.monotonic() - began)
    if settings.power_command:
        run_command("power_command", settings.power_command, log)
    if seconds_left > _SHORTEST_ATTEMPT_SECONDS:
        with contextlib.suppress(esptool.FlasherError):
            return Found(port, esptool.identify(port.await_name(), log, seconds_left))
    return Found(port, None, complaint)


@contextlib.contextmanager
def claimed(name: str, settings: PortSettings, log: IO[bytes]) -> Iterator[Found]:
    """Locks the port of this name, and asks its chip what it is."""
    port = Port(name, settings.baud)
    with locked(port.identity, name), contextlib.closing(port):
        if port.is_local:
            check_access(name)
            # Some holders show only as a refusal, and esptool would retry instead of naming them.
            port.open(patience=0)
            port.close()
        yield _identify(port, settings, log)


def _describe(ports: list[usb.UsbPort]) -> str:
    return "; ".join(f"{p.device} (serial {p.serial}, location {p.location})" for p in ports)


def candidates(settings: PortSettings) -> list[usb.UsbPort]:
    """The ports that a board with no `port` could be on."""
    serial, location = settings.usb_serial, settings.usb_location
    # With only a MAC to go by we must open ports, and then only those that look like boards.
    present = usb.usb_ports() if serial or location else usb.board_ports()
    fitting = [p for p in present if serial in (None, p.serial) and location in (None, p.location)]
    if not fitting:
        there = f"There are: {_describe(present)}" if present else "Check the cable"
        raise BoardUnusableError(f"no USB serial port fits this board's settings. {there}")
    if len(fitting) > 1 and not settings.mac:
        raise BoardUnusableError(
            f"{len(fitting)} ports fit this board: {_describe(fitting)}. "
            "Give its `usb_location` or its `mac`"
        )
    return fitting


def _search(stack: contextlib.ExitStack, settings: PortSettings, log: IO[bytes]) -> Found:
    ports = candidates(settings)
    if len(ports) == 1:
        return stack.enter_context(claimed(ports[0].device, settings, log))
    seen = []
    # One search at a time, or two would each find the other's board busy.
    with locked("search", "the search for boards", seconds=_SEARCH_SECONDS):
        for port in ports:
            with contextlib.ExitStack() as attempt:
                try:
                    found = attempt.enter_context(claimed(port.device, PortSettings(), log))
                except BusyError as error:
                    seen.append(str(error))
                    continue
                if found.chip and found.chip.mac == settings.mac:
                    stack.push(attempt.pop_all())
                    return Found(Port(port.device, settings.baud), found.chip)
                seen.append(f"{port.device} is {found.chip.mac if found.chip else 'silent'}")
    raise BoardUnusableError(f"no board has the MAC {settings.mac}: {'; '.join(seen)}")


def _check_chip(found: Found, settings: PortSettings) -> None:
    chip, where = found.chip, found.port.name
    if settings.mac and chip is None:
        raise BoardUnusableError(f"nothing answers on {where}: {found.complaint}")
    if settings.mac and chip and chip.mac != settings.mac:
        raise BoardUnusableError(
            f"the board on {where} has the MAC {chip.mac}, not {settings.mac}. "
            "Have two boards changed places? `qrig boards` lists them"
        )
    # A platform's last mention of a chip is its SoC, as in esp32_devkitc/esp32/procpu.
    named = re.findall(r"(?<![a-z0-9])esp32(?:[cshp]\d+)?(?![a-z0-9])", settings.platform or "")
    if chip and named and named[-1] != chip.family:
        raise BoardUnusableError(
            f"the board on {where} is an {chip.description}, but its platform is "
            f"{settings.platform}"
        )


@contextlib.contextmanager
def find(settings: PortSettings, log: IO[bytes]) -> Iterator[Found]:
    with contextlib.ExitStack() as stack:
        name = settings.port
        if settings.place:
            name = stack.enter_context(labgrid.acquired(settings.place, settings.coordinator, log))
        found = (
            stack.enter_context(claimed(name, settings, log))
            if name
            else _search(stack, settings, log)
        )
        stack.callback(found.port.close)
        _check_chip(found, settings)
        yield found
