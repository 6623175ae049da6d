"""Which plans meet a product's limits, and in what order."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from qrig.core.budgets import DEFAULT_FAILURE_RATE
from qrig.core.cell import Cell
from qrig.core.configuration import PLAIN
from qrig.core.errors import InputError
from qrig.report.results import CellResult, Results, grouped
from qrig.stats.quantity import Quantity
from qrig.workloads.entropy.choosing.limits import Limits
from qrig.workloads.entropy.choosing.plans import KEEP_OPEN, RESUME, Plan, plans
from qrig.workloads.entropy.report import levels

_MICROJOULES_IN_A_MILLIWATT_HOUR = 3.6e6
_HOURS_A_DAY = 24


@dataclass(frozen=True)
class Option:
    """Its figures are for a day. Each is None where the run did not measure it."""

    plan: Plan
    weakest: levels.Part | None
    heap: int | None
    flash: int | None
    cost: Quantity | None  # instructions or microseconds, as the board has it
    bytes: Quantity | None
    energy: Quantity | None  # microjoules
    battery_days: float | None
    faults: Sequence[str]  # why it is out

    @property
    def failure_rate(self) -> float | None:
        rates = (each.failed / each.taken for each in self.plan.results if each.taken)
        return max(rates, default=None)


@dataclass(frozen=True)
class Ranking:
    """Of one board, network and path, since only those can be set against each other."""

    cells: Sequence[CellResult]
    by: str
    fitting: Sequence[Option]  # the cheapest first
    others: Sequence[Option]
    idle_mw: float | None  # what battery life allows for between refills

    @property
    def board(self) -> str:
        return self.cells[0].cell.board


def _highest(results: Results, plan: Plan, figure: str) -> int | None:
    sizes = [results.size_of(each, figure) for each in plan.results]
    return None if None in sizes else max(size or 0 for size in sizes)


def _sample_faults(result: CellResult) -> Iterator[str]:
    trial = result.cell.trial
    if result.wrong_results:
        yield f"its {trial} had {result.wrong_results}"
    elif result.count_of("out-of-memory"):
        yield f"its {trial} ran out of the board's heap"
    elif not result.valid:
        yield f"its {trial} has no valid sample"
    elif result.failed > DEFAULT_FAILURE_RATE * result.taken:
        yield f"{result.failed:,} of {result.taken:,} attempts at its {trial} failed"


def _faults(plan: Plan, weakest: levels.Part | None, limits: Limits) -> Iterator[str]:
    if plan.cell.kex == PLAIN or not plan.cell.verify:
        yield "it does not verify the server, so its bytes earn no credit"
    elif limits.level and weakest and (weakest.level or 0) < limits.level:
        rating = f"level {weakest.level}" if weakest.level else weakest.rating
        yield f"its {weakest.role} ({weakest.label}) is {rating}"
    if plan.strategy == KEEP_OPEN and limits.refill_every >= limits.idle_timeout:
        yield f"the server closes a session that is silent for {limits.idle_timeout:g} s"
    if plan.strategy == RESUME and len(plan.steps) == 1 and not plan.lacks:
        yield "a ticket runs out before the next refill"
    if plan.lacks:
        yield f"the run has no {plan.lacks}"
    for result in plan.results:
        yield from _sample_faults(result)


def _excess(what: str, needed: int | None, limit: float | None) -> Iterator[str]:
    if limit and needed is None:
        yield f"the {what} that it needs on a microcontroller was not measured"
    elif limit and needed and needed > limit:
        yield f"it needs {needed:,} bytes of {what}"


def _option(results: Results, plan: Plan, limits: Limits, idle_mw: float | None) -> Option:
    manifest = results.manifest
    record = manifest.boards[plan.cell.board]
    # The first step is the handshake that has the certificates.
    weakest = levels.weakest(results, plan.results[0])
    heap, flash = (
        _highest(results, plan, each) if record.is_32_bit else None
        for each in ("heap_needed", "flash_bytes")
    )
    # A product keeps a known key in flash.
    flash = flash and flash + (_highest(results, plan, "stored_bytes") or 0)
    faults = list(_faults(plan, weakest, limits))
    if all(each.valid for each in plan.results):
        faults += [*_excess("heap", heap, limits.heap), *_excess("flash", flash, limits.flash)]
    energy, days = plan.a_day("energy_uj"), None
    if energy and limits.battery:
        drawn = energy.value / _MICROJOULES_IN_A_MILLIWATT_HOUR + (idle_mw or 0) * _HOURS_A_DAY
        days = limits.battery / drawn
    on_the_air = plan.bytes_on_the_air(manifest.server.ip_version if manifest.server else 4)
    return Option(
        plan, weakest, heap, flash, plan.a_day(record.cost), on_the_air, energy, days, faults
    )


def _ranking(
    results: Results, cells: Sequence[CellResult], picked: Container[Cell], limits: Limits
) -> Ranking:
    board = cells[0].cell.board
    metered = [each.quiet_mw for each in results.traces if each.board == board and each.quiet_mw]
    idle_mw = limits.idle_power if limits.idle_power is not None else next(reversed(metered), None)
    options = [
        _option(results, plan, limits, idle_mw)
        for plan in plans(cells, limits)
        if plan.cell in picked
    ]
    fitting = [each for each in options if not each.faults]
    by = limits.by or ("energy" if fitting and all(each.energy for each in fitting) else "cost")
    if any(getattr(each, by) is None for each in fitting):
        raise InputError(
            f"--by: the run did not measure the {by} of every configuration on {board}."
        )
    fitting.sort(key=lambda each: getattr(each, by).value)
    return Ranking(cells, by, fitting, [each for each in options if each.faults], idle_mw)


def rank(
    results: Results, cells: Sequence[CellResult], picked: Container[Cell], limits: Limits
) -> list[Ranking]:
    groups = grouped(cells, lambda cell: (cell.board, cell.network, cell.path)).values()
    return [
        _ranking(results, group, picked, limits)
        for group in groups
        if any(r.cell in picked for r in group)
    ]
