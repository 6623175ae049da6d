"""What one entry of a twister hardware map says about a board."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from qrig.boards.zephyr.esp32 import usb
from qrig.boards.zephyr.esp32.runners import BAUD_OPTION, PORT_OPTION, RUNNER, runner_options

NAME_NOTE = "qrig board: "
# What twister's own scan writes where it cannot tell.
_BLANKS = (None, "", "unknown", "null", "~")
_SECOND_CORES = ("/appcpu", "/lpcore")
# A chip's own USB port has the chip's MAC for a serial number.
_MAC = re.compile(r"(?:^|debug_unit_)((?:[0-9a-f]{2}:){5}[0-9a-f]{2})(?:-if\d+)?$", re.I)
_OWN_PORT = re.compile(r"USB[ _-]JTAG", re.I)
# These are about how twister does its work, and say nothing of the board.
_TWISTERS_OWN = ("available", "flash_before", "flash_timeout", "flash_with_test")


def _flattened(typed: Mapping[str, Any]) -> dict[str, Any]:
    """The loader that keeps all values as text does not resolve YAML's merge key."""
    shared = typed.get("<<", [])
    keys: dict[str, Any] = {}
    for each in reversed(shared if isinstance(shared, list) else [shared]):
        if not isinstance(each, dict):
            raise ValueError("`<<` must name another entry.")
        keys |= _flattened(each)
    return keys | {key.strip().lower(): value for key, value in typed.items() if key != "<<"}


class Entry:
    """Raises ValueError if it is malformed."""

    def __init__(self, typed: Mapping[str, Any]) -> None:
        # Each key is taken out as it is read, so that what remains can be named.
        self._unread = {
            key: value
            for key, value in _flattened(typed).items()
            if value not in (*_BLANKS, []) and key not in _TWISTERS_OWN
        }
        connected = self._text("connected").lower()
        if connected not in ("true", "yes", "on", "false", "no", "off"):
            raise ValueError("`connected` must be true or false.")
        self._is_connected = connected in ("true", "yes", "on")
        self._runner, self._product = self._text("runner"), self._text("product")
        self._platforms = self._words("platform")
        self._options = runner_options(self._words("runner_params"))
        self._flash_baud = self._options.pop(BAUD_OPTION, "")
        self._baud = self._text("serial_baud") or self._text("baud")
        self._notes, self._console = self._text("notes"), self._text("serial")
        # For this runner the id is the flasher's port, but a scan writes the USB serial number.
        self._id = self._text("id")
        self._flasher = self._options.pop(PORT_OPTION, "") or self._text("probe_id") or self._id

    def _text(self, key: str) -> str:
        if not isinstance(value := self._unread.pop(key, ""), str):
            raise ValueError(f"`{key}` must be one value.")
        return value.strip()

    def _words(self, key: str) -> list[str]:
        value = self._unread.pop(key, "")
        words = value.split() if isinstance(value, str) else value
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise ValueError(f"`{key}` must be a list of words.")
        return [word for word in words if word not in _BLANKS]

    @property
    def _main_cores(self) -> list[str]:
        return [each for each in self._platforms if not each.endswith(_SECOND_CORES)]

    @property
    def whereabouts(self) -> str:
        """A port, or else a USB serial number."""
        return self._console or self._flasher

    def why_left_out(self) -> str | None:
        reasons = {
            "it is not connected": not self._is_connected,
            f"its runner is {self._runner[:40]!r}, not {RUNNER}": self._runner not in ("", RUNNER),
            "its `platform` is not filled in": not self._platforms,
            "its platform is a second core": not self._main_cores,
            "it has several platforms, and a rig's board has one": len(self._main_cores) > 1,
            "its console is a `serial_pty` program, not a port": "serial_pty" in self._unread,
            "it has neither `serial` nor `id`": not self.whereabouts,
        }
        return next((reason for reason, applies in reasons.items() if applies), None)

    @property
    def _mac(self) -> str:
        found = _MAC.search(self._id) or _MAC.search(self._console)
        return found[1] if found else ""

    @property
    def name(self) -> str:
        """The one that qrig noted, or else the kit's with what tells it from others."""
        if self._notes.startswith(NAME_NOTE):
            return self._notes.removeprefix(NAME_NOTE)
        kit = self._main_cores[0].partition("/")[0]
        mark = self._mac.replace(":", "").lower() or os.path.basename(self._id or self.whereabouts)
        mark = re.sub(r"-if00(-port0)?$", "", mark)
        return f"{kit[:32]}-{re.sub(r'[^A-Za-z0-9]+', '-', mark)[-24:].strip('-')}"

    @property
    def _is_on_the_chip(self) -> bool:
        if present := usb.behind(self.whereabouts):
            return present.adapter == usb.ON_THE_CHIP
        if re.search(r"ttyUSB|-port\d+$", self._console):
            return False  # Linux names only a bridge so, whatever the flasher uses
        said = f"{self._product} {self._id} {self._console}"
        return bool(self._mac or _OWN_PORT.search(said))

    def board(self) -> dict[str, str]:
        """Its table in a rig file."""
        board = {
            "target": "zephyr",
            "platform": self._main_cores[0],
            "port" if "/" in self.whereabouts else "usb_serial": self.whereabouts,
            "mac": self._mac,
            "baud": self._baud,
            "flash_baud": self._flash_baud,
            "build_options": usb.CONSOLE_ON_THE_CHIP * self._is_on_the_chip,
        }
        return {key: value for key, value in board.items() if value}

    def losses(self) -> Iterator[str]:
        """What the entry says and its table cannot, each as the end of a sentence."""
        flasher, console = self._flasher, self.whereabouts
        if "/" in flasher and os.path.realpath(flasher) != os.path.realpath(console):
            yield (
                f"is flashed through {flasher}, but qrig flashes through its console, {console}. "
                "If that one cannot reset the chip, set `port` to the other, with the console on it"
            )
        if rest := [*sorted(self._unread), *self._options]:
            yield f"is taken, but a rig file has no place for its {', '.join(rest)}"
