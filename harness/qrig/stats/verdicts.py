"""Judging many ratios at once: different, equivalent, or not enough data."""

import bisect
import enum
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from qrig.stats.quantity import CONFIDENCE, Quantity, Ratio, t_quantile

ALPHA = 1 - CONFIDENCE
MARGIN = 0.05
_POWER = 0.8
_STEPS = 5  # of a whole run, so that the usual five boots grow a boot at a time
_MOST_GROWTH = 10**6


class Verdict(enum.StrEnum):
    DIFFERENT = "different"
    EQUIVALENT = "equivalent"
    UNDECIDED = "not enough data"


@dataclass(frozen=True)
class Judgement:
    ratio: Ratio | None
    verdict: Verdict
    p_value: float | None  # that the ratio is 1, corrected; None where no test is possible
    # For an undecided one: about how many times as many boots would decide it.
    growth: float | None = None

    @property
    def sign(self) -> int:
        """Zero unless the ratio is surely above or below 1, by however little."""
        if self.ratio is None or self.p_value is None or self.p_value > ALPHA:
            return 0
        return 1 if self.ratio.value > 1 else -1


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected so that the chance of any false alarm among them stays at the level chosen."""
    order = np.argsort(p_values)
    scaled = np.array(p_values, dtype=float)[order] * np.arange(len(order), 0, -1)
    corrected = np.empty(len(order))
    corrected[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return [float(p) for p in corrected]


def _chance_if_equal(log: Quantity) -> float:
    return min(1, 2 * min(log.chance_if_at_most(0), log.chance_if_at_least(0)))


def _chance_if_beyond(log: Quantity, margin: float) -> float:
    """Two one-sided tests."""
    if log.errors is not None and log.value == log.standard_error == 0:
        return 0  # the same constant twice, which is within even a margin of nothing
    return max(log.chance_if_at_most(-margin), log.chance_if_at_least(margin))


def _growth(log: Quantity, margin: float, tests: int) -> float | None:
    """For four chances in five of either verdict, if the ratio and the noise stay as they are."""
    if log.errors is None:
        return None
    gap, error, degrees = abs(log.value), log.standard_error, log.degrees

    def is_enough(steps: int) -> bool:
        growth = steps / _STEPS
        return any(
            distance * math.sqrt(growth)
            >= error * (t_quantile(degrees * growth, 1 - level) + special.ndtri(power))
            for distance, level, power in (
                (gap, ALPHA / tests / 2, _POWER),
                # Near the middle, either end of the margin can spoil it.
                (margin - gap, ALPHA / tests, (1 + _POWER) / 2),
            )
        )

    sizes = range(_STEPS + 1, _STEPS * _MOST_GROWTH)
    found = bisect.bisect_left(sizes, True, key=is_enough)
    return sizes[found] / _STEPS if found < len(sizes) else None


def judge(ratios: Sequence[Ratio | None], margin: float = MARGIN) -> list[Judgement]:
    """Equivalent means that neither is more than the margin above the other. That comes first:
    a sure difference inside the margin is one that does not matter."""
    logs = {at: r.log for at, r in enumerate(ratios) if r and r.log.errors is not None}
    log_margin = math.log1p(margin)
    equal = holm([_chance_if_equal(log) for log in logs.values()])
    beyond = holm([_chance_if_beyond(log, log_margin) for log in logs.values()])
    judgements = [Judgement(ratio, Verdict.UNDECIDED, None) for ratio in ratios]
    for (at, log), if_equal, if_beyond in zip(logs.items(), equal, beyond, strict=True):
        if if_beyond <= ALPHA:
            verdict, growth = Verdict.EQUIVALENT, None
        elif if_equal <= ALPHA:
            verdict, growth = Verdict.DIFFERENT, None
        else:
            verdict, growth = Verdict.UNDECIDED, _growth(log, log_margin, len(logs))
        judgements[at] = Judgement(ratios[at], verdict, if_equal, growth)
    return judgements


def is_worse_by(judgement: Judgement, fraction: float) -> bool:
    """Surely worse, allowing for all the comparisons, and at 95% by more than the fraction."""
    return (
        judgement.ratio is not None
        and judgement.sign > 0
        and judgement.ratio.log.chance_if_at_most(math.log1p(fraction)) <= ALPHA
    )
