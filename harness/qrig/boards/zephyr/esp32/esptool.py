"""esptool, as a process of its own: it can be given a deadline, and it always closes the port."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from qrig.boards.zephyr.esp32.port import DEFAULT_BAUD
from qrig.boards.zephyr.esp32.rfc2217 import esptool_command
from qrig.boards.zephyr.esp32.runners import Flashing
from qrig.core.errors import QrigError
from qrig.core.names import normalize
from qrig.core.processes import ToolError, environment, run_tool
from qrig.device.target import Chip

# Over RFC 2217 each of esptool's commands renegotiates the port, which takes up to 0.3 s.
IDENTIFY_SECONDS = 45
_WRITE_SECONDS = 400


class FlasherError(QrigError):
    """Carries esptool's own message."""


def _complaint(error: ToolError) -> str:
    if said := re.findall(r"^.*(?:error occurred|Error): *(.+)", error.output, re.I | re.M):
        return f"esptool: {said[-1].strip(' .!│')}"
    ending = str(error).splitlines()[0].removeprefix(sys.executable).strip(" :")
    return f"esptool {ending}: {' '.join(error.output.split())[-200:]}"


def _run(port: str, arguments: Sequence[str | Path], log: IO[bytes], seconds: float) -> str:
    words = ["--port", port, "--connect-attempts", "4", "--after", "hard-reset", *arguments]
    log.write(f"--- esptool {' '.join(map(str, words))}\n".encode())
    # Plain lines, not wrapped or redrawn, whatever terminal we run in.
    env = environment() | {"NO_COLOR": "1", "TERM": "dumb", "COLUMNS": "1000"}
    output = ""
    try:
        output = run_tool([*esptool_command(port), *words], seconds=seconds, env=env)
    except ToolError as error:
        output = error.output
        raise FlasherError(_complaint(error)) from error
    finally:
        log.write(output.encode())
    return output


def identify(port: str, log: IO[bytes], seconds: float = IDENTIFY_SECONDS) -> Chip:
    """Resets the board, twice, and changes nothing on it."""
    output = _run(port, ["--no-stub", "read-mac"], log, seconds)
    family = re.search(r"^Connected to (\S+)", output, re.M)
    description = re.search(r"^Chip type: *(.+)", output, re.M)
    mac = re.search(r"^(?:BASE )?MAC: *((?:\w\w:){5}\w\w)\s*$", output, re.M)
    if not (family and description and mac):
        raise FlasherError("esptool did not name the chip and its MAC; see the board's log")
    return Chip(normalize(family[1]), description[1].strip(), mac[1].lower())


def major_revision(chip: Chip) -> int | None:
    found = re.search(r"\(revision v(\d+)\.", chip.description)
    return int(found[1]) if found else None


def write(port: str, how: Flashing, log: IO[bytes], *, baud: int | None, slowly: bool) -> None:
    """Writes an image, and has the board hash what its flash now holds."""
    speed = min(DEFAULT_BAUD, baud or how.baud) if slowly else baud or how.baud
    arguments = [
        *("--baud", str(speed), *how.general_options),
        *("write-flash", "--no-progress", *how.write_options, hex(how.address)),
    ]
    if "Hash of data verified" not in _run(port, [*arguments, how.binary], log, _WRITE_SECONDS):
        raise FlasherError("esptool wrote the image but did not verify it; see the board's log")
