"""What a power meter found for handshakes, requests and refills."""

from qrig.report.results import CellResult, Results
from qrig.report.section import Exhibit
from qrig.report.tables import cell_table
from qrig.report.traces import MILLIWATTS, trace_finding
from qrig.report.wording import Unit


def energy_exhibit(results: Results, cells: list[CellResult], *, names_traces: bool) -> Exhibit:
    """For one board and trial. Nothing is estimated, since a radio's draw is far from constant."""
    board, trial = cells[0].cell.board, cells[0].cell.trial
    metered = [r for r in cells if "energy_uj" in r.estimates or r.too_short]
    unit = Unit.of("µJ", [found.mean for r in metered if (found := r.estimates.get("energy_uj"))])

    def fields(result: CellResult) -> list[str]:
        found = result.estimates.get("energy_uj")
        return [
            unit.mean(found) if found else "too short",
            MILLIWATTS.number(1e3 * found.mean * found.n / result.metered_us if found else None),
            f"{found.n if found else 0:,} of {result.valid:,}",
            f"{result.too_short:,}",
        ]

    table = cell_table(
        f"{results.origin(board)}: energy of one {trial} by a power meter, in {unit.name}",
        metered,
        ["Mean", "Mean power, mW", "Samples", "Too short"],
        fields,
        "Means with 95% intervals, which leave out the meter's own error. This is the whole "
        "board's draw over the trial's span, with the radio and the waiting.",
        "A mean that leaves out samples that were too short for the meter leans high."
        * any(result.too_short for result in metered),
        is_flagged=lambda result: result.too_short,
    )
    traces = [
        trace_finding(each) for each in results.traces if each.board == board and names_traces
    ]
    return Exhibit("energy", board, trial, table, findings=traces)
