"""Patterns in a cell's samples that a mean hides: drift, warm-up and two modes.

Each must be both large enough to matter and unlikely to be chance.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from qrig.stats.errors import Values
from qrig.stats.estimates import Estimate

_SMALLEST_CHANGE = 0.05
_FEWEST_SAMPLES = 20
_STRETCHES = 10
_TREND_BY_CHANCE = 0.003
_WARM_UP_BY_CHANCE = 1e-4
_WARM_UP_LENGTHS = (1, 2, 3, 5, 10)
_LONE_FIRST = 1.5  # times the next largest
# Ashman's D. Halving a normal distribution gives 2.6, and a uniform one 3.5.
_SEPARATION = 5
_NEAREST_MODES = 0.1
_SMALLEST_MODE = 0.1
_FEWEST_IN_A_MODE = 5


class Drift(NamedTuple):
    change: float  # from the start to the end, as a fraction of the median
    in_each_boot: bool


class WarmUp(NamedTuple):
    length: int
    excess: float


class Modes(NamedTuple):
    low: float
    high: float
    share_high: float


def _trend(parts: Sequence[Values]) -> float | None:
    """The change along a line through the parts' medians, if they follow one."""
    medians = np.array([np.median(part) for part in parts])
    if len(parts) < 4 or np.ptp(medians) == 0 or np.median(medians) <= 0:
        return None
    places = (np.arange(len(parts)) + 0.5) / len(parts)
    change = float(np.polyfit(places, medians, 1)[0] / np.median(medians))
    # The p-value of Pearson's r.
    unexplained = max(0, 1 - np.corrcoef(places, medians)[0, 1] ** 2)
    chance = special.betainc((len(parts) - 2) / 2, 0.5, unexplained)
    return change if abs(change) >= _SMALLEST_CHANGE and chance < _TREND_BY_CHANCE else None


def _levelled(found: Estimate) -> tuple[Values, Values]:
    """Each sample over its own boot's median, and its place in that boot."""
    parts = [part for part in found.clusters.split(found.values) if np.median(part) > 0]
    if not parts:
        return np.empty(0), np.empty(0)
    levels = np.concatenate([part / np.median(part) for part in parts])
    return levels, np.concatenate([np.arange(len(part), dtype=float) for part in parts])


def drift(found: Estimate) -> Drift | None:
    if found.n < _FEWEST_SAMPLES or found.all_equal:
        return None
    count = len(found.clusters.names)
    if count >= 4 and (change := _trend(found.clusters.sections().split(found.values))):
        return Drift(change, in_each_boot=False)
    levels, places = _levelled(found)
    if len(levels) < _FEWEST_SAMPLES:
        return None
    stretch = places * _STRETCHES // (places.max() + 1)
    change = _trend([levels[stretch == each] for each in np.unique(stretch)])
    return Drift(change, in_each_boot=count > 1) if change else None


def warm_up(found: Estimate) -> WarmUp | None:
    if found.n < _FEWEST_SAMPLES or found.all_equal:
        return None
    levels, places = _levelled(found)
    if len(levels) < _FEWEST_SAMPLES or places.max() == 0:
        return None
    likeliest: tuple[float, WarmUp] | None = None
    for length in (each for each in _WARM_UP_LENGTHS if 4 * each <= places.max() + 1):
        first, rest = levels[places < length], levels[places >= length]
        excess = float(np.median(first) / np.median(rest) - 1)
        # A single boot's start can be high merely because its samples wander.
        usual = np.percentile(rest, 50 if len(first) > length else 95)
        if np.median(first) < usual * (1 + _SMALLEST_CHANGE):
            continue
        # One or two boots have too few starts for a rank test.
        if first.min() > _LONE_FIRST * rest.max():
            return WarmUp(length, excess)
        # Late, because it takes a second to load.
        from scipy.stats import mannwhitneyu

        is_small = len(first) <= 10 and len(rest) <= 200
        test = mannwhitneyu(
            first, rest, alternative="greater", method="exact" if is_small else "asymptotic"
        )
        if test.pvalue < (likeliest[0] if likeliest else _WARM_UP_BY_CHANCE):
            likeliest = float(test.pvalue), WarmUp(length, excess)
    return likeliest[1] if likeliest else None


def two_modes(found: Estimate) -> Modes | None:
    fewest = max(_FEWEST_IN_A_MODE, round(_SMALLEST_MODE * found.n))
    if found.n < _FEWEST_SAMPLES or found.all_equal or found.values.min() <= 0:
        return None
    ordered = np.sort(found.values)
    # A few outliers must not pass for a mode, nor hide one.
    logs = np.log(np.clip(ordered, ordered[fewest // 2], ordered[-1 - fewest // 2]))
    logs -= logs.mean()
    # Otsu's split, which leaves the least variance in the two parts.
    sizes = np.arange(fewest, found.n - fewest + 1)
    split = int(sizes[np.argmax(np.cumsum(logs)[sizes - 1] ** 2 / sizes / (found.n - sizes))])
    low, high = float(np.median(ordered[:split])), float(np.median(ordered[split:]))
    gap = logs[split:].mean() - logs[:split].mean()
    width = np.sqrt((logs[:split].var() + logs[split:].var()) / 2)
    # Neighbouring ticks of a coarse clock are not modes.
    if high < low * (1 + _NEAREST_MODES) or high - low <= 1 or gap < _SEPARATION * width:
        return None
    return Modes(low, high, 1 - split / found.n)
