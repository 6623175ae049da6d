"""Welch's t-test as dudect applies it. docs/leakage.md lists where this differs."""

import math
from typing import NamedTuple

import numpy as np
from scipy import stats

from qrig.stats.errors import Labels, Values

THRESHOLD = 10
STRICTER_THRESHOLD = 4.5  # which dudect mentions, and passes over
ENOUGH_TIMES = 10_000
FEWEST_OF_EACH = 50  # for one test to count
_CROPS = 1 - 0.5 ** (np.arange(1, 101) / 10)
_TESTS = ("uncropped", *(f"fastest {100 * share:.3g}%" for share in _CROPS), "second order")
# Another run's t would differ by about 1, so a shift must clear the threshold by this much.
_MARGIN = 2
_BISECTIONS = 4


class Largest(NamedTuple):
    t: float  # its size: infinite if the two kinds differ and neither varies
    test: str


def _moments(rising: Values, counts: Labels) -> tuple[Values, Values, Labels]:
    """The mean and deviation of the smallest values, for each count of them."""
    above = rising - rising[0]  # so that equal values have no deviation at all
    sums, squares = np.cumsum(above)[counts - 1], np.cumsum(above**2)[counts - 1]
    variances = np.maximum(0, squares - sums**2 / counts) / (counts - 1)
    return rising[0] + sums / counts, np.sqrt(variances), counts


def _sizes_of_t(first: Values, second: Values, limits: Values) -> Values:
    """Among the values below each limit. Zero where too few are left."""
    counts = np.searchsorted(first, limits), np.searchsorted(second, limits)
    is_enough = np.minimum(*counts) >= FEWEST_OF_EACH
    one, other = _moments(first, counts[0][is_enough]), _moments(second, counts[1][is_enough])
    with np.errstate(divide="ignore", invalid="ignore"):
        t = stats.ttest_ind_from_stats(*one, *other, equal_var=False).statistic
    sizes = np.zeros(len(limits))
    sizes[is_enough] = np.where(one[0] == other[0], 0, np.abs(t))
    return sizes


def _squared_deviations(rising: Values) -> Values:
    above = rising - rising[0]
    return np.sort((above - above.mean()) ** 2)


def largest_t(first: Values, second: Values) -> Largest | None:
    """Both are in rising order. None if either has too few."""
    if min(len(first), len(second)) < FEWEST_OF_EACH:
        return None
    both = np.sort(np.concatenate([first, second]))
    uncropped = np.array([np.inf])
    limits = np.concatenate([uncropped, both[(len(both) * _CROPS).astype(int)]])
    spreads = _sizes_of_t(_squared_deviations(first), _squared_deviations(second), uncropped)
    sizes = np.concatenate([_sizes_of_t(first, second, limits), spreads])
    return Largest(float(sizes.max()), _TESTS[sizes.argmax()])


def clock_step(first: Values, second: Values) -> float | None:
    """The widest gap between the usual values. None if there is only one value."""
    both = np.concatenate([first, second])
    seen = np.unique(both)
    if len(seen) < 2:
        return None
    gaps = np.diff(seen)
    low, high = np.searchsorted(seen, np.quantile(both, [0.25, 0.75], method="lower"))
    return float(gaps[low:high].max() if low < high else gaps[max(0, low - 1) : low + 1].min())


def detectable_shift(first: Values, second: Values, step: float) -> float:
    """The least that is flagged when it is added to either kind.

    It is never under `step`: a smaller shift would part equal readings as no real one could.
    """

    def is_flagged(shift: float) -> bool:
        found = (largest_t(first, second + shift), largest_t(first + shift, second))
        return all(each is None or each.t > THRESHOLD + _MARGIN for each in found)

    low = high = step
    while not is_flagged(high):
        low, high = high, 2 * high
    for _ in range(_BISECTIONS if low < high else 0):
        middle = math.sqrt(low * high)
        low, high = (low, middle) if is_flagged(middle) else (middle, high)
    return high
