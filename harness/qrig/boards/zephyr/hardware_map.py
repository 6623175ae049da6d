"""twister's hardware maps, to and from a rig's boards."""

import hashlib
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from qrig.boards.zephyr.esp32 import usb
from qrig.boards.zephyr.esp32.runners import BAUD_OPTION, RUNNER
from qrig.boards.zephyr.map_entry import NAME_NOTE, Entry
from qrig.boards.zephyr.settings import PortSettings
from qrig.campaign.rig_file import Rig, rig_from
from qrig.core.errors import InputError
from qrig.core.saved_yaml import read_yaml

_log = logging.getLogger(__name__)
_LONGEST_STEM = 56


def _names(entries: Sequence[Entry]) -> list[str]:
    """No name depends on the order, since twister sorts a map anew whenever it updates it."""
    uses = Counter(entry.name.casefold() for entry in entries)
    return [
        entry.name
        if uses[entry.name.casefold()] == 1
        else f"{entry.name[:_LONGEST_STEM]}-{_digest(entry.whereabouts)}"
        for entry in entries
    ]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def read_map(path: Path) -> Rig:
    listed = read_yaml(path)
    if not isinstance(listed, list) or not all(isinstance(typed, dict) for typed in listed):
        raise InputError(f"{path}: a hardware map is a list, with an entry for each board.")
    entries: dict[str, Entry] = {}
    for number, typed in enumerate(listed, 1):
        try:
            entry = Entry(typed)
        except ValueError as error:
            raise InputError(f"{path}: entry {number}: {error}") from None
        if reason := entry.why_left_out():
            _log.warning("%s: entry %s is left out, because %s.", path, number, reason)
        elif entries.setdefault(entry.whereabouts, entry) is not entry:
            raise InputError(
                f"{path}: entry {number} is on {entry.whereabouts}, like one before it. Remove "
                "one, or give each its own `serial`."
            )
    if not entries:
        raise InputError(f"{path}: it lists no connected ESP32 board that has a `platform`.")
    boards = {}
    for name, entry in zip(_names(list(entries.values())), entries.values(), strict=True):
        boards[name] = entry.board()
        for loss in entry.losses():
            _log.warning("%s: %s %s.", path, name, loss)
    return rig_from({"boards": boards}, path)


def _entry(name: str, board: PortSettings, port: str, adapter: str) -> dict[str, Any]:
    is_on_the_chip = usb.CONSOLE_ON_THE_CHIP in (board.build_options or ())
    return {
        "connected": True,
        "id": port,
        "platform": board.platform,
        "product": usb.ON_THE_CHIP if is_on_the_chip else adapter,
        "runner": RUNNER,
        **({"runner_params": [f"{BAUD_OPTION}={board.flash_baud}"]} if board.flash_baud else {}),
        "serial": port,
        **({"baud": board.baud} if board.baud else {}),
        # The flasher needs the port that twister would otherwise be listening on.
        "flash_before": True,
        "notes": NAME_NOTE + name,
    }


def map_text(boards: Mapping[str, PortSettings], ports: Mapping[str, tuple[str, str]]) -> str:
    """`ports` gives the port and its adapter, for the boards that twister can reach."""
    entries = [_entry(name, boards[name], *where) for name, where in ports.items()]
    return yaml.safe_dump(entries, sort_keys=False, allow_unicode=True)
