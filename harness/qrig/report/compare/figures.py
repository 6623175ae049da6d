"""One side's figure for one cell."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from qrig.report import contention
from qrig.report.compare.matching import Side
from qrig.report.results import CellResult
from qrig.stats.errors import Clusters
from qrig.stats.estimates import Estimate
from qrig.store.manifest import IMAGE_SIZES


def _exact(size: int) -> Estimate:
    """It is the same in every boot, however few there were, and so has no error."""
    return Estimate(np.full(2, float(size)), Clusters.of(np.arange(2)))


@dataclass(frozen=True)
class Figure:
    measured: Estimate | None
    without_waits: Estimate | None  # for a processor
    is_disturbed: bool = False  # by other programs

    @classmethod
    def of(cls, side: Side, result: CellResult, metric: str) -> Self:
        if metric in IMAGE_SIZES:
            size = side.results.size_of(result, metric)
            found = None if size is None else _exact(size)
            return cls(found, found)
        is_disturbed = metric.endswith("_us") and (
            result.cell.board in side.busy_boards or contention.is_inflated(result, metric)
        )
        return cls(
            result.estimates.get(metric), contention.without_waits(result, metric), is_disturbed
        )
