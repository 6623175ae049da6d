"""Each operation's memory, cycles and bursts, and the check that each implementation passed."""

from collections.abc import Sequence

import numpy as np

from qrig.report.results import CellResult, grouped
from qrig.report.table import TextTable
from qrig.report.tables import cell_table
from qrig.report.wording import Unit, whole
from qrig.workloads.primitives.report.description import in_order, name

# Each one's column and meaning.
_RESOURCES = {
    "stack_peak": ("Stack, bytes", "Stack is the operation's own."),
    "heap_peak": (
        "Heap, bytes",
        "Heap is what it allocates beyond the buffers for keys and output.",
    ),
    "heap_needed": (
        "Heap needed, bytes",
        "Heap needed is the smallest heap that would do, with those buffers.",
    ),
    "cycles": ("Cycles", "Cycles are the mean, from the board's counter."),
}


def resource_table(origin: str, cells: Sequence[CellResult]) -> TextTable:
    metrics = [each for each in _RESOURCES if any(each in result.estimates for result in cells)]

    def field(result: CellResult, metric: str) -> str:
        found = result.estimates.get(metric)
        return whole(found.mean if found and metric == "cycles" else result.peak(metric))

    return cell_table(
        f"{origin}: each operation's memory{' and cycles' * ('cycles' in metrics)}",
        in_order(result for result in cells if result.valid and metrics),
        [_RESOURCES[metric][0] for metric in metrics],
        lambda result: [field(result, metric) for metric in metrics],
        "Memory is the highest of any valid sample.",
        *(_RESOURCES[metric][1] for metric in metrics),
    )


def bursts(result: CellResult) -> tuple[int, float] | None:
    """The number of operations in the valid samples' bursts, and their mean time."""
    counts, means = (result.estimates.get(each) for each in ("operations", "mean_time_us"))
    if not (result.is_timed and counts and means and counts.n == means.n == result.valid):
        return None
    count = int(counts.values.sum())
    return (count, float(np.average(means.values, weights=counts.values))) if count else None


def burst_table(origin: str, cells: Sequence[CellResult]) -> TextTable:
    found = {result: burst for result in cells if result.cost and (burst := bursts(result))}

    def fields(result: CellResult) -> list[str]:
        (count, mean), sampled = found[result], result.estimates["time_us"]
        unit = Unit.suiting("time_us", [mean])
        times = (f"{unit.number(each)} {unit.name}" for each in (mean, sampled.median))
        return [f"{count:,}", next(times), f"{sampled.n:,}", next(times)]

    return cell_table(
        f"{origin}: every operation of the timed bursts",
        in_order(found),
        ["Operations", "Mean of them all", "Samples", "Median of the samples"],
        fields,
        "A sample is the last operation of a burst. The mean of them all is the statistic that "
        "liboqs's speed_kem and speed_sig report.",
    )


def check_table(origin: str, cells: Sequence[CellResult]) -> TextTable:
    caption = f"{origin}: the check that each implementation passed"
    table = TextTable(caption, ["Algorithm", "Checked against"], text_columns=2)
    valid = in_order(result for result in cells if result.valid)
    for (profile, label), group in grouped(valid, lambda c: (c.profile, name(c))).items():
        checks = sorted({check for result in group for check in result.labels["checked_against"]})
        table.add(
            f"{profile} profile", label, "; ".join(checks) or "none recorded", flagged=not checks
        )
    return table
