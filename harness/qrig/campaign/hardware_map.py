"""twister's hardware maps, to and from a rig's boards."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from qrig.boards.esp32.usb import CONSOLE_ON_THE_CHIP
from qrig.campaign.rig_file import Board, Rig
from qrig.common import files
from qrig.common.errors import InputError
from qrig.common.saved_text import read_text

_log = logging.getLogger(__name__)
_RUNNER = "esp32"
_NAME_NOTE = "qrig board: "
# What twister's own scan writes where it cannot tell.
_BLANKS = (None, "", "unknown", "null", "~")


def _text(entry: Mapping[str, Any], key: str) -> Any:
    value = entry.get(key)
    return None if value in _BLANKS else value


def _why_left_out(entry: Mapping[str, Any]) -> str | None:
    connected = str(entry.get("connected")).lower()
    if connected in ("false", "no", "off"):
        return "it is not connected"
    if connected not in ("true", "yes", "on"):
        raise ValueError("`connected` must be true or false.")
    if (runner := _text(entry, "runner")) not in (None, _RUNNER):
        return f"its runner is {str(runner)[:40]!r}, not {_RUNNER}"
    return None


def _board(entry: Mapping[str, Any]) -> dict[str, Any]:
    platform = _text(entry, "platform")
    if isinstance(platform, str):
        platform = platform.split()
    if not isinstance(platform, list) or len(platform) != 1:
        raise ValueError("give it one `platform`.")
    port = _text(entry, "serial") or _text(entry, "id")
    # For this runner the id is the port, but twister's scan writes the USB serial number there.
    where = "port" if "/" in str(port) else "usb_serial"
    baud = _text(entry, "serial_baud") or _text(entry, "baud")
    board = {"target": "zephyr", "platform": platform[0], where: port, "baud": baud}
    if "JTAG" in str(entry.get("product")):
        board["build_options"] = CONSOLE_ON_THE_CHIP
    return {key: value for key, value in board.items() if value is not None}


def read_map(path: Path) -> Rig:
    try:
        # Everything as text: a serial number such as 0001 must not turn into a number.
        entries = yaml.load(read_text(path), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError(f"{path}: a hardware map is a list, with an entry for each board.")
    boards: dict[str, Any] = {}
    for number, typed in enumerate(entries, 1):
        entry = {key.strip().lower(): value for key, value in typed.items()}
        try:
            if reason := _why_left_out(entry):
                _log.warning("%s: entry %s is left out, because %s.", path, number, reason)
                continue
            notes = str(entry.get("notes", ""))
            name = notes.removeprefix(_NAME_NOTE) if notes.startswith(_NAME_NOTE) else ""
            boards[name if name and name not in boards else f"board-{number}"] = _board(entry)
        except ValueError as error:
            raise InputError(f"{path}: entry {number}: {error}") from None
    if not boards:
        raise InputError(f"{path}: it lists no connected ESP32 board.")
    return files.validate(Rig, {"boards": boards}, path)


def _entry(name: str, board: Board, port: str, product: str) -> dict[str, Any]:
    return {
        "connected": True,
        "id": port,
        "platform": board.platform,
        "product": product,
        "runner": _RUNNER,
        "serial": port,
        **({"baud": board.baud} if board.baud else {}),
        # The flasher needs the port that twister would otherwise be listening on.
        "flash_before": True,
        "notes": _NAME_NOTE + name,
    }


def map_text(rig: Rig, ports: Mapping[str, tuple[str, str]]) -> str:
    """`ports` gives the port and its adapter, for the boards that twister can reach."""
    entries = [_entry(name, rig.boards[name], *where) for name, where in ports.items()]
    return yaml.safe_dump(entries, sort_keys=False, allow_unicode=True)
