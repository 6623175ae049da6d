"""How much of a time was spent waiting for a processor that other programs had."""

from collections.abc import Iterator, Sequence

import numpy as np

from qrig.report import wording
from qrig.report.results import CellResult
from qrig.report.section import Finding
from qrig.stats.errors import Values
from qrig.stats.estimates import Estimate

# Waking an idle processor takes less than this, and another program's time slice takes more.
_SHORTEST_WAIT_US = 300
_SHARE_THAT_MATTERS = 0.05
_SHARE_OF_SAMPLES = 0.1
_LEAST_DISTURBED_PERCENT = 20


def _waits(result: CellResult, found: Estimate) -> Values | None:
    waits = result.estimates.get("cpu_wait_us")
    return waits.values if waits and waits.n == found.n else None


def without_waits(result: CellResult, metric: str) -> Estimate | None:
    """A sample's wait may lie outside its span, so it is taken off only as far as the sample was
    slower than those that waited least."""
    found = result.estimates.get(metric)
    if not (found and metric.endswith("_us")) or (waits := _waits(result, found)) is None:
        return found
    times = found.values
    waits = np.where(waits < _SHORTEST_WAIT_US, 0, waits)
    calmest = waits <= np.percentile(waits, _LEAST_DISTURBED_PERCENT)
    usual = np.median(np.where(waits < times, times - waits, times)[calmest])
    lost = np.minimum(waits, times - usual)
    return Estimate(np.where(lost < _SHORTEST_WAIT_US, times, times - lost), found.clusters)


def is_inflated(result: CellResult, metric: str) -> bool:
    whole, rest = result.estimates.get(metric), without_waits(result, metric)
    return bool(whole and rest and rest.mean < whole.mean * (1 - _SHARE_THAT_MATTERS))


def was_busy(cells: Sequence[CellResult]) -> bool:
    """Then even the samples that did not wait shared their caches and cores."""
    held_up = timed = 0
    for result in cells:
        if result.cost and (waits := _waits(result, result.cost)) is not None:
            # A sample that ends a burst has the wait of the whole burst.
            burst = result.estimates.get("operations")
            spans = result.cost.values * (burst.mean if burst else 1)
            held_up += int(
                (waits > np.maximum(_SHORTEST_WAIT_US, _SHARE_THAT_MATTERS * spans)).sum()
            )
            timed += len(waits)
    return held_up > _SHARE_OF_SAMPLES * timed


def contention_warnings(cells: Sequence[CellResult]) -> Iterator[Finding]:
    inflated = [
        (whole.mean, rest.mean, result)
        for result in cells
        if is_inflated(result, result.cost_metric)
        and (whole := result.cost)
        and (rest := without_waits(result, result.cost_metric))
    ]
    if inflated:
        mean, less, worst = min(inflated, key=lambda each: each[1] / each[0])
        unit = wording.Unit.suiting(worst.cost_metric, [less])
        text = (
            f"the machine was busy. Waiting for a processor lengthened "
            f"{wording.counted(len(inflated), 'cell')}, and most of all {worst.cell.name}: its "
            f"mean is {unit.amount(mean)}, and about {unit.amount(less)} without the waits. The "
            "statistics include them. Measure again on a quiet machine."
        )
        yield Finding("busy-machine", text, worst=worst.cell, mean=mean, without_waits=less)
    elif was_busy(cells):
        text = (
            "the machine was busy. Waiting for a processor added little to any mean, but other "
            "programs also slow down code that is running. Measure again on a quiet machine."
        )
        yield Finding("busy-machine", text)
