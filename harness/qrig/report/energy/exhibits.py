"""The report's energy tables."""

from collections.abc import Iterator

from qrig.report.energy.estimated import assumption_table, estimate_table, misfit
from qrig.report.energy.measured import measured_table, trace_sentence
from qrig.report.energy.published import energy_studies, published_table
from qrig.report.exhibit import Exhibit
from qrig.report.results import Results


def _of_board(results: Results, board: str) -> Iterator[Exhibit]:
    if table := measured_table(results, board):
        traces = (trace_sentence(trace) for trace in results.traces if trace.board == board)
        yield Exhibit("energy", board, "measured", table, findings=tuple(traces))
    if table := estimate_table(results, board):
        yield Exhibit("energy", board, "estimated", table)
    for name, study in energy_studies().items():
        if table := published_table(results, board, study):
            yield Exhibit("published-energy", board, name, table)


def energy_exhibits(results: Results) -> list[Exhibit]:
    boards = [board for board in results.manifest.boards if results.of(board, "primitive")]
    if not boards:
        return []
    warnings = tuple(filter(None, (misfit(results, board) for board in boards)))
    return [
        Exhibit("energy", "", "assumed", assumption_table(results, boards), findings=warnings),
        *(each for board in boards for each in _of_board(results, board)),
    ]
