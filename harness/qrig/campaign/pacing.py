"""The keys that bound a block's time, for the workloads that measure single operations."""

from typing import Annotated

from pydantic import Field

from qrig.campaign.planner import Planner, Whole
from qrig.core import files

Seconds = Annotated[files.Number, Field(ge=0.01, le=86_400)]


class PacedPlanner(Planner):
    duration_s: Seconds | None = None
    block_limit_s: Seconds | None = None

    def check_unused(self) -> None:
        for key in ("duration_s", "block_limit_s"):
            if getattr(self, key):
                raise ValueError(f"{key}: only trials of single operations use it. Remove it.")

    def check(self, campaign: Whole) -> None:
        if self.duration_s and self.block_limit_s:
            raise ValueError("block_limit_s: duration_s already ends each block. Keep one of them.")
