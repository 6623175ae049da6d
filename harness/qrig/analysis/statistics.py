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
    # How far each boot pulls the mean. Their squares add up to its variance.
    pulls: dict[int, float]

    @property
    def boots(self) -> int:
        return len(self.pulls)

    @property
    def interval(self) -> Interval | None:
        """None with one boot, where the variation between boots is unknown."""
        if self.boots < 2:
            return None
        reach = _t_quantile(self.boots - 1, CONFIDENCE) * math.hypot(*self.pulls.values())
        # Nothing that we measure can be negative.
        return max(0.0, self.mean - reach), self.mean + reach


def estimate(values: NDArray[np.float64], boots: NDArray[np.int64]) -> Estimate:
    """Needs at least one value."""
    n, mean = len(values), float(values.mean())
    names, boot_index, sizes = np.unique(boots, return_inverse=True, return_counts=True)
    # The bias-reduced cluster-robust variance (CR2). With equal boots it is exactly the variance
    # of the boots' means over their number.
    residuals = np.bincount(boot_index, weights=values - mean)
    pulls = residuals / np.sqrt(1 - sizes / n) / n if len(sizes) > 1 else np.zeros(1)
    median, p95 = np.percentile(values, [50, 95])
    return Estimate(
        n=n,
        mean=mean,
        sd=float(values.std(ddof=1)) if n > 1 else None,
        median=float(median),
        p95=float(p95),
        maximum=float(values.max()),
        pulls=dict(zip(names.tolist(), pulls.tolist(), strict=True)),
    )


def ratio_interval(
    top: Estimate, bottom: Estimate, confidence: float = CONFIDENCE
) -> Interval | None:
    """For the ratio of two positive means from one board, on the log scale.

    A slow boot slows both cells, and cancels out of their ratio.
    """
    degrees = min(top.boots, bottom.boots) - 1
    if degrees < 1:
        return None
    pulls = (
        top.pulls.get(boot, 0) / top.mean - bottom.pulls.get(boot, 0) / bottom.mean
        for boot in top.pulls.keys() | bottom.pulls.keys()
    )
    # With two boots and a strict confidence the exponent can overflow.
    spread = math.exp(min(100, _t_quantile(degrees, confidence) * math.hypot(*pulls)))
    return top.mean / bottom.mean / spread, top.mean / bottom.mean * spread
