"""Tables and plots of cells' costs, which suit any workload."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from qrig.report import pairs, wording
from qrig.report.description import describe, origin, qualified, qualifier
from qrig.report.patterns import patterns_in
from qrig.report.plots.distribution import Distribution
from qrig.report.results import CellResult, Results, failures_in, grouped
from qrig.report.section import AS_A_TABLE, BRIEFLY, Exhibit
from qrig.report.table import TextTable
from qrig.report.wording import MISSING, Unit, listed
from qrig.stats.estimates import Estimate

DOTS = (
    "In the plots each dot is a sample, from the first taken at the top of its row to the last at "
    "the bottom. Each panel has its own scale."
)


def by_heading(cells: Sequence[CellResult]) -> dict[str, list[CellResult]]:
    """By task and profile."""
    ordered = sorted(cells, key=lambda result: describe(result.cell).task_order)
    return grouped(ordered, lambda cell: listed(describe(cell).task, f"{cell.profile} profile"))


def cost_unit(cells: Sequence[CellResult]) -> Unit:
    return Unit.suiting(cells[0].cost_metric, [r.cost.mean for r in cells if r.cost])


def cheapest_first(cells: Sequence[CellResult]) -> list[CellResult]:
    """Within each profile. Cells that are not ranked keep the campaign's order."""
    profiles = list(dict.fromkeys(result.cell.profile for result in cells))

    def position(result: CellResult) -> tuple[int, bool, float]:
        if result.keeps_its_place:
            return profiles.index(result.cell.profile), False, 0
        mean = result.cost.mean if result.cost and describe(result.cell).is_ranked else 0
        return profiles.index(result.cell.profile), result.cost is None, mean

    return sorted(cells, key=position)


def cell_table(
    caption: str,
    cells: Sequence[CellResult],
    columns: Sequence[str],
    fields: Callable[[CellResult], Sequence[str]],
    *notes: str,
    is_flagged: Callable[[CellResult], object] = lambda _: False,
) -> TextTable:
    """A row for each cell, under its heading. Missing fields at a row's end are dashes."""
    subject = describe(cells[0].cell).subject if cells else ""
    table = TextTable(caption, [subject, *columns], notes=list(notes))
    for heading, group in by_heading(cells).items():
        for result in group:
            own = [*fields(result), *[MISSING] * len(columns)][: len(columns)]
            table.add(
                heading, describe(result.cell).row_name, *own, flagged=bool(is_flagged(result))
            )
    return table


def _in_units(
    title: str,
    cells: Sequence[CellResult],
    columns: list[str],
    fields: Callable[[CellResult, Unit], list[str]],
    is_flagged: Callable[[CellResult], object],
) -> TextTable:
    shown = cheapest_first([result for result in cells if not result.absence])
    if not describe(cells[0].cell).has_own_unit:
        unit = cost_unit(cells)
        caption = f"{title}, in {unit.name}"
        return cell_table(caption, shown, columns, lambda r: fields(r, unit), is_flagged=is_flagged)

    def with_unit(result: CellResult) -> list[str]:
        own = cost_unit([result])
        return [own.name if result.cost else MISSING, *fields(result, own)]

    table = cell_table(title, shown, ["Unit", *columns], with_unit, is_flagged=is_flagged)
    table.text_columns = 2
    return table


def cost_table(title: str, cells: Sequence[CellResult]) -> TextTable:
    longer = wording.TO_FIRST_RESPONSE + cells[0].cost_metric

    def fields(result: CellResult, unit: Unit) -> list[str]:
        found = [f"{result.valid:,}", f"{result.failed:,}"]
        if cost := result.cost:
            found += [unit.number(cost.mean), unit.interval(cost), unit.number(cost.sd, 2)]
            found += [unit.number(cost.median), unit.number(cost.p95)]
            if second := result.estimates.get(longer):
                found += [unit.number(second.mean), unit.interval(second)]
        return found

    columns = ["Valid", "Failed", "Mean", "95% CI", "SD", "Median", "95th pct."]
    columns += ["To first response", "95% CI"] * any(longer in r.estimates for r in cells)
    return _in_units(title, cells, columns, fields, lambda result: result.failed)


def _spread(result: CellResult, unit: Unit) -> list[str]:
    fields = [wording.success(result.attempts)]
    if not (cost := result.cost):
        return fields
    for ends in map(cost.percentile_interval, (50, 95)):
        text = unit.between(ends) + wording.ONE_BOOT * bool(ends and cost.boots == 1)
        fields.append("all equal" if cost.n > 1 and cost.all_equal else text)
    seen = ", ".join(each.kind for each in patterns_in(result))
    return [*fields, unit.number(cost.maximum), f"{cost.outliers:,}", seen.lower() or MISSING]


def spread_exhibit(results: Results, cells: Sequence[CellResult], what: str = "") -> Exhibit:
    """The cells are of one board and trial, here and below."""
    title = f"{origin(results, cells)}: the spread of {what or cells[0].span}"
    columns = ["Success (95% CI)", "Median's 95% CI", "95th pct.'s 95% CI"]
    columns += ["Largest", "Outliers", "Pattern"]
    table = _in_units(title, cells, columns, _spread, lambda r: not r.cost or patterns_in(r))
    table.notes.append("Every statistic includes the outliers.")
    fold = "Success rates, percentiles and outliers"
    return Exhibit("spread", cells[0].cell.board, cells[0].cell.trial, table, fold=fold)


def cost_exhibits(results: Results, cells: Sequence[CellResult], *, is_main: bool) -> list[Exhibit]:
    """The main trial's costs are in plain view, and in the terminal."""
    cell, title = cells[0].cell, f"{origin(results, cells)}: {cells[0].span}"
    panels = by_heading(cheapest_first(cells))
    costs = Exhibit(
        *("cost", cell.board, cell.trial, cost_table(title, cells)),
        Distribution(f"{title}, every valid sample", panels, cost_unit(cells)),
        fold="" if is_main else AS_A_TABLE,
        terminal_columns=BRIEFLY if is_main and any(result.taken for result in cells) else 0,
    )
    return [costs, spread_exhibit(results, cells), pairs.neighbour_exhibit(results, cells)]


class Size(NamedTuple):
    """A count that is usually the same in every sample."""

    mean: float
    least: float
    most: float

    @classmethod
    def over(cls, cells: Sequence[CellResult], metric: str) -> "Size | None":
        parts = [result.estimates[metric].values for result in cells if metric in result.estimates]
        if not parts:
            return None
        values = np.concatenate(parts)
        return cls(float(values.mean()), float(values.min()), float(values.max()))

    def __str__(self) -> str:
        if self.least == self.most:
            return f"{self.mean:,.0f}"
        return f"{self.mean:,.1f} ({self.least:,.0f} to {self.most:,.0f})"


def metric_exhibit(results: Results, cells: Sequence[CellResult], shown: Sequence[str]) -> Exhibit:
    """The trial's labels, and its metrics but for those that are `shown` elsewhere."""
    first, units = cells[0].cell, {}
    for metric in first.kind.metrics:
        means = [found.mean for r in cells if (found := r.estimates.get(metric.name))]
        if means and metric.name not in shown:
            units[metric] = Unit.of(metric.unit, means)
    labels = sorted({label for result in cells for label, seen in result.labels.items() if seen})

    def mean(found: Estimate | None, unit: Unit) -> str:
        is_one_count = (
            found and unit.scale == 1 and found.mean == found.maximum == int(found.maximum)
        )
        return f"{found.mean:,.0f}" if found and is_one_count else unit.mean(found)

    def fields(result: CellResult) -> list[str]:
        means = [mean(result.estimates.get(metric.name), unit) for metric, unit in units.items()]
        return means + [listed(*sorted(map(str, result.labels[key]))) or MISSING for key in labels]

    caption = f"{origin(results, cells)}: what else the samples of {first.trial} say"
    columns = [*(listed(metric.label, unit.name) for metric, unit in units.items()), *labels]
    table = cell_table(
        caption,
        cells if columns else [],
        columns,
        fields,
        "Means with 95% intervals, unless all are equal.",
    )
    return Exhibit("metrics", first.board, first.trial, table)


def absence_exhibit(results: Results, cells: Sequence[CellResult]) -> Exhibit:
    """Cells with no figure for a reason that is a finding, and so no failure."""
    first, tasks = cells[0].cell, dict[tuple[str, str, str, str], list[str]]()
    caption = f"{results.origin(first.board)}: operations with no figure, and why"
    table = TextTable(caption, [describe(first).subject, "Operations", "Finding", "Cause"], {}, 4)
    for result in cells:
        if result.absence:
            said, (status, cause) = describe(result.cell), result.absence
            key = f"{result.cell.profile} profile", said.row_name, result.why_blank, cause
            tasks.setdefault(key, []).append(result.cell.get("op") or said.task or first.trial)
            table.notes.append(f"{result.why_blank.capitalize()}: {said.absences[status]}")
    for (heading, name, *why), names in tasks.items():
        table.add(heading, name, ", ".join(names), *why)
    return Exhibit("absences", first.board, first.trial, table)


def failure_table(results: Results, board: str) -> TextTable:
    cells = [result for result in results.of(board) if result.failed]
    caption = f"{qualified(results.origin(board), results, cells)}: failures"
    table = TextTable(caption, ["Cell", "Status", "Cause", "Samples"], text_columns=3)
    for result in cells:
        for (status, error), count in result.true_failures.most_common():
            heading = f"{result.cell.trial}, {result.cell.profile} profile"
            table.add(heading, describe(result.cell).variant, status, error, f"{count:,}")
    return table


def _range(cells: Sequence[CellResult]) -> str:
    if not (means := [result.cost.mean for result in cells if result.cost]):
        return MISSING
    unit, least = cost_unit(cells), min(means)
    if len(means) == 1:
        return unit.amount(least)
    own = Unit.suiting(cells[0].cost_metric, [least])
    is_apart = own != unit and describe(cells[0].cell).has_own_unit
    return (
        f"{own.amount(least) if is_apart else unit.number(least, 3)} to {unit.amount(max(means))}"
    )


def overview_table(results: Results) -> TextTable:
    table = TextTable("All trials", ["Trial", "Cells", "Valid", "Failed", "Means"])
    for trial, cells in grouped(results.cells, lambda cell: cell.trial).items():
        if words := qualifier(results, cells):
            table.caption += f" ({trial} with {words})"
    for board in results.manifest.boards:
        for cells in filter(None, (results.of(board, trial) for trial in results.trials)):
            counts = len(cells), sum(result.valid for result in cells), failures_in(cells)
            fields = [cells[0].span, *(f"{count:,}" for count in counts), _range(cells)]
            table.add(results.origin(board), *fields, flagged=counts[-1] > 0)
    return table
