"""Holding cells to their campaign's budgets."""

from collections.abc import Iterator
from typing import NamedTuple

from qrig.analysis.primitives import absences
from qrig.analysis.results import CellResult, Results
from qrig.common.budgets import Budget
from qrig.common.cell import Cell


class Verdict(NamedTuple):
    cell: Cell
    limit_name: str
    limit: float
    found: float | None  # None with nothing to judge by, which keeps no budget
    absence: str = ""

    @property
    def kept(self) -> bool:
        return self.found is not None and self.found <= self.limit

    @property
    def shown(self) -> tuple[str, str]:
        """What was found and the limit, with digits enough to tell them apart."""
        limit = f"{self.limit:,.15g}"
        if self.found is None:
            return self.absence or "unknown", limit
        digits = max(4, len(str(round(self.found))))
        short = f"{self.found:,.{digits}g}"
        return f"{self.found:,.15g}" if short == limit else short, limit

    def __str__(self) -> str:
        if self.absence and self.found is None:
            return (
                f"{self.cell.name}: {self.absence}, so it cannot keep its {self.limit_name} budget"
            )
        return f"{self.cell.name}: {self.limit_name} is {', over its budget of '.join(self.shown)}"


def _figure(result: CellResult, limit_name: str) -> float | None:
    if limit_name == "failure_rate":
        return absences.failed([result]) / result.taken if result.taken else None
    if limit_name == "heap_peak":
        return heap.maximum if (heap := result.estimates.get("heap_peak")) else None
    return result.cost.median / (1000 if limit_name == "median_ms" else 1) if result.cost else None


def verdicts_on(results: Results, result: CellResult) -> Iterator[Verdict]:
    for stored in results.manifest.campaign.get("budgets", ()):
        limits = Budget.model_validate(stored).limits_for(result.cell, result.cost_metric)
        for name, limit in limits.items():
            yield Verdict(result.cell, name, limit, _figure(result, name), absences.absent(result))


def verdicts(results: Results) -> list[Verdict]:
    return [verdict for result in results.cells for verdict in verdicts_on(results, result)]
