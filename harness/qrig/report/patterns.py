"""Warnings about samples that one mean describes badly."""

from collections.abc import Sequence
from typing import NamedTuple

from qrig.report.description import describe
from qrig.report.results import CellResult
from qrig.report.section import Finding
from qrig.report.wording import Unit, capitalized, counted

_DRIFT = (
    "The mean depends on when it was taken. Look for heat, other load or a change in the network, "
    "and measure again."
)
_WARM_UP = "They are in the statistics, and raise the mean. The median is nearer the steady cost."


class Pattern(NamedTuple):
    kind: str
    advice: str
    size: float
    words: str


def patterns_in(result: CellResult) -> list[Pattern]:
    found, said = list[Pattern](), describe(result.cell)
    drift, warm_up, modes = result.patterns if said.has_one_cost else (None, None, None)
    if drift:
        way = "rises" if drift.change > 0 else "falls"
        when = "during each boot" if drift.in_each_boot else "from the first sample to the last"
        words = f"the cost {way} by about {abs(drift.change):.0%} {when}"
        found.append(Pattern("Drift", _DRIFT, abs(drift.change), words))
    if warm_up:
        first = "sample costs" if warm_up.length == 1 else f"{warm_up.length} samples cost"
        words = f"a block's first {first} about {warm_up.excess:.0%} more than the rest"
        found.append(Pattern("Warm-up", _WARM_UP, warm_up.excess, words))
    if modes:
        unit = Unit.suiting(result.cost_metric, [modes.low])
        words = (
            f"{modes.share_high:.0%} of the samples are near {unit.amount(modes.high)}, and the "
            f"rest near {unit.amount(modes.low)}"
        )
        found.append(Pattern("Two modes", said.two_modes_advice, modes.high / modes.low, words))
    return found


def pattern_warnings(cells: Sequence[CellResult]) -> list[Finding]:
    """One for each kind, which names the worst cell."""
    by_kind: dict[tuple[str, str], list[tuple[float, str, str]]] = {}
    for result in cells:
        for kind, advice, size, words in patterns_in(result):
            by_kind.setdefault((kind, advice), []).append((size, result.cell.name, words))
    warnings = []
    for (kind, advice), found in by_kind.items():
        _, name, words = max(found)
        others = f" and {counted(len(found) - 1, 'other cell')}" if len(found) > 1 else ""
        there = "In the first, " + words if others else capitalized(words)
        text = f"{kind} in {name}{others}. {there}. {advice}"
        warnings.append(Finding(kind.lower().replace(" ", "-"), text, worst=name, count=len(found)))
    return warnings
