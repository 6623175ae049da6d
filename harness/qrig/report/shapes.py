"""Warnings about samples that one mean describes badly."""

from collections.abc import Iterator, Sequence

from qrig.report.results import CellResult
from qrig.report.wording import Unit, counted
from qrig.stats import patterns
from qrig.stats.estimates import Estimate

_ADVICE = {
    "Drift": (
        "The mean depends on when it was taken. Look for heat, other load or a change in the "
        "network, and measure again."
    ),
    "Warm-up": (
        "They are in the statistics, and raise the mean. The median is nearer the steady cost."
    ),
    "Two modes": (
        "The mean describes neither. Retransmissions, a slow boot and changes of clock speed are "
        "the usual causes."
    ),
}
_ADVICE_FOR_PRIMITIVES = _ADVICE | {
    "Two modes": (
        "That is natural where an algorithm tries again until a candidate passes, as ML-DSA's "
        "signing does. Otherwise look for other load and changes of clock speed."
    ),
}
_ADVICE_FOR_TCP = _ADVICE | {
    "Two modes": (
        "The mean describes neither. Other load, a slow key manager and, without TCP_NODELAY, "
        "delayed acknowledgements are the usual causes."
    ),
}
_ADVICE_FOR_THE_TOKEN = _ADVICE | {
    "Two modes": (
        "That is natural for ML-DSA's signing and Falcon's key generation, which try again until a "
        "candidate passes. Otherwise look for slow writes to storage and other load."
    ),
}


def _shapes(found: Estimate, metric: str) -> Iterator[tuple[str, float, str]]:
    """Each one's kind, its size and a description."""
    if drift := patterns.drift(found):
        way = "rises" if drift.change > 0 else "falls"
        when = "during each boot" if drift.in_each_boot else "from the first sample to the last"
        yield "Drift", abs(drift.change), f"the cost {way} by about {abs(drift.change):.0%} {when}"
    if warm_up := patterns.warm_up(found):
        first = "sample costs" if warm_up.length == 1 else f"{warm_up.length} samples cost"
        words = f"a block's first {first} about {warm_up.excess:.0%} more than the rest"
        yield "Warm-up", warm_up.excess, words
    if modes := patterns.two_modes(found):
        unit = Unit.suiting(metric, [modes.low])
        words = (
            f"{modes.share_high:.0%} of the samples are near {unit.amount(modes.high)}, and the "
            f"rest near {unit.amount(modes.low)}"
        )
        yield "Two modes", modes.high / modes.low, words


def shapes_of(result: CellResult) -> list[str]:
    found = _shapes(result.cost, result.cost_metric) if result.cost else ()
    return [kind.lower() for kind, _, _ in found]


def shape_warnings(cells: Sequence[CellResult]) -> Iterator[str]:
    """One for each kind, which names the worst cell."""
    by_kind: dict[tuple[str, str], list[tuple[float, str, str]]] = {}
    # A leakage cell mixes two kinds of input on purpose.
    for result in (each for each in cells if each.cell.trial != "leakage"):
        advice = _ADVICE_FOR_PRIMITIVES if result.cell.algorithm else _ADVICE
        advice = _ADVICE_FOR_TCP if result.cell.tls else advice
        advice = _ADVICE_FOR_THE_TOKEN if result.cell.trial == "token" else advice
        for kind, size, words in _shapes(result.cost, result.cost_metric) if result.cost else ():
            by_kind.setdefault((kind, advice[kind]), []).append((size, result.cell.name, words))
    for (kind, remedy), found in by_kind.items():
        _, name, words = max(found)
        others = f" and {counted(len(found) - 1, 'other cell')}" if len(found) > 1 else ""
        there = "In the first, " + words if others else words[0].upper() + words[1:]
        yield f"{kind} in {name}{others}. {there}. {remedy}"
