"""The algorithm-by-board tables, shaded above the time budget."""

from collections.abc import Iterator

from qrig.core.operations import OPS
from qrig.report.description import describe
from qrig.report.results import CellResult, Results, grouped
from qrig.report.section import Exhibit
from qrig.report.table import Row, TextTable
from qrig.report.wording import MISSING, short
from qrig.workloads.primitives.report.description import budget_ms, in_order, kind, name

# The multiples of the budget above which each shade starts.
_STEPS = (1, 10, 100, 1000)


def _entry(result: CellResult | None, budget: float) -> tuple[str, int]:
    """The text and the depth of its shade."""
    if result is None or result.cost is None:
        return result.why_blank if result else MISSING, 0
    text = short(result.cost_metric, result.cost.mean)
    multiple = result.cost.mean / (1000 * budget) if result.is_timed else 0
    if depth := sum(multiple > step for step in _STEPS):
        text += f" ({multiple:,.{2 if multiple < 2 else 1 if multiple < 10 else 0}f}×)"
    return text + f", {result.failed:,} failed" * bool(result.failed), depth


def matrices(results: Results, boards: dict[str, list[CellResult]]) -> Iterator[Exhibit]:
    """One for each operation of each kind, with a topic such as `kem-keygen`."""
    budget, timed = budget_ms(results), {b: cells[0].is_timed for b, cells in boards.items()}
    columns = [results.origin(b) + ", instructions (M: million)" * (not timed[b]) for b in boards]
    notes = ["Each figure is the mean of the valid samples."]
    if any(timed.values()):
        notes.append(
            f"A time above the budget of {budget:,.10g} ms is shaded, more deeply above 10, 100 "
            "and 1,000 times the budget, and has that multiple in brackets."
        )
    if not all(timed.values()):
        notes.append(
            "Instruction counts are not times: they are never shaded, or turned into time."
        )
    every = in_order(result for cells in boards.values() for result in cells)
    groups = grouped(every, lambda cell: f"{kind(cell)}-{cell.op}")
    for topic in filter(groups.get, (f"{each}-{op}" for each, ops in OPS.items() for op in ops)):
        rows = []
        for label, found in grouped(groups[topic], lambda c: f"{name(c)}, {c.profile}").items():
            of_board = {result.cell.board: result for result in found}
            entries = [_entry(of_board.get(board), budget) for board in boards]
            shades = {at: depth for at, (_, depth) in enumerate(entries, 1) if depth}
            rows.append(Row([label, *(text for text, _ in entries)], shades=shades))
        task = describe(groups[topic][0].cell).task
        table = TextTable(task, ["Algorithm, profile", *columns], {"": rows}, notes=notes)
        yield Exhibit("boards", "", topic, table, terminal_columns=None)
