"""A processor's temperature, clock, governor and throttling, as far as its system tells."""

import contextlib
import re
import time
from typing import Any

from qrig.boards.host.shell import Facts, Shell, read_facts
from qrig.core import threads
from qrig.core.processes import Command

_LOGIN_SECONDS, _ANSWER_SECONDS = 30, 10
# A Raspberry Pi's flags: under-voltage, a capped clock, throttling and the soft temperature limit.
_NOW, _PAST = 0xF, 0xF0000
# Its kernel fetches them every 2 seconds, on a timer that may be late.
_KERNEL_LAG_SECONDS = 2.5


def _numbers(facts: Facts, key: str) -> list[int]:
    return [int(text) for text in facts.get(key, []) if re.fullmatch(r"-?[0-9]{1,18}", text)]


def _flags(facts: Facts, key: str) -> list[int]:
    texts = facts.get(key, [])
    return [int(text, 16) for text in texts if re.fullmatch(r"(0x)?[0-9a-f]{1,8}", text, re.I)]


def _was_throttled(before: Facts, now: Facts) -> bool | None:
    recent = _flags(now, "recent_flags")
    if any(flags & (_NOW | _PAST) for flags in recent) or any(_flags(now, "recent_alarm")):
        return True
    # The past of vcgencmd's flags goes back to power-on, so one that is set hides further dips.
    for flags in _flags(now, "throttled"):
        earlier = next(iter(_flags(before, "throttled")), flags)
        if (flags | earlier) & _NOW or flags & ~earlier & _PAST:
            return True
        if not flags & _PAST:
            return False
    # The file is refreshed only by the driver that has the alarm.
    if recent and _flags(now, "recent_alarm"):
        return False
    counts, earlier_counts = _numbers(now, "throttle_count"), _numbers(before, "throttle_count")
    return sum(counts) > sum(earlier_counts) if counts and earlier_counts else None


def columns(before: Facts, now: Facts) -> dict[str, Any]:
    """Of the hottest sensor and the fastest core. What the system does not tell is left out."""
    heat, clocks = _numbers(now, "millidegrees"), _numbers(now, "kilohertz")
    found = {
        "temperature_c": round(max(heat) / 1000, 1) if heat else None,
        "cpu_mhz": round(max(clocks) / 1000) if any(clocks) else None,
        "governor": " ".join(sorted(set(now.get("governor", [])))) or None,
        "throttled": _was_throttled(before, now),
    }
    return {key: value for key, value in found.items() if value is not None}


class Gauges:
    """One shell, all but idle between readings. If it fails, there are no readings for a boot."""

    def __init__(self, bash: Command) -> None:
        self._bash = bash
        self._shell: Shell | None = None
        self._last: Facts = {}
        self._has_none = False
        self._is_settled = True
        self._carried: dict[str, Any] = {}
        self.read_at = 0.0

    def start(self) -> None:
        """Throttling before this moment counts only if the last boot broke off before it showed."""
        is_owed = not self._is_settled
        # This also finds out whether an open shell is still there.
        was_throttled = self.read().get("throttled")
        if self._shell is None and not self._has_none:
            self._shell, self._last = Shell(self._bash), {}
            with contextlib.suppress(EOFError, TimeoutError):
                self._shell.begin("gauges", (), _LOGIN_SECONDS)
            self.read()
            if self._shell and not any(self._last.values()):
                self._has_none = True
                self.close()
        self._carried = {"throttled": True} if is_owed and was_throttled else {}

    def read(self, *, is_last: bool = False) -> dict[str, Any]:
        """`throttled` covers the time since the last reading. A boot's last reading waits until
        a dip in its last sample would show."""
        if (shell := self._shell) is None:
            return {}
        lags = bool(self._last.get("recent_flags") or self._last.get("recent_alarm"))
        if is_last and lags:
            threads.sleep(_KERNEL_LAG_SECONDS)
        self._is_settled = is_last
        try:
            shell.write(b"\n")
            now = read_facts(iter(lambda: shell.read_line(_ANSWER_SECONDS), b""))
        except (EOFError, TimeoutError):
            self.close()
            return {}
        before, self._last, self.read_at = self._last, now, time.monotonic()
        carried, self._carried = self._carried, {}
        return columns(before, now) | carried

    def close(self) -> None:
        if self._shell:
            self._shell.close()
            self._shell = None
