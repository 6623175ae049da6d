"""The primitive trial's figures and tables."""

import statistics
from collections.abc import Iterator

from qrig.core.operations import EVERY_OP
from qrig.report import pairs, tables, wording
from qrig.report.exhibit import Exhibit
from qrig.report.plots.distribution import Distribution
from qrig.report.results import Results
from qrig.workloads.primitives.report import details, figures, published, sizes
from qrig.workloads.primitives.report.absences import absence_table
from qrig.workloads.primitives.report.figures import TRIAL
from qrig.workloads.primitives.report.matrix import matrices
from qrig.workloads.primitives.report.scatter import size_plot


def _costs(results: Results, board: str) -> Iterator[Exhibit]:
    """An operation at a time, because a board can have hundreds of cells."""
    present = [result for result in results.of(board, TRIAL) if not result.absence]
    for op in EVERY_OP:
        if cells := [result for result in present if result.cell.op == op]:
            name = wording.OPERATIONS[op].lower()
            middle = statistics.median([r.cost.mean for r in cells if r.cost] or [0])
            plot = Distribution(
                f"{results.origin(board)}: {name}, every valid sample",
                tables.by_heading(tables.cheapest_first(cells)),
                wording.Unit.suiting(cells[0].cost_metric, [middle]),
            )
            table = tables.costs_of(cells, f"{results.origin(board)}: {name}")
            yield Exhibit("cost", board, op, table, plot)


def _of_board(results: Results, board: str) -> Iterator[Exhibit]:
    if keys := sizes.key_table(results, board):
        yield Exhibit("keys", board, TRIAL, keys, size_plot(results, board))
    yield from _costs(results, board)
    for kind, table in (
        ("absences", absence_table(results, board, TRIAL)),
        ("overhead", sizes.overhead_table(results, board)),
        ("resources", details.resource_table(results, board)),
        ("bursts", details.burst_table(results, board)),
        ("checks", details.check_table(results, board)),
        ("spread", tables.spread_table(results, board, TRIAL)),
        ("pairs", pairs.neighbour_table(results, board, TRIAL)),
    ):
        if table and table.groups:
            yield Exhibit(kind, board, TRIAL, table)
    for name, study in published.studies().items():
        if table := published.published_overhead(results, board, study):
            yield Exhibit("published-overhead", board, name, table)


def primitive_exhibits(results: Results) -> Iterator[Exhibit]:
    if not (boards := figures.boards(results)):
        return
    for name, matrix in matrices(results):
        yield Exhibit("boards", "", name, matrix)
    for board in boards:
        yield from _of_board(results, board)
    for name, study in published.studies().items():
        if table := published.published_times(results, study):
            yield Exhibit("published-times", "", name, table)
