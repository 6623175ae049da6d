"""A figure with its uncertainty, and what sums and ratios do to that."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from scipy import special

CONFIDENCE = 0.95
Interval = tuple[float, float]


def t_quantile(degrees: float, probability: float) -> float:
    return float(special.stdtrit(degrees, probability))


@dataclass(frozen=True)
class Error:
    """How far each boot pulls a figure. The pulls' squares add up to its variance."""

    pulls: Mapping[Hashable, float]
    degrees: float

    @property
    def size(self) -> float:
        return math.hypot(*self.pulls.values())

    def times(self, weight: float) -> "Error":
        return Error({boot: weight * pull for boot, pull in self.pulls.items()}, self.degrees)

    def unpaired(self) -> "Error":
        return Error({object(): self.size}, self.degrees)


def _pair_up(errors: Iterable[Error]) -> tuple[Error, ...]:
    """Adds up those that share a boot, so that a slow boot cancels out of a difference."""
    apart: list[Error] = []
    for error in errors:
        pulls, degrees, others = dict(error.pulls), error.degrees, []
        for other in apart:
            if other.pulls.keys().isdisjoint(error.pulls):
                others.append(other)
                continue
            degrees = min(degrees, other.degrees)
            for boot, pull in other.pulls.items():
                pulls[boot] = pulls.get(boot, 0) + pull
        apart = [*others, Error(pulls, degrees)]
    return tuple(apart)


@dataclass(frozen=True)
class Quantity:
    value: float
    errors: tuple[Error, ...] | None  # independent of each other; None if they are unknown

    @cached_property
    def standard_error(self) -> float:
        return math.hypot(*(error.size for error in self.errors or ()))

    @cached_property
    def degrees(self) -> float:
        """Welch and Satterthwaite's."""
        errors, whole = self.errors or (), self.standard_error
        if whole == 0:
            return sum(error.degrees for error in errors)
        return 1 / sum((error.size / whole) ** 4 / error.degrees for error in errors)

    def interval(self, confidence: float = CONFIDENCE) -> Interval | None:
        if self.errors is None:
            return None
        reach = t_quantile(self.degrees, (1 + confidence) / 2) * self.standard_error
        return self.value - reach, self.value + reach

    def chance_if_at_most(self, limit: float) -> float:
        """The p-value of the one-sided t-test that the true value is above the limit."""
        return self._chance_of_straying(self.value - limit)

    def chance_if_at_least(self, limit: float) -> float:
        return self._chance_of_straying(limit - self.value)

    def _chance_of_straying(self, distance: float) -> float:
        if self.errors is None:
            return 1
        if self.standard_error == 0:
            return float(distance <= 0)
        return float(special.stdtr(self.degrees, -distance / self.standard_error))

    def unpaired(self) -> "Quantity":
        """For use beside another board's or run's figures, whose boots have the same numbers."""
        return Quantity(self.value, self.errors and tuple(e.unpaired() for e in self.errors))

    def __sub__(self, other: "Quantity") -> "Quantity":
        return weighted_sum([(1, self), (-1, other)])


def weighted_sum(terms: Iterable[tuple[float, Quantity]]) -> Quantity:
    terms = list(terms)
    value = math.fsum(weight * term.value for weight, term in terms)
    if any(term.errors is None for _, term in terms):
        return Quantity(value, None)
    errors = (error.times(weight) for weight, term in terms for error in term.errors or ())
    return Quantity(value, _pair_up(errors))


def average(terms: Iterable[Quantity]) -> Quantity:
    terms = list(terms)
    return weighted_sum((1 / len(terms), term) for term in terms)


@dataclass(frozen=True)
class Ratio:
    """Worked on the log scale, where its error is nearly symmetric."""

    log: Quantity

    @classmethod
    def of(cls, top: Quantity, bottom: Quantity) -> "Ratio | None":
        """None unless both are positive."""
        if top.value <= 0 or bottom.value <= 0:
            return None
        relative = weighted_sum([(1 / top.value, top), (-1 / bottom.value, bottom)])
        return cls(Quantity(math.log(top.value / bottom.value), relative.errors))

    @property
    def value(self) -> float:
        return math.exp(self.log.value)

    def interval(self, confidence: float = CONFIDENCE) -> Interval | None:
        ends = self.log.interval(confidence)
        # With two boots the exponent can overflow.
        return ends and (math.exp(ends[0]), math.exp(min(100, ends[1])))
