"""A cell's costs, by block and by the kind of input."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from qrig.report.results import CellResult
from qrig.stats.errors import Values
from qrig.stats.quantity import Error, Quantity, weighted_sum
from qrig.workloads.primitives.trials import CORRUPTED, VALID

_DECIMALS = 6  # finer than any clock, so that arithmetic leaves equal costs equal


def _mean(values: Values) -> Quantity:
    """The order is random, so drift falls on both kinds alike and samples count as independent."""
    above = values - values[0]  # exactly zero if all are equal
    error = float(above.std(ddof=1) / np.sqrt(len(above)))
    return Quantity(float(values[0] + above.mean()), (Error({object(): error}, len(above) - 1),))


@dataclass(frozen=True, eq=False)
class Inputs:
    """Kinds are compared within blocks, or differences between keys and boots would hide a leak."""

    blocks: list[tuple[Values, Values]]  # valid and corrupted

    @classmethod
    def of_blocks(cls, blocks: Iterable[tuple[Sequence[float], Sequence[float]]]) -> Self:
        arrays = ((np.array(good, float), np.array(bad, float)) for good, bad in blocks)
        return cls([(good, bad) for good, bad in arrays if len(good) + len(bad)])

    @classmethod
    def of(cls, result: CellResult) -> Self:
        blocks = result.by_input.values()
        return cls.of_blocks((each.get(VALID, ()), each.get(CORRUPTED, ())) for each in blocks)

    @cached_property
    def _levels(self) -> list[float]:
        """Blind to the kind of input. With a leak, the median would fall on either kind."""
        return [float(np.quantile(np.concatenate(b), 0.25, method="lower")) for b in self.blocks]

    def _levelled(self, kind: int) -> Values:
        parts = (
            block[kind] - level for block, level in zip(self.blocks, self._levels, strict=True)
        )
        return np.sort(np.concatenate([np.empty(0), *parts]).round(_DECIMALS))

    @cached_property
    def valid(self) -> Values:
        """Each less its block's level, in rising order."""
        return self._levelled(0)

    @cached_property
    def corrupted(self) -> Values:
        return self._levelled(1)

    @property
    def n(self) -> int:
        return len(self.valid) + len(self.corrupted)

    @property
    def fewest(self) -> int:
        return min(len(self.valid), len(self.corrupted))

    @cached_property
    def departures(self) -> int | None:
        """How many corrupted inputs cost other than their block's valid ones, if those agree."""
        blocks = [(good, bad) for good, bad in self.blocks if len(good)]
        if any(np.ptp(good) for good, _ in blocks):
            return None
        return sum(int((bad != good[0]).sum()) for good, bad in blocks)

    @cached_property
    def _weighted(self) -> list[tuple[float, Values, Values]]:
        """The blocks with two of each kind, by how much each tells of the difference."""
        blocks = [block for block in self.blocks if min(map(len, block)) > 1]
        weights = [1 / (1 / len(good) + 1 / len(bad)) for good, bad in blocks]
        whole = sum(weights)
        return [(weight / whole, *block) for weight, block in zip(weights, blocks, strict=True)]

    @property
    def means(self) -> tuple[float, float] | None:
        """Valid and corrupted."""
        if not self._weighted:
            return None
        parts = [(w * good.mean(), w * bad.mean()) for w, good, bad in self._weighted]
        valid, corrupted = np.sum(parts, axis=0).round(_DECIMALS).tolist()
        return valid, corrupted

    @cached_property
    def difference(self) -> Quantity | None:
        """Of the means: corrupted less valid."""
        if not self._weighted:
            return None
        found = weighted_sum((w, _mean(bad) - _mean(good)) for w, good, bad in self._weighted)
        return replace(found, value=round(found.value, _DECIMALS))

    @property
    def median_difference(self) -> float | None:
        parts = [w * float(np.median(bad) - np.median(good)) for w, good, bad in self._weighted]
        return round(sum(parts), _DECIMALS) if parts else None
