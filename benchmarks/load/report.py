"""The benchmark's figures, as Markdown tables."""

from collections.abc import Iterable, Sequence

from benchmarks.load import handshakes, memory
from benchmarks.load.generator import Algorithms
from qrig.stats.estimates import Estimate
from qrig.stats.quantity import Interval

OURS, DEFAULT, EQUAL = "Ours", "Example, default options", "Example, equal options"
TARGET_RATIO = 1.5


def _table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [" | ".join(map(str, row)) for row in (heads, *rows)]
    return "\n".join(
        [f"| {lines[0]} |", "|---" * len(heads) + "|", *(f"| {x} |" for x in lines[1:])]
    )


def _ratio_interval(top: Estimate, bottom: Estimate) -> Interval | None:
    return ratio.interval() if (ratio := top.over(bottom)) else None


def _with_interval(value: float, interval: Interval | None, style: str) -> str:
    assert interval, "an interval takes two repeats"
    return f"{value:{style}} ({interval[0]:{style}} to {interval[1]:{style}})"


def waves_table(waves: Sequence[memory.Wave]) -> str:
    heads = ["Wave", "Open at once", "Requests", "Errors", "Resent", "First KiB", "Highest KiB"]
    rows = [
        [
            *(number, f"{wave.tally.sessions:,}", f"{wave.tally.requests:,}"),
            *(sum(wave.tally.errors.values()), wave.tally.retransmissions),
            *([f"{kib[0]:,}", f"{max(kib):,}"] if (kib := wave.held_kib) else ["", ""]),
        ]
        for number, wave in enumerate(waves, 1)
    ]
    return _table(heads, rows)


def rates_table(samples: Sequence[handshakes.Sample], choices: Sequence[Algorithms]) -> str:
    rows = []
    for algorithms in choices:
        rates = [handshakes.rate(samples, server, algorithms) for server in (OURS, DEFAULT, EQUAL)]
        ours, *others = rates
        ratios = [(ours.mean / other.mean, _ratio_interval(ours, other)) for other in others]
        rows.append(
            [
                algorithms,
                *(_with_interval(rate.mean, rate.interval, ",.0f") for rate in rates),
                *(_with_interval(*ratio, ".2f") for ratio in ratios),
            ]
        )
    return _table(["Algorithms", OURS, DEFAULT, EQUAL, "Ours / default", "Ours / equal"], rows)


def missed_ratios(samples: Sequence[handshakes.Sample], choices: Sequence[Algorithms]) -> list[str]:
    """The whole interval must reach the target, so that noise cannot meet it for us."""
    missed = []
    for algorithms in choices:
        ours, default = (handshakes.rate(samples, server, algorithms) for server in (OURS, DEFAULT))
        interval = _ratio_interval(ours, default)
        if interval is None or interval[0] < TARGET_RATIO:
            missed.append(f"{algorithms} is not shown to be {TARGET_RATIO} times the default build")
    return missed
