"""Comparing a board's clock with this machine's, before any time is taken from it."""

import time
from typing import NamedTuple

from qrig.core import threads
from qrig.device.agent import Agent
from qrig.device.faults import BoardFaultError, BoardUnusableError

# Crystals are good to 0.01%. This catches a wrong crystal or a wrong frequency.
_TOLERANCE = 0.01
# How well the rate must be known to pass. A slow console takes longer to get there.
_RESOLUTION = 0.03
_FIRST_SECONDS, _MOST_SECONDS = 0.3, 30


class _Reading(NamedTuple):
    """The board read `seconds` at some moment between these two of ours."""

    seconds: float
    earliest: float
    latest: float


def _read(agent: Agent) -> _Reading:
    readings = []
    for _ in range(3):
        earliest = time.monotonic()
        seconds = int(agent.query("clock")["ns"]) / 1e9
        readings.append(_Reading(seconds, earliest, time.monotonic()))
    return min(readings, key=lambda reading: reading.latest - reading.earliest)


def check_clock(agent: Agent) -> None:
    first, pause = _read(agent), _FIRST_SECONDS
    while time.monotonic() + pause < first.latest + _MOST_SECONDS:
        threads.sleep(pause)
        last = _read(agent)
        passed = last.seconds - first.seconds
        slowest = passed / (last.latest - first.earliest)
        fastest = passed / (last.earliest - first.latest)
        if passed <= 0:
            raise BoardUnusableError("its clock does not advance, so it cannot time anything")
        if fastest - slowest <= _RESOLUTION * fastest:
            if slowest <= 1 + _TOLERANCE and fastest >= 1 - _TOLERANCE:
                return
            raise BoardUnusableError(
                f"its clock runs at {(slowest + fastest) / 2:.2f} times the rate of this "
                "machine's. Check the crystal (26 or 40 MHz) and the processor frequency that "
                "the image was built for"
            )
        pause *= 2
    raise BoardFaultError("clock", "its console is too unsteady to check its clock by")
