"""A campaign's limits on its cells' figures."""

from typing import Annotated, Self

import pydantic
from pydantic import Field

from qrig.core.cell import Cell
from qrig.core.files import Count, Number, Table, Text
from qrig.core.trial import HEAP_NEEDED, HEAP_PEAK

# Each one's metric, its percentile, and how many of the metric's unit make one of its own.
COST_LIMITS = {
    "median_ms": ("time_us", 50, 1000),
    "p95_ms": ("time_us", 95, 1000),
    "median_instructions": ("instructions", 50, 1),
    "p95_instructions": ("instructions", 95, 1),
}
DEFAULT_FAILURE_RATE = 0.1


class Budget(Table):
    cells: Text = "*"  # a glob, as for --only
    median_ms: Annotated[Number, Field(gt=0)] | None = None
    median_instructions: Annotated[Number, Field(gt=0)] | None = None
    p95_ms: Annotated[Number, Field(gt=0)] | None = None
    p95_instructions: Annotated[Number, Field(gt=0)] | None = None
    # A share. Below 1, so that nobody's "1%" becomes a limit that cannot be broken.
    failure_rate: Annotated[Number, Field(ge=0, lt=1)] | None = None
    heap_peak: Annotated[Count, Field(gt=0)] | None = None
    heap_needed: Annotated[Count, Field(gt=0)] | None = None
    flash_bytes: Annotated[Count, Field(gt=0)] | None = None

    @pydantic.model_validator(mode="after")
    def _limits_something(self) -> Self:
        if not self.limits:
            raise ValueError(f"give a limit: {', '.join(list(type(self).model_fields)[1:])}.")
        return self

    @property
    def limits(self) -> dict[str, float]:
        return self.model_dump(exclude={"cells"}, exclude_none=True)

    def limits_for(self, cell: Cell, cost: str, *, is_32_bit: bool) -> dict[str, float]:
        """Those that mean something for this cell, on a board with this kind of cost."""
        applies = {name: metric == cost for name, (metric, _, _) in COST_LIMITS.items()}
        applies["heap_peak"] = cell.kind.measures(HEAP_PEAK)
        applies["heap_needed"] = is_32_bit and cell.kind.measures(HEAP_NEEDED)
        applies["flash_bytes"] = is_32_bit
        limits = self.limits if cell.matches(self.cells) else {}
        return {name: limit for name, limit in limits.items() if applies.get(name, True)}
