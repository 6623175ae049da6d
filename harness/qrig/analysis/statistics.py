"""Means and their ratios, with intervals that treat the boot as the unit of replication."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

CONFIDENCE = 0.95
Interval = tuple[float, float]


def _t_quantile(degrees: float, confidence: float) -> float:
    return float(special.stdtrit(degrees, (1 + confidence) / 2))


@dataclass(frozen=True)
class Estimate:
    n: int
    mean: float
    sd: float | None
    median: float
    p95: float
    maximum: float
    boots: int
    # The mean's. None with one boot, where the variation between boots is unknown.
    standard_error: float | None

    @property
    def interval(self) -> Interval | None:
        if self.standard_error is None:
            return None
        reach = _t_quantile(self.boots - 1, CONFIDENCE) * self.standard_error
        # Nothing that we measure can be negative.
        return max(0.0, self.mean - reach), self.mean + reach


def estimate(values: NDArray[np.float64], boots: NDArray[np.int64]) -> Estimate:
    """Needs at least one value."""
    n, mean = len(values), float(values.mean())
    _, boot_index, sizes = np.unique(boots, return_inverse=True, return_counts=True)
    standard_error = None
    if len(sizes) > 1:
        # The bias-reduced cluster-robust variance (CR2). With equal boots it is exactly the
        # variance of the boots' means over their number.
        residuals = np.bincount(boot_index, weights=values - mean)
        standard_error = math.sqrt(np.sum(residuals**2 / (1 - sizes / n))) / n
    median, p95 = np.percentile(values, [50, 95])
    return Estimate(
        n=n,
        mean=mean,
        sd=float(values.std(ddof=1)) if n > 1 else None,
        median=float(median),
        p95=float(p95),
        maximum=float(values.max()),
        boots=len(sizes),
        standard_error=standard_error,
    )


def ratio_interval(
    top: Estimate, bottom: Estimate, confidence: float = CONFIDENCE
) -> Interval | None:
    """For the ratio of two positive means: Welch's interval on the log scale."""
    if top.standard_error is None or bottom.standard_error is None:
        return None
    ratio = top.mean / bottom.mean
    upper, lower = (top.standard_error / top.mean) ** 2, (bottom.standard_error / bottom.mean) ** 2
    if upper + lower == 0:
        return ratio, ratio
    degrees = (upper + lower) ** 2 / (upper**2 / (top.boots - 1) + lower**2 / (bottom.boots - 1))
    # With two boots and a strict confidence the exponent can overflow.
    spread = math.exp(min(700, _t_quantile(degrees, confidence) * math.sqrt(upper + lower)))
    return ratio / spread, ratio * spread
