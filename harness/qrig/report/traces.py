"""What a power meter's trace gave, in words."""

from qrig.report.section import Finding
from qrig.report.wording import Unit, counted
from qrig.store.energy import TraceRecord

MILLIWATTS = Unit(1, "mW")


def _boots(numbers: list[int]) -> str:
    if len(numbers) > 10:
        return counted(len(numbers), "boot")
    return f"boot{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"


def trace_finding(trace: TraceRecord) -> Finding:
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
            f"Between pulses the board drew under {MILLIWATTS.amount(trace.quiet_mw)} for a "
            "twentieth of the time, so its idle draw is about that or less."
        )
    return Finding("trace", " ".join(parts), trace=trace)
