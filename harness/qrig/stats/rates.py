"""Success rates, when failures come in bursts."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from qrig.stats.errors import Clusters, Values, error_of_mean
from qrig.stats.quantity import CONFIDENCE, Interval, t_quantile
from qrig.stats.verdicts import ALPHA, holm


@dataclass(frozen=True, eq=False)
class Attempts:
    succeeded: Values  # 1 or 0 for each of at least one attempt, in the order taken
    clusters: Clusters

    @property
    def n(self) -> int:
        return len(self.succeeded)

    @cached_property
    def failed(self) -> int:
        return self.n - int(self.succeeded.sum())

    @property
    def rate(self) -> float:
        return 1 - self.failed / self.n

    @property
    def is_mixed(self) -> bool:
        return 0 < self.failed < self.n

    @cached_property
    def interval(self) -> Interval | None:
        """With room for a kind of boot that the run did not meet, whose attempts may all fail or
        all succeed. A single boot says nothing about others, and is marked instead."""
        seen = self._interval_among_like_boots()
        if seen is None or self.clusters.boots == 1:
            return seen
        # Had such boots a larger share, the run would have met one at this confidence.
        unmet = 1 - ALPHA ** (1 / self.clusters.boots)
        low = self.rate * (1 - unmet)
        return min(seen[0], low), max(seen[1], min(1, low + unmet) if self.failed else 1)

    def _interval_among_like_boots(self) -> Interval | None:
        """Wilson's, for as many independent attempts as would be this uncertain."""
        error = error_of_mean(self.succeeded, self.clusters)
        if error is None:
            return None
        rate, worth = self.rate, float(self.n)
        z = float(special.ndtri((1 + CONFIDENCE) / 2))
        if self.is_mixed and error.size > 0:
            reach = t_quantile(error.degrees, (1 + CONFIDENCE) / 2) * error.size
            # No run says less than its clusters would, if each failed or succeeded whole.
            worth = max(min(worth, rate * (1 - rate) * (z / reach) ** 2), error.degrees)
        middle = (rate + z * z / (2 * worth)) / (1 + z * z / worth)
        reach = z * math.sqrt(rate * (1 - rate) * worth + z * z / 4) / (worth + z * z)
        return 0 if rate == 0 else middle - reach, 1 if rate == 1 else middle + reach


def _burstiness(cells: Iterable[Attempts]) -> float:
    """How many times more failures vary between boots than independent ones would: Pearson's
    dispersion, pooled over cells. At least 1."""
    chi_square = degrees = 0.0
    for cell in cells:
        if cell.is_mixed:
            sections = cell.clusters.sections()
            expected = sections.sizes * cell.rate
            found = np.bincount(sections.index, weights=cell.succeeded)
            chi_square += float(((found - expected) ** 2 / (expected * (1 - cell.rate))).sum())
            degrees += len(expected) - 1
    return max(1, chi_square / degrees) if degrees else 1


def _chance_of_more_failures(base: Attempts, new: Attempts, dispersion: float) -> float:
    """Fisher's one-sided exact test, on counts divided by the dispersion."""
    # Late, because it takes a second to load and most runs have no failure.
    from scipy.stats import fisher_exact

    table = [
        [round(count / dispersion) for count in (each.failed, each.n - each.failed)]
        for each in (new, base)
    ]
    return float(fisher_exact(np.array(table), alternative="greater").pvalue)


def more_failures(pairs: Sequence[tuple[Attempts, Attempts]]) -> list[bool]:
    """For each base and new, whether new credibly fails more often, or has stopped working.

    The base alone says how bursty failures normally are, so a new burst cannot excuse itself.
    """
    dispersion = _burstiness(base for base, _ in pairs)
    tested = [at for at, (base, new) in enumerate(pairs) if base.failed or new.failed]
    chances = holm([_chance_of_more_failures(*pairs[at], dispersion) for at in tested])
    # Half, as for a cost, which can also differ in either direction.
    sure = {at for at, chance in zip(tested, chances, strict=True) if chance <= ALPHA / 2}
    return [at in sure or new.rate == 0 < base.rate for at, (base, new) in enumerate(pairs)]
