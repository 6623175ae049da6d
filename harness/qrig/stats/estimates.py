"""One metric of one cell: its mean and percentiles, with their intervals."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import special

from qrig.stats.errors import Clusters, Values, error_between, error_of_mean
from qrig.stats.quantity import CONFIDENCE, Interval, Quantity, Ratio, t_quantile

# With fewer samples beyond a percentile, it may well lie outside them all.
_FEWEST_BEYOND = 3
# A few boots seldom reach as far into a tail as the truth. Set by simulation.
_OUTWARD_LEAN = 0.2
_FENCE = 3  # Tukey's, for far outliers, in interquartile ranges
_NEAREST_OUTLIER = 0.01  # of the median, or nearly equal counts would be full of outliers


@dataclass(frozen=True, eq=False)
class Estimate:
    values: Values  # at least one, in the order taken
    clusters: Clusters

    @property
    def n(self) -> int:
        return len(self.values)

    @property
    def boots(self) -> int:
        return self.clusters.boots

    @cached_property
    def all_equal(self) -> bool:
        return bool(np.ptp(self.values) == 0)

    @cached_property
    def mean(self) -> float:
        return float(self.values[0] if self.all_equal else self.values.mean())

    @cached_property
    def sd(self) -> float | None:
        if self.n < 2:
            return None
        return 0 if self.all_equal else float(self.values.std(ddof=1))

    @cached_property
    def median(self) -> float:
        return self.percentile(50)

    @cached_property
    def p95(self) -> float:
        return self.percentile(95)

    @cached_property
    def maximum(self) -> float:
        return float(self.values.max())

    def percentile(self, percent: float) -> float:
        return self.mean if self.all_equal else float(np.percentile(self.values, percent))

    @cached_property
    def quantity(self) -> Quantity:
        """The mean."""
        error = error_of_mean(self.values, self.clusters)
        return Quantity(self.mean, (error,) if error else None)

    @cached_property
    def interval(self) -> Interval | None:
        ends = self.quantity.interval()
        # Nothing that we measure can be negative.
        return ends and (max(0.0, ends[0]), ends[1])

    def percentile_interval(self, percent: float) -> Interval | None:
        """By sectioning: how far each boot's own percentile lies from that of them all."""
        if self.n * min(percent, 100 - percent) < 100 * _FEWEST_BEYOND:
            return None
        whole = self.percentile(percent)
        if self.all_equal:
            return whole, whole
        sections = self.clusters.sections()
        own = sections.percentiles(self.values, percent)
        is_log = whole > 0 and own.min() > 0
        deviations = np.log(own / whole) if is_log else own - whole
        error = error_between(deviations, self.values, sections)
        reach = t_quantile(error.degrees, (1 + CONFIDENCE) / 2) * error.size
        lean = _OUTWARD_LEAN * float(special.ndtri(percent / 100))
        down, up = reach * (1 + max(0, -lean)), reach * (1 + max(0, lean))
        if is_log:
            return whole * math.exp(-down), whole * math.exp(min(100, up))
        return max(0.0, whole - down), whole + up

    @cached_property
    def is_outlier(self) -> NDArray[np.bool_]:
        """For showing them. Every statistic includes them."""
        if self.all_equal:
            return np.zeros(self.n, dtype=bool)
        lower, upper = np.percentile(self.values, [25, 75])
        reach = max(_FENCE * float(upper - lower), _NEAREST_OUTLIER * self.median)
        return np.array((self.values < lower - reach) | (self.values > upper + reach))

    @property
    def outliers(self) -> int:
        return int(self.is_outlier.sum())

    def over(self, other: "Estimate") -> Ratio | None:
        """For two means from one board and run, which may share boots."""
        return Ratio.of(self.quantity, other.quantity)
