"""Energy that a power meter measured."""

from qrig.report.energy import layout
from qrig.report.results import CellResult, Results
from qrig.report.table import Row, Table
from qrig.report.wording import MISSING, Unit, counted
from qrig.store.energy import FEWEST_READINGS, TraceRecord

_MILLIWATTS = Unit(1, "mW")
_LEANS_HIGH = "‡"


def _boots(numbers: list[int]) -> str:
    if len(numbers) > 10:
        return counted(len(numbers), "boot")
    return f"boot{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"


def trace_sentence(trace: TraceRecord) -> str:
    parts = [
        f"{trace.file}: {trace.basis}, every {trace.resolution_us:g} µs.",
        f"{trace.aligned:,} of its {counted(trace.pulses, 'pulse')} are operations of "
        f"{_boots(trace.boots)}, and give {counted(trace.measured, 'sample')} a figure.",
    ]
    if short := len(trace.figures) - trace.measured:
        parts.append(f"Too short for the meter: {counted(short, 'sample')}.")
    if trace.absent_boots:
        parts.append(f"Not found in it, or not beyond doubt: {_boots(trace.absent_boots)}.")
    if trace.quiet_mw is not None:
        parts.append(
            f"Between pulses the board drew under {_MILLIWATTS.amount(trace.quiet_mw)} for a "
            "twentieth of the time, so its idle draw is about that or less."
        )
    return " ".join(parts)


def _measured(result: CellResult) -> int:
    return found.n if (found := result.estimates.get("energy_uj")) else 0


def _field(result: CellResult) -> str:
    if not _measured(result):
        return "too short" if result.too_short else MISSING
    return layout.mean_within(result, "energy_uj") + _LEANS_HIGH * bool(result.too_short)


def _row(algorithm: layout.Algorithm) -> Row:
    energies = [found for result in algorithm if (found := result.estimates.get("energy_uj"))]
    metered_us = sum(result.metered_us for result in algorithm)
    microjoules = sum(found.mean * found.n for found in energies)
    fields = [
        *layout.by_op(algorithm, _field),
        _MILLIWATTS.number(1e3 * microjoules / metered_us if metered_us else None),
        f"{sum(map(_measured, algorithm)):,} of {sum(result.valid for result in algorithm):,}",
        f"{sum(result.too_short for result in algorithm):,}",
    ]
    return Row(fields, any(_measured(result) and result.too_short for result in algorithm))


def measured_table(results: Results, board: str) -> Table | None:
    cells = [result for result in results.of(board, "primitive") if result.valid]
    measured, short = sum(map(_measured, cells)), sum(result.too_short for result in cells)
    if not (measured or short):
        return None
    groups = layout.by_algorithm(cells, _row)
    valid = sum(result.valid for result in cells)
    notes = [
        "Means with 95% intervals, which leave out the meter's own error. This is the whole "
        "board's draw, with nothing taken off for idling.",
        f"Of {counted(valid, 'valid sample')}, {measured:,} have a figure, {short:,} were too "
        f"short (under {FEWEST_READINGS} of the meter's readings), and "
        f"{valid - measured - short:,} were not found whole in a trace.",
        *layout.one_boot_note(groups),
    ]
    if any(row.flagged for rows in groups.values() for row in rows):
        notes.append(f"{_LEANS_HIGH} Too high: the shortest samples are left out.")
    return Table(
        f"{results.origin(board)}: energy of one operation by a power meter, in mJ",
        [*layout.COLUMNS, "Mean power, mW", "Samples", "Too short"],
        groups,
        note=" ".join(notes),
    )
