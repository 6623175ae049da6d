"""A campaign's limits on its cells' figures."""

from typing import Annotated, Self

import pydantic
from pydantic import Field

from qrig.core.cell import Cell
from qrig.core.files import Count, Number, Table, Text
from qrig.core.trial import HEAP_PEAK

_COST_OF_LIMIT = {"median_ms": "time_us", "median_instructions": "instructions"}
DEFAULT_FAILURE_RATE = 0.1


class Budget(Table):
    cells: Text = "*"  # a glob, as for --only
    median_ms: Annotated[Number, Field(gt=0)] | None = None
    median_instructions: Annotated[Number, Field(gt=0)] | None = None
    # A share. Below 1, so that nobody's "1%" becomes a limit that cannot be broken.
    failure_rate: Annotated[Number, Field(ge=0, lt=1)] | None = None
    heap_peak: Annotated[Count, Field(gt=0)] | None = None

    @pydantic.model_validator(mode="after")
    def _limits_something(self) -> Self:
        if not self.limits:
            raise ValueError("give median_ms, median_instructions, failure_rate or heap_peak.")
        return self

    @property
    def limits(self) -> dict[str, float]:
        return self.model_dump(exclude={"cells"}, exclude_none=True)

    def limits_for(self, cell: Cell, cost: str) -> dict[str, float]:
        """Those that mean something for this cell, on a board with this kind of cost."""
        return {
            name: limit
            for name, limit in self.limits.items()
            if cell.matches(self.cells)
            and _COST_OF_LIMIT.get(name, cost) == cost
            and (name != "heap_peak" or cell.kind.measures(HEAP_PEAK))
        }
