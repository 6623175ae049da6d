"""Holding cells to their campaign's budgets."""

from collections.abc import Iterator
from typing import NamedTuple

from qrig.core.budgets import DEFAULT_FAILURE_RATE, Budget
from qrig.core.cell import Cell
from qrig.report.results import CellResult, Results
from qrig.workloads.primitives.report import absences


class Verdict(NamedTuple):
    cell: Cell
    limit_name: str
    limit: float
    found: float | None  # None with nothing to judge by, which keeps no budget
    absence: str = ""
    is_default: bool = False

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
        found, limit = self.shown
        whose = "the default" if self.is_default else "its"
        return f"{self.cell.name}: {self.limit_name} is {found}, over {whose} budget of {limit}"


def _figure(result: CellResult, limit_name: str) -> float | None:
    if limit_name == "failure_rate":
        return absences.failed([result]) / result.taken if result.taken else None
    if limit_name == "heap_peak":
        return heap.maximum if (heap := result.estimates.get("heap_peak")) else None
    return result.cost.median / (1000 if limit_name == "median_ms" else 1) if result.cost else None


def _own_verdicts(results: Results, result: CellResult) -> Iterator[Verdict]:
    for stored in results.manifest.campaign.get("budgets", ()):
        limits = Budget.model_validate(stored).limits_for(result.cell, result.cost_metric)
        for name, limit in limits.items():
            yield Verdict(result.cell, name, limit, _figure(result, name), absences.absent(result))


def verdicts_on(results: Results, result: CellResult) -> list[Verdict]:
    """The default budget is listed only where it is broken."""
    found, manifest = list(_own_verdicts(results, result)), results.manifest
    # With no valid sample, or no board any more, there is a better reason to give.
    is_judged = result.valid and not (
        manifest.imports or manifest.boards[result.cell.board].given_up
    )
    if is_judged and not any(verdict.limit_name == "failure_rate" for verdict in found):
        rate = _figure(result, "failure_rate")
        default = Verdict(result.cell, "failure_rate", DEFAULT_FAILURE_RATE, rate, is_default=True)
        found += [] if default.kept else [default]
    return found


def complaints(results: Results, result: CellResult) -> Iterator[str]:
    """Why the cell fails its run, or its test."""
    if result.failed and not result.valid and not result.absence:
        (status, error), _ = result.failures.most_common(1)[0]
        yield f"{result.cell.name} has no valid sample: {status}: {error}"
    elif result.wrong_results:
        yield f"{result.cell.name} gave {result.wrong_results}"
    # A cell that never ran is explained by its board.
    if result.taken:
        yield from (str(verdict) for verdict in verdicts_on(results, result) if not verdict.kept)


def verdicts(results: Results) -> list[Verdict]:
    return [verdict for result in results.cells for verdict in verdicts_on(results, result)]
