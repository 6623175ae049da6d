"""Holding cells to their campaign's budgets."""

from collections.abc import Iterator
from typing import NamedTuple

from qrig.core.budgets import COST_LIMITS, DEFAULT_FAILURE_RATE, Budget
from qrig.core.cell import Cell
from qrig.report.description import qualified
from qrig.report.results import CellResult, Results
from qrig.report.section import Finding
from qrig.report.table import TextTable


class Check(NamedTuple):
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

    @property
    def complaint(self) -> Finding:
        found, limit = self.shown
        whose = "the default" if self.is_default else "its"
        text = f"{self.limit_name} is {found}, over {whose} budget of {limit}"
        if self.absence and self.found is None:
            text = f"{self.absence}, so it cannot keep its {self.limit_name} budget"
        return Finding("over-budget", f"{self.cell.name}: {text}", **self._asdict())


def _figure(results: Results, result: CellResult, limit_name: str) -> float | None:
    if limit_name == "failure_rate":
        return result.true_failures.total() / result.taken if result.taken else None
    if limit_name not in COST_LIMITS:
        return results.size_of(result, limit_name)
    _, percent, scale = COST_LIMITS[limit_name]
    return result.cost.percentile(percent) / scale if result.cost else None


def _own_checks(results: Results, result: CellResult) -> list[Check]:
    """A merged cell keeps the budgets of each run that it came from."""
    absence, manifest, cell = (
        result.why_blank if result.absence else "",
        results.manifest,
        result.cell,
    )
    origins = [(part.manifest, part.cells[cell]) for part in manifest.parts_with(cell)]
    is_32_bit = manifest.boards[cell.board].is_32_bit
    limits = dict.fromkeys(
        limit
        for origin, named in origins or [(manifest, cell)]
        for budget in map(Budget.model_validate, origin.campaign.get("budgets", ()))
        for limit in budget.limits_for(named, result.cost_metric, is_32_bit=is_32_bit).items()
    )
    return [Check(cell, name, to, _figure(results, result, name), absence) for name, to in limits]


def _checks(results: Results, result: CellResult) -> list[Check]:
    """The default budget is listed only where it is broken."""
    found, manifest = _own_checks(results, result), results.manifest
    # With no valid sample, or no board any more, there is a better reason to give.
    is_judged = result.valid and not (
        manifest.imports or manifest.boards[result.cell.board].given_up
    )
    if is_judged and not any(check.limit_name == "failure_rate" for check in found):
        rate = _figure(results, result, "failure_rate")
        default = Check(result.cell, "failure_rate", DEFAULT_FAILURE_RATE, rate, is_default=True)
        found += [] if default.kept else [default]
    return found


def complaints(results: Results, result: CellResult) -> Iterator[Finding]:
    """Why the cell fails its run, or its test."""
    cell = result.cell
    if result.failed and not result.valid and not result.absence:
        (status, error), _ = result.failures.most_common(1)[0]
        text = f"{cell.name} has no valid sample: {status}: {error}"
        yield Finding("no-valid-sample", text, cell=cell, status=status, error=error)
    elif result.wrong_results:
        yield Finding("wrong-result", f"{cell.name} gave {result.wrong_results}", cell=cell)
    # A cell that never ran is explained by its board.
    if result.taken:
        yield from (check.complaint for check in _checks(results, result) if not check.kept)


def budget_table(results: Results) -> TextTable:
    judged = {result: found for result in results.cells if (found := _checks(results, result))}
    columns = ["Cell", "Figure", "Found", "Budget", "Verdict"]
    table = TextTable(qualified("Budgets", results, judged), columns, text_columns=2)
    for check in (check for checks in judged.values() for check in checks):
        word = "kept" if check.kept else "no figure" if check.found is None else "broken"
        fields = check.cell.name, check.limit_name, *check.shown, word
        table.add(results.origin(check.cell.board), *fields, flagged=not check.kept)
    return table
