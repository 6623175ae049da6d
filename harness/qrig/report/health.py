"""Signs that a board was not well while it was measured: leaks, throttling, disturbances."""

import cmath
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from operator import methodcaller
from typing import Any

from qrig.core.cell import Cell
from qrig.report.contention import contention_warnings
from qrig.report.results import CellResult, Results, readings
from qrig.report.section import Finding
from qrig.report.wording import counted

# An access point wakes sleeping clients every 100 time units of 1,024 µs.
BEACON_US = 102_400
_FEWEST_ARRIVALS = 10
# The length of the mean of the arrivals' phases: 1 if they all share one, near 0 if they spread.
_ON_TICKS = 0.85
_STEADY = 0.75  # Kendall's tau
_BY_CHANCE = 1e-4
_HEAPS = {"heap_after": ("the client's heap", 1), "system_heap_free": ("the system's heap", -1)}
_DISTURBANCES = {
    "allocation-error": "Wi-Fi or network buffers ran out",
    "wifi-rejoin": "Wi-Fi dropped and was joined again",
}
_MOST_NAMED = 3
# Not powersave, which scales the clock under Intel's and AMD's own drivers.
_STEADY_GOVERNORS = {"performance", "userspace"}


def _chance_of_rise(used: Sequence[int]) -> float | None:
    """If it rises steadily, how often noise would do the same. One step up is not steady."""
    if len(set(used)) < 3:
        return None
    # Late, because it takes a second to load and a healthy heap never gets this far.
    from scipy.stats import kendalltau

    trend = kendalltau(range(len(used)), used, alternative="greater")
    return float(trend.pvalue) if trend.statistic > _STEADY else None


def leak(blocks: Sequence[Sequence[int]]) -> float | None:
    """Bytes lost in an iteration, given the bytes in use after each iteration of each block."""
    rising = [(used, chance) for used in blocks if (chance := _chance_of_rise(used)) is not None]
    if 2 * len(rising) < len(blocks) or math.prod(chance for _, chance in rising) > _BY_CHANCE:
        return None
    return sum(used[-1] - used[0] for used, _ in rising) / sum(len(used) - 1 for used, _ in rising)


def _leaks(cells: Sequence[CellResult]) -> Iterator[Finding]:
    for column, (heap, sign) in _HEAPS.items():
        rates = {
            result.cell.name: rate
            for result in cells
            if (rate := leak([[sign * n for n in block] for block in result.series(column)]))
        }
        if rates:
            worst = max(rates, key=rates.__getitem__)
            others = f", and in {counted(len(rates) - 1, 'other cell')}" if len(rates) > 1 else ""
            text = f"{heap} leaks: about {rates[worst]:,.0f} bytes an iteration in {worst}{others}."
            yield Finding("leak", text, column=column, rates=rates)


def arrives_on_ticks(arrivals_us: Sequence[int]) -> bool:
    # Replies that all came within a beacon or two share a phase without any power saving.
    if len({at // BEACON_US for at in arrivals_us}) < _FEWEST_ARRIVALS:
        return False
    phases = [cmath.exp(2j * math.pi * at / BEACON_US) for at in arrivals_us]
    return abs(sum(phases)) / len(phases) > _ON_TICKS


def _power_saving(cells: Sequence[CellResult]) -> Iterator[Finding]:
    by_boot: dict[int, list[int]] = defaultdict(list)
    for result in cells:
        for (boot, _), block in result.blocks.items():
            by_boot[boot] += block.get("arrived_at_us", [])
    judged = [arrivals for arrivals in by_boot.values() if len(arrivals) >= _FEWEST_ARRIVALS]
    was_on = any(readings(cells, "power_save"))
    if 2 * sum(map(arrives_on_ticks, judged)) > len(judged):
        state = "was on" if was_on else "was reported off"
        text = (
            f"replies arrived only on {BEACON_US / 1000} ms ticks, the pattern of Wi-Fi power "
            f"save, which {state}. Its times are mostly waits for the next beacon."
        )
        yield Finding("beacon-ticks", text, power_save=was_on)
    elif was_on:
        text = "Wi-Fi power save was on, which can add a wait for the next beacon to every reply."
        yield Finding("power-save", text)


def _blocks_with(
    cells: Sequence[CellResult], column: str, test: Callable[[Any], bool]
) -> list[tuple[Cell, int]]:
    return [
        (result.cell, index)
        for result in cells
        for (_, index), block in result.blocks.items()
        if any(map(test, block.get(column, [])))
    ]


def _first_few(blocks: Sequence[tuple[Cell, int]]) -> str:
    more = f", and {len(blocks) - _MOST_NAMED} more" if len(blocks) > _MOST_NAMED else ""
    return ", ".join(f"block {at} of {cell.name}" for cell, at in blocks[:_MOST_NAMED]) + more


def _disturbed_blocks(cells: Sequence[CellResult]) -> Iterator[Finding]:
    for word, what in _DISTURBANCES.items():
        if blocks := _blocks_with(cells, "disturbance", methodcaller("__contains__", word)):
            text = (
                f"{what} during {_first_few(blocks)}. The export marks them in its column "
                "block_disturbance, and the statistics include them."
            )
            yield Finding("disturbance", text, disturbance=word, blocks=blocks)


def _processor(cells: Sequence[CellResult]) -> Iterator[Finding]:
    if blocks := _blocks_with(cells, "throttled", bool):
        hottest = max(readings(cells, "temperature_c"), default=None)
        text = (
            f"its processor was throttled, or short of power, in or around {_first_few(blocks)}. "
            + ("" if hottest is None else f"It reached {hottest:.1f} °C. ")
            + "The statistics include those times. Improve its cooling or its power supply, and "
            "measure again."
        )
        yield Finding("throttled", text, hottest=hottest, blocks=blocks)
    governors = {word for each in readings(cells, "governor") for word in each.split()}
    if scaling := sorted(governors - _STEADY_GOVERNORS):
        text = (
            f"its processor's governor was {' and '.join(scaling)}, which can lower the clock "
            "between operations and so lengthen and spread times. Set it to performance."
        )
        yield Finding("governor", text, governors=scaling)


def health_warnings(results: Results) -> list[Finding]:
    return [
        Finding(warning.kind, f"Board {board}: {warning}", board=board, **warning.data)
        for board in results.manifest.boards
        for find in (_leaks, _power_saving, _disturbed_blocks, _processor, contention_warnings)
        for warning in find(results.of(board))
    ]
