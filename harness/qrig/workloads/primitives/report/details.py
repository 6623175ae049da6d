"""Each operation's memory, cycles and bursts, and the check that each implementation passed."""

from collections.abc import Callable

from qrig.report import memory, tables, wording
from qrig.report.results import CellResult, Results, grouped
from qrig.report.table import Row, Table
from qrig.report.wording import MISSING
from qrig.workloads.primitives.report import figures

_PEAKS = {"stack_peak": "Stack", "heap_peak": "Heap", "heap_needed": "Heap needed"}
_MEANINGS = {
    "stack_peak": "Stack is the operation's own.",
    "heap_peak": "Heap is what it allocates beyond the buffers for keys and output.",
    "heap_needed": "Heap needed is the smallest heap that would do, with those buffers.",
    "cycles": "Cycles are the mean, from the board's counter.",
}


def _rows(
    cells: list[CellResult], fields: Callable[[CellResult], list[str]]
) -> dict[str, list[Row]]:
    return {
        heading: [Row([wording.primitive(result.cell), *fields(result)]) for result in group]
        for heading, group in tables.by_heading(figures.in_order(cells)).items()
    }


def resource_table(results: Results, board: str) -> Table | None:
    cells = [result for result in results.of(board, figures.TRIAL) if result.valid]
    metrics = [each for each in _MEANINGS if any(each in result.estimates for result in cells)]

    def field(result: CellResult, metric: str) -> str:
        if metric in _PEAKS:
            return memory.peak(result, metric)
        return f"{found.mean:,.0f}" if (found := result.estimates.get(metric)) else MISSING

    if not metrics:
        return None
    notes = ["Memory is the highest of any valid sample.", *map(_MEANINGS.__getitem__, metrics)]
    return Table(
        f"{results.origin(board)}: each operation's memory{' and cycles' * ('cycles' in metrics)}",
        ["Algorithm", *(f"{_PEAKS[m]}, bytes" if m in _PEAKS else "Cycles" for m in metrics)],
        _rows(cells, lambda result: [field(result, metric) for metric in metrics]),
        note=" ".join(notes),
    )


def burst_table(results: Results, board: str) -> Table | None:
    cells = results.of(board, figures.TRIAL)
    found = {result: burst for result in cells if result.cost and (burst := figures.bursts(result))}

    def fields(result: CellResult) -> list[str]:
        (count, mean), sampled = found[result], result.estimates["time_us"]
        unit = wording.Unit.suiting("time_us", [mean])
        times = (f"{unit.number(each)} {unit.name}" for each in (mean, sampled.median))
        return [f"{count:,}", next(times), f"{sampled.n:,}", next(times)]

    if not found or not figures.is_timed(results, board):
        return None
    return Table(
        f"{results.origin(board)}: every operation of the timed bursts",
        ["Algorithm", "Operations", "Mean of them all", "Samples", "Median of the samples"],
        _rows(list(found), fields),
        note="A sample is the last operation of a burst. The mean of them all is the statistic "
        "that liboqs's speed_kem and speed_sig report.",
    )


def check_table(results: Results, board: str) -> Table | None:
    cells = figures.in_order(result for result in results.of(board, figures.TRIAL) if result.valid)
    groups: dict[str, list[Row]] = {}
    for (profile, name), group in grouped(
        cells, lambda cell: (cell.profile, wording.primitive(cell))
    ).items():
        checks = sorted({check for result in group for check in result.labels["checked_against"]})
        row = Row([name, "; ".join(checks) or "none recorded"], flagged=not checks)
        groups.setdefault(f"{profile} profile", []).append(row)
    caption = f"{results.origin(board)}: the check that each implementation passed"
    return Table(caption, ["Algorithm", "Checked against"], groups, 2) if groups else None
