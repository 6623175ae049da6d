"""Finding the times in a log that have lost digits. A log has no checksums, so only the other
times of the same test can show it."""

import bisect
import statistics
from collections.abc import Sequence
from typing import NamedTuple

# A lost digit divides a time by ten, and leaves it this far below the median unless it was slow.
_FAR_BELOW, _FAR_BELOW_AT_DAMAGE = 5, 2
_NEVER_REAL = 1000
# A top-up or a retransmission in most attempts makes the rest far quicker, but alike.
_ALIKE_WITHIN, _FEWEST_ALIKE, _FEWEST_ALIKE_OF_FEW, _FEW = 2, 3, 2, 6


class Time(NamedTuple):
    microseconds: int
    is_at_damage: bool  # a reset, a warning, a garbled line or the log's end comes next


class Peers:
    """The times of one test."""

    def __init__(self, times: Sequence[Time]) -> None:
        self._median = statistics.median_high(time.microseconds for time in times)
        self._sound = sorted(time.microseconds for time in times if not time.is_at_damage)
        self._fewest_alike = _FEWEST_ALIKE if len(times) > _FEW else _FEWEST_ALIKE_OF_FEW

    def looks_cut(self, time: Time) -> bool:
        value = time.microseconds
        factor = _FAR_BELOW_AT_DAMAGE if time.is_at_damage else _FAR_BELOW
        if len(str(value)) >= len(str(self._median)) or value * factor >= self._median:
            return False
        low = bisect.bisect_left(self._sound, value / _ALIKE_WITHIN)
        alike = bisect.bisect_right(self._sound, value * _ALIKE_WITHIN) - low
        return alike < self._fewest_alike or value * _NEVER_REAL < self._median
