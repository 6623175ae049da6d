"""Every way in which one boot's marks could lie on the pulses."""

import bisect
import statistics
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qrig.tools.energy.pulses import Pulses
from qrig.tools.energy.trace_file import Floats

_MOST_DRIFT = 2e-3  # between the board's clock and the meter's
_WANDER = 50e-6  # how far that drift may change during a boot
_JITTER_S = 30e-6  # of the time from raising the pin to reading the clock
_OVERHANG_S = 100e-6  # how much longer than the timed span its pulse may be
_REMEMBERED = 9  # the pairs that place the next mark, so that one odd pair does not
_NEIGHBOURS = 6  # on each side of a starting pair
_MOST_STARTS = 100
_MOST_CANDIDATES = 40  # a mark that fits more places than this tells nothing
_LOST_AFTER = 10  # marks in a row without a pulse


@dataclass(frozen=True)
class Marks:
    """One boot's marked operations, in order and in seconds on the board's clock."""

    boot: int
    starts: Floats
    widths: Floats


@dataclass(frozen=True, eq=False)
class Placing:
    boot: int
    pairs: dict[int, int]  # each mark's pulse
    # Of the marks that are long enough for the meter, and that fall where it was watching.
    found: int
    missed: int
    first_pulse: int
    last_pulse: int


class Tracker:
    def __init__(self, marks: Marks, pulses: Pulses) -> None:
        self._marks, self._pulses = marks, pulses
        self._blur = 1.5 * pulses.resolution
        self._slack = pulses.resolution + _JITTER_S
        self.is_visible = marks.widths >= 2 * pulses.resolution
        self.is_repetitive = False
        self._shortest = marks.widths * (1 - _MOST_DRIFT) - self._blur
        self._longest = marks.widths * (1 + _MOST_DRIFT) + self._blur + _OVERHANG_S

    def _candidates(self, mark: int, neighbours: list[int]) -> list[int]:
        """The pulses of this mark's width around which most of its neighbours fit too."""
        marks, pulses = self._marks, self._pulses
        widths = pulses.widths
        found = np.flatnonzero((self._shortest[mark] <= widths) & (widths <= self._longest[mark]))
        misses = np.zeros(len(found), int)
        for other in neighbours:
            distance = marks.starts[other] - marks.starts[mark]
            due, reach = pulses.rises[found] + distance, self._slack + _MOST_DRIFT * abs(distance)
            low, high = (np.searchsorted(pulses.rises, due + side) for side in (-reach, reach))
            width = widths[np.minimum(low, len(widths) - 1)]
            has_width = (self._shortest[other] <= width) & (width <= self._longest[other])
            fits = (high > low + 1) | ((high > low) & has_width)
            misses += ~fits & pulses.watched(due - reach, due + marks.widths[other] + reach)
            is_kept = misses <= len(neighbours) // 4
            found, misses = found[is_kept], misses[is_kept]
            if not len(found):
                break
        return list(map(int, found))

    def _expected(self, mark: int, trail: list[tuple[float, float]]) -> tuple[float, float]:
        """When the mark's pulse is due, and how far off it may be."""
        span = trail[-1][0] - trail[0][0]
        rate, doubt = 1.0, _MOST_DRIFT
        if abs(span) * _MOST_DRIFT > self._slack:
            rate, doubt = (trail[-1][1] - trail[0][1]) / span, self._slack / abs(span) + _WANDER
        start, recent = float(self._marks.starts[mark]), trail[-_REMEMBERED:]
        due = statistics.median([rise + rate * (start - at) for at, rise in recent])
        return due, self._slack + doubt * abs(start - recent[(len(recent) - 1) // 2][0])

    def _follow(self, pairs: dict[int, int], step: int) -> None:
        """Adds the pairs that come after these, or with a step of -1 before them."""
        marks, pulses, rises = self._marks, self._pulses, self._pulses.rises
        order = sorted(pairs)[::step]
        trail = [(float(marks.starts[mark]), float(rises[pairs[mark]])) for mark in order]
        last, misses = pairs[order[-1]], 0
        for mark in range(order[-1] + step, len(marks.starts) if step > 0 else -1, step):
            due, reach = self._expected(mark, trail)
            near = range(bisect.bisect(rises, due - reach), bisect.bisect(rises, due + reach))
            if fitting := [
                (abs(rises[pulse] - due), pulse)
                for pulse in near
                if (pulse - last) * step > 0
                and self._shortest[mark] <= pulses.widths[pulse] <= self._longest[mark]
            ]:
                pairs[mark] = last = min(fitting)[1]
                trail.append((float(marks.starts[mark]), float(rises[last])))
                misses = 0
            elif self.is_visible[mark]:
                misses += bool(pulses.watched(np.array(due), due + marks.widths[mark]))
            if misses >= _LOST_AFTER or not pulses.watched_from[0] <= due <= pulses.watched_to[-1]:
                break

    def _placing(self, mark: int, pulse: int) -> Placing:
        pairs = {mark: pulse}
        for step in (1, -1):
            self._follow(pairs, step)
        marks, order = self._marks, sorted(pairs)
        offsets = self._pulses.rises[[pairs[each] for each in order]] - marks.starts[order]
        due = marks.starts + np.interp(marks.starts, marks.starts[order], offsets)
        is_missed = self.is_visible & self._pulses.watched(
            due - self._slack, due + self._longest + self._slack
        )
        is_missed[order] = False
        found, missed = int(self.is_visible[order].sum()), int(is_missed.sum())
        return Placing(marks.boot, pairs, found, missed, pairs[order[0]], pairs[order[-1]])

    def placings(self) -> Iterator[Placing]:
        """Starts from marks all through the boot, because the trace may hold any part of it."""
        visible = np.flatnonzero(self.is_visible).tolist()
        steps = np.diff(self._marks.starts[visible])
        oddness = np.r_[0, np.abs(np.diff(steps)), 0]  # where the rhythm changes
        stride = 1 + len(visible) // _MOST_STARTS
        tried: set[tuple[int, int]] = set()
        for first in range(0, len(visible), stride):
            at = first + int(np.argmax(oddness[first : first + stride]))
            mark = visible[at]
            around = visible[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1]
            candidates = self._candidates(mark, [other for other in around if other != mark])
            if len(candidates) > _MOST_CANDIDATES:
                self.is_repetitive = True
                continue
            for pulse in candidates:
                if (mark, pulse) not in tried:
                    placing = self._placing(mark, pulse)
                    tried.update(placing.pairs.items())
                    yield placing
