"""The error of a mean whose samples are not independent."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from qrig.stats.quantity import Error

Values = NDArray[np.float64]
Labels = NDArray[np.int64]

FEWEST_IN_ONE_BOOT = 4
_MOST_COSINES = 30
_MOST_CORRELATION = 0.95
_SECTIONS_OF_ONE_BOOT = 5
_MOST_SECTIONS = 10


@dataclass(frozen=True)
class Clusters:
    """The groups of samples that count as independent: boots, or else the blocks of one boot."""

    names: list[int]
    index: Labels  # each sample's place in `names`
    sizes: Labels
    boots: int

    @classmethod
    def of(cls, boots: Labels, blocks: Labels | None = None) -> "Clusters":
        found = np.unique(boots, return_inverse=True, return_counts=True)
        count = len(found[0])
        if count == 1 and blocks is not None:
            found = np.unique(blocks, return_inverse=True, return_counts=True)
        return cls(found[0].tolist(), found[1], found[2], count)

    def means(self, values: Values) -> Values:
        return np.bincount(self.index, weights=values) / self.sizes

    def split(self, values: Values) -> list[Values]:
        return np.split(values[np.argsort(self.index, kind="stable")], np.cumsum(self.sizes)[:-1])

    def percentiles(self, values: Values, percent: float) -> Values:
        parts = self.split(values)
        if np.ptp(self.sizes):
            return np.array([np.percentile(part, percent) for part in parts])
        return np.asarray(np.percentile(parts, percent, axis=1))  # one call is far quicker

    def sections(self) -> "Clusters":
        """A few large groups: stretches of a single cluster, or runs of neighbouring ones."""
        count, n = len(self.names), len(self.index)
        if count == 1:
            return Clusters.of(np.arange(n) * _SECTIONS_OF_ONE_BOOT // n)
        return Clusters.of(self.index * min(count, _MOST_SECTIONS) // count)


def _share_between(values: Values, clusters: Clusters) -> float:
    """The intraclass correlation, from a one-way analysis of variance."""
    means = clusters.means(values)
    n, count = len(values), len(means)
    within = ((values - means[clusters.index]) ** 2).sum() / max(1, n - count)
    between = (clusters.sizes * (means - values.mean()) ** 2).sum() / (count - 1)
    typical_size = (n - (clusters.sizes**2).sum() / n) / (count - 1)
    excess = (between - within) / typical_size
    return float(excess / (excess + within)) if excess > 0 else 0


def _allow_for_sizes(sizes: Labels, share: float) -> tuple[float, float]:
    """What unequal clusters do to the variance, as a factor, and to its degrees of freedom.

    The pulls' covariance is diag(own) - a b' - b a', so its traces need no matrix.
    """
    weights, variances = sizes / sizes.sum(), share + (1 - share) / sizes
    true_variance = (weights**2 * variances).sum()
    a = weights / np.sqrt(1 - weights)
    b = a * (weights * variances - true_variance / 2)
    own = a**2 * variances
    trace = own.sum() - 2 * a @ b
    of_square = own @ own - 4 * (own * a) @ b + 2 * (a @ b) ** 2 + 2 * (a @ a) * (b @ b)
    # Satterthwaite's degrees alone make intervals that cover 99% of the time.
    degrees = np.sqrt(trace**2 / of_square * (len(sizes) - 1))
    return float(true_variance / trace), max(1, float(degrees))


def error_between(deviations: Values, values: Values, clusters: Clusters) -> Error:
    """From each cluster's deviation from the whole: the bias-reduced cluster-robust error (CR2).
    With equal clusters it is the standard error of their means."""
    sizes = clusters.sizes
    weights = sizes / sizes.sum()
    factor, degrees = 1.0, len(sizes) - 1.0
    if np.ptp(sizes):
        factor, degrees = _allow_for_sizes(sizes, _share_between(values, clusters))
    pulls = weights * deviations * np.sqrt(factor / (1 - weights))
    return Error(dict(zip(clusters.names, pulls.tolist(), strict=True)), degrees)


def _error_in_series(values: Values) -> Error:
    """The equal-weighted cosine estimate: only the slowest swings say how far a mean can stray."""
    n, centred = len(values), values - values.mean()
    count = min(n - 1, _MOST_COSINES, max(4, round(0.3 * n ** (2 / 3))))
    swings = fft.dct(centred, norm="ortho")[1 : count + 1]
    # Strong correlation damps even those. This undoes what an AR(1) process would do to them.
    seen = centred[1:] @ centred[:-1] / (centred @ centred) if centred.any() else 0
    # Corrected for bias, and a standard error higher: guessing low is what raises false alarms.
    guess = seen + (1 + 3 * seen) / n + np.sqrt((1 - seen**2) / n)
    correlation = np.clip(guess, 0, min(_MOST_CORRELATION, 1 - 3 / n))
    half_angles = np.pi * np.arange(1, count + 1) / (2 * n)
    gains = 1 + 4 * correlation * (np.sin(half_angles) / (1 - correlation)) ** 2
    size = float(np.sqrt((gains * swings**2).mean() / n))
    return Error({object(): size}, float(gains.sum() ** 2 / (gains @ gains)))


def error_of_mean(values: Values, clusters: Clusters) -> Error | None:
    """The values are in the order taken. None if there are too few."""
    if np.ptp(values) == 0:
        values = np.zeros(len(values))  # or rounding would make an error out of nothing
    if len(clusters.names) == 1:
        return _error_in_series(values) if len(values) >= FEWEST_IN_ONE_BOOT else None
    error = error_between(clusters.means(values) - values.mean(), values, clusters)
    return error if clusters.boots > 1 else error.unpaired()
