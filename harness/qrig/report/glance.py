"""One picture of a run's answer."""

import math
import statistics
from collections.abc import Sequence
from typing import TYPE_CHECKING

from qrig.core.cell import Cell
from qrig.core.errors import InputError
from qrig.report.description import describe, origin
from qrig.report.plots.canvas import Plot, Remarked
from qrig.report.plots.means import MeanPanel, Means
from qrig.report.profiles.notes import arithmetic_note
from qrig.report.results import CellResult, Results, grouped
from qrig.report.wording import Unit, listed, series
from qrig.stats.estimates import Estimate

if TYPE_CHECKING:
    from qrig.report.selection import Selected

_MOST_BARS = 12
_FEWEST_RIVALS = 3
_MOST_ROWS = 1000


def steadiest_first(results: Results) -> list[str]:
    """The boards, by the usual width of their intervals."""

    def unsteadiness(board: str) -> float:
        costs = [result.cost for result in results.of(board) if result.cost and result.cost.mean]
        widths = [(c.interval[1] - c.mean) / c.mean if c.interval else math.inf for c in costs]
        return statistics.median(widths) if widths else math.inf

    return sorted(results.manifest.boards, key=unsteadiness)


def _setting(cell: Cell) -> tuple[object, ...]:
    """What rivals share, but for their profile."""
    apart = ("profile", *describe(cell).rival_dimensions)
    return tuple(item for item in cell.as_named.items() if item[0] not in apart)


def _rows(cells: Sequence[CellResult], *, are_rivals: bool) -> dict[str, dict[str, Estimate]]:
    rows: dict[str, dict[str, Estimate]] = {}
    for result in cells:
        if result.cost:
            said = describe(result.cell)
            name = said.contender if are_rivals else said.row_name
            rows.setdefault(name, {})[f"{result.cell.profile} profile"] = result.cost
    return rows


def _remarked(plot: Plot, cells: Sequence[CellResult], source: str) -> Plot:
    return Remarked(plot, arithmetic_note(result.cell for result in cells), f"{source}.")


def of_board(results: Results, board: str) -> Plot | None:
    """The rivals in the plainest setting of the main trial, or all its cells if those are few."""
    measured = [r for r in results.of(board) if r.cost and describe(r.cell).has_one_cost]
    if not measured:
        return None

    def plainness(result: CellResult) -> tuple[object, ...]:
        said = describe(result.cell)
        return said.is_an_aside, not said.rival_dimensions, len(result.cell.departures)

    first = describe(min(measured, key=plainness).cell)
    cells = [r for r in measured if _setting(r.cell) == _setting(first.cell)]
    are_rivals = len(_rows(cells, are_rivals=True)) >= _FEWEST_RIVALS
    if not are_rivals:
        by_task = grouped(measured, lambda cell: (cell.trial, describe(cell).task))
        cells = by_task[first.cell.trial, first.task]
    rows = _rows(cells, are_rivals=are_rivals)
    names = sorted(rows, key=lambda name: min(each.mean for each in rows[name].values()))
    shown = names[: max(_FEWEST_RIVALS, _MOST_BARS // max(map(len, rows.values())))]
    if cells[0].keeps_its_place:
        shown = [name for name in rows if name in shown]
    setting = first.variant.removeprefix(first.contender).strip(", ") if are_rivals else first.task
    heading = listed(
        cells[0].span,
        setting,
        f"the cheapest {len(shown)} of {len(names)}" * (len(shown) < len(names)),
    )
    means = [each.mean for name in shown for each in rows[name].values()]
    panel = MeanPanel("", Unit.suiting(cells[0].cost_metric, means), {n: rows[n] for n in shown})
    source = origin(results, cells)
    return _remarked(Means(f"{source}: {heading}", [panel]), cells, source)


def of_selection(groups: "Sequence[Sequence[Selected]]") -> Plot:
    panels, every = [], [each for group in groups for each in group]
    has_runs = len({each.run for each in every}) > 1
    for group in groups:
        first, results = group[0].result, [each.result for each in group]
        if rows := _rows(results, are_rivals=False):
            runs = dict.fromkeys(each.run for each in group)
            run = next(iter(runs)) if has_runs and len(runs) == 1 else ""
            what = first.cell.trial, describe(first.cell).task, first.cost_metric, run
            unit = Unit.suiting(first.cost_metric, [r.cost.mean for r in results if r.cost])
            panels.append(MeanPanel(f"{group[0].origin}: {listed(*what)}", unit, rows))
    if not panels:
        raise InputError("none of these samples is valid and has that metric.")
    if sum(len(panel.rows) for panel in panels) > _MOST_ROWS:
        raise InputError(f"that is over {_MOST_ROWS:,} rows of bars. Filter the samples first.")
    source = series(dict.fromkeys(each.origin for each in every))
    return _remarked(Means("Means of valid samples", panels), [e.result for e in every], source)
