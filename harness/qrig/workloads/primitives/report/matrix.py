"""The algorithm-by-board tables, shaded above the time budget."""

from collections.abc import Iterator, Sequence

from qrig.core.operations import OPS
from qrig.report import wording
from qrig.report.results import CellResult, Results, grouped
from qrig.report.table import Row, Table
from qrig.workloads.primitives.report import figures

# The multiples of the budget above which each shade starts.
_STEPS = (1, 10, 100, 1000)


def _entry(result: CellResult | None, budget_us: float) -> tuple[str, int]:
    """The text and the depth of its shade."""
    if result is None or result.cost is None:
        return figures.why_blank(result), 0
    text = figures.short(result.cost_metric, result.cost.mean)
    multiple = result.cost.mean / budget_us if result.cost_metric == "time_us" else 0
    if depth := sum(multiple > step for step in _STEPS):
        text += f" ({multiple:,.{2 if multiple < 2 else 1 if multiple < 10 else 0}f}×)"
    return text + f", {result.failed:,} failed" * bool(result.failed), depth


def _note(results: Results) -> str:
    timed = {figures.is_timed(results, board) for board in figures.boards(results)}
    sentences = ["Each figure is the mean of the valid samples."]
    if True in timed:
        sentences.append(
            f"A time above the budget of {figures.budget_words(results)} is shaded, more deeply "
            "above 10, 100 and 1,000 times the budget, and has that multiple in brackets."
        )
    if False in timed:
        sentences.append(
            "Instruction counts are not times: they are never shaded, or turned into time."
        )
    return " ".join(sentences)


def _table(results: Results, cells: Sequence[CellResult]) -> Table:
    boards, rows = figures.boards(results), []
    for name, found in figures.by_contender(cells).items():
        of_board = {result.cell.board: result for result in found}
        entries = [_entry(of_board.get(board), figures.budget_us(results)) for board in boards]
        shades = {at: depth for at, (_, depth) in enumerate(entries, 1) if depth}
        rows.append(Row([name, *(text for text, _ in entries)], shades=shades))
    return Table(
        wording.operation(cells[0].cell),
        ["Algorithm, profile", *(figures.board_column(results, board) for board in boards)],
        {"": rows},
        note=_note(results),
    )


def matrices(results: Results) -> Iterator[tuple[str, Table]]:
    """One for each operation of each kind, with a name such as `kem-keygen`."""
    cells = (result for result in results.cells if result.cell.trial == figures.TRIAL)
    groups = grouped(cells, lambda cell: (wording.kind(cell), cell.op))
    for kind, ops in OPS.items():
        for op in ops:
            if found := groups.get((kind, op)):
                yield f"{kind}-{op}", _table(results, found)
