"""Deciding which pulse is which operation, or that the trace does not prove it."""

import itertools
from collections.abc import Sequence

import numpy as np

from qrig.tools.energy.pulses import Pulses
from qrig.tools.energy.tracking import Marks, Placing, Tracker

_FEWEST_FOUND = 5  # of a boot
_MOST_MISSED = 0.1
# Evenly spaced pulses also fit one place along, for one pulse fewer and one miss more.
_LEAD = 3
# A few pulses of another run can fit by chance. So most of a trace's must, or very many.
_FEWEST_IN_ALL, _MOST_OF_THEM, _BEYOND_CHANCE = 20, 0.75, 100


class NotAlignedError(Exception):
    """Its message follows the trace's name."""


def _score(placing: Placing) -> int:
    return placing.found - placing.missed


def _fits(placing: Placing) -> bool:
    expected = placing.found + placing.missed
    return placing.found >= _FEWEST_FOUND and placing.missed <= _MOST_MISSED * expected


def _exclude_each_other(one: Placing, other: Placing) -> bool:
    overlap = one.first_pulse <= other.last_pulse and other.first_pulse <= one.last_pulse
    return overlap or one.boot == other.boot


def _is_rival(other: Placing, best: Placing) -> bool:
    if _score(other) <= _score(best) - _LEAD or not _exclude_each_other(other, best):
        return False
    shared = len(other.pairs.items() & best.pairs.items()) if other.boot == best.boot else 0
    return 2 * shared <= len(other.pairs)


def _proved(placings: list[Placing]) -> list[Placing]:
    """Those that fit, and fit clearly better than anything else would in their place."""
    proved = []
    remaining = sorted(placings, key=_score, reverse=True)
    for best in list(filter(_fits, remaining)):
        if best in remaining and not any(_is_rival(other, best) for other in remaining):
            proved.append(best)
            remaining = [other for other in remaining if not _exclude_each_other(other, best)]
    return sorted(proved, key=lambda placing: placing.boot)


def _why_none(trackers: list[Tracker], placings: list[Placing], pulses: Pulses) -> str:
    if all(tracker.is_visible.sum() < _FEWEST_FOUND for tracker in trackers):
        return (
            f"no boot has {_FEWEST_FOUND} operations long enough for a meter that samples every "
            f"{pulses.resolution * 1e6:,.4g} µs. Sample faster, run more iterations, or check "
            "the time's unit."
        )
    if any(map(_fits, placings)) or any(tracker.is_repetitive for tracker in trackers):
        return (
            "the trace is ambiguous: its pulses fit the run in more than one way. Record from "
            "before the run to after it, sample faster, or measure several operations in the run."
        )
    return (
        f"its {len(pulses.rises):,} pulses do not have the widths and gaps of any boot of this "
        "board. It is probably of another run or board. If not, check --marker and the time's unit."
    )


def align(boots: Sequence[Marks], pulses: Pulses) -> list[Placing]:
    """A placing for each boot that the trace provably holds, whole or in part."""
    trackers = [Tracker(marks, pulses) for marks in boots]
    placings = [placing for tracker in trackers for placing in tracker.placings()]
    if not (proved := _proved(placings)):
        raise NotAlignedError(_why_none(trackers, placings, pulses))
    for earlier, later in itertools.pairwise(proved):
        if later.first_pulse < earlier.first_pulse:
            raise NotAlignedError(
                f"boot {later.boot} fits only before boot {earlier.boot}, so the trace is "
                "probably of another run."
            )
    found = sum(placing.found for placing in proved)
    # Glitches at a reset are mostly shorter than any operation, and do not count against it.
    shortest = max(2 * pulses.resolution, min(float(marks.widths.min()) for marks in boots))
    plausible = int(np.sum(pulses.widths >= shortest))
    fewest = min(_FEWEST_IN_ALL, sum(int(tracker.is_visible.sum()) for tracker in trackers))
    if found < min(_BEYOND_CHANCE, max(fewest, _MOST_OF_THEM * plausible)):
        raise NotAlignedError(
            f"{found} of its {plausible:,} pulses fit the run, too few to rule out chance. Give "
            "a trace that holds more of this run, and no other run."
        )
    return proved
