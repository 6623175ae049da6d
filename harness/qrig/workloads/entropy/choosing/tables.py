"""A ranking, for reading."""

from collections.abc import Callable, Iterator

from qrig.report import wording
from qrig.report.description import describe
from qrig.report.profiles.notes import description
from qrig.report.results import Results, one_boot_remark
from qrig.report.table import TextTable
from qrig.report.wording import MISSING, Unit, listed, whole
from qrig.stats.quantity import Quantity
from qrig.workloads.entropy.choosing.judging import Option, Ranking
from qrig.workloads.entropy.choosing.limits import Limits
from qrig.workloads.entropy.report.description import condition

_SHARED = ("network", "path")
_KILOBYTES = Unit(1e3, "kB")
_METHOD = (
    "A day is worked out from the means of valid samples, with 95% intervals. A session that is "
    "kept open is made once a day, and one that resumes has a full handshake every six hours. "
    "Bytes on the air are both ways, with UDP and IP headers, and without the link layer's. "
    "Joining the network, closing alerts and attempts that failed are in no figure."
)


def _name(option: Option) -> str:
    cell = option.plan.cell
    conditions = (condition(*each) for each in cell.conditions.items() if each[0] not in _SHARED)
    unverified = "unverified" * (cell.verify is False)
    return listed(describe(cell).contender, unverified, *conditions, cell.profile)


def _where(results: Results, ranking: Ranking) -> str:
    cell = ranking.cells[0].cell
    return listed(
        results.origin(cell.board),
        *(condition(key, cell.get(key)) for key in _SHARED if cell.get(key)),
    )


def _daily(
    heading: str, unit: Unit, figure: Callable[[Option], Quantity | None]
) -> tuple[str, Callable[[Option], str]]:
    def text(option: Option) -> str:
        total = figure(option)
        return unit.within(total, may_be_negative=False) if total else MISSING

    return f"{heading}{unit.name} a day", text


def _unit(results: Results, ranking: Ranking, figure: str) -> Unit:
    metric = {"cost": results.manifest.boards[ranking.board].cost, "energy": "energy_uj"}.get(
        figure
    )
    totals = [total.value for each in ranking.fitting if (total := getattr(each, figure))]
    return Unit.suiting(metric, totals) if metric else _KILOBYTES


def _columns(results: Results, ranking: Ranking) -> Iterator[tuple[str, Callable[[Option], str]]]:
    is_timed, fitting = results.manifest.boards[ranking.board].cost == "time_us", ranking.fitting
    yield "Strategy", lambda each: each.plan.strategy
    yield (
        "Level",
        lambda each: (each.weakest and each.weakest.level and each.weakest.rating) or MISSING,
    )
    yield _daily("Time, " * is_timed, _unit(results, ranking, "cost"), lambda each: each.cost)
    yield _daily("On the air, ", _KILOBYTES, lambda each: each.bytes)
    if any(each.energy for each in fitting):
        yield _daily("Energy, ", _unit(results, ranking, "energy"), lambda each: each.energy)
    if any(each.battery_days for each in fitting):
        at_most = ", at most" * (ranking.idle_mw is None)
        yield f"Battery, days{at_most}", lambda each: wording.PLAIN.number(each.battery_days, 3)
    if any(each.heap for each in fitting):
        yield "Heap needed", lambda each: whole(each.heap)
    if any(each.failure_rate for each in fitting):
        yield "Failed", lambda each: wording.percent(each.failure_rate or 0)


def _notes(results: Results, ranking: Ranking, limits: Limits) -> Iterator[str]:
    yield _METHOD
    record = results.manifest.boards[ranking.board]
    if record.cost == "instructions":
        yield "This board counts instructions, which give neither time nor energy."
    if record.simulated:
        yield "This board is simulated, so its times are no hardware's."
    if any(each.heap for each in ranking.fitting):
        yield "Heap needed is the highest that any sample needed, so leave a margin."
    if limits.battery and not any(each.battery_days for each in ranking.fitting):
        yield "There is no battery life, since no power meter measured these. See `qrig energy`."
    elif limits.battery and ranking.idle_mw is None:
        yield "Battery life allows for no draw between refills. Give that with --idle-power."
    elif limits.battery:
        whose = (
            "as given"
            if limits.idle_power is not None
            else "as the meter found with the board awake"
        )
        yield f"Battery life allows for {ranking.idle_mw:.3g} mW between refills, {whose}."
    for profile in dict.fromkeys(each.plan.cell.profile for each in ranking.fitting):
        if said := description(results.manifest, profile):
            yield f"The profile {profile} {said}."
    yield one_boot_remark(result for each in ranking.fitting for result in each.plan.results)


def verdict(results: Results, ranking: Ranking) -> str:
    if not ranking.fitting:
        return f"{_where(results, ranking)}: no configuration meets the limits."
    best, *rest = ranking.fitting
    total = getattr(best, ranking.by)
    amount = _unit(results, ranking, ranking.by).amount(total.value)
    text = (
        f"{_where(results, ranking)}: the cheapest is {_name(best)} ({best.plan.strategy}), "
        f"at {amount} a day."
    )
    if rest:
        ends = (getattr(rest[0], ranking.by) - total).interval()
        if not ends or ends[0] <= 0 or one_boot_remark([*best.plan.results, *rest[0].plan.results]):
            text += " This run cannot tell it from the next."
    return text


def fitting_table(results: Results, ranking: Ranking, limits: Limits) -> TextTable:
    columns = dict(_columns(results, ranking))
    refills = f"{ranking.cells[0].cell.size} bytes every {limits.refill_every:,g} s"
    table = TextTable(
        f"{_where(results, ranking)}: what meets the limits, for {refills}",
        ["Configuration", *columns],
        text_columns=2,
        notes=list(_notes(results, ranking, limits)),
    )
    for option in ranking.fitting:
        table.add("", _name(option), *(field(option) for field in columns.values()))
    return table


def others_table(results: Results, ranking: Ranking) -> TextTable:
    strategies: dict[tuple[str, str], list[str]] = {}
    for option in ranking.others:
        strategies.setdefault((_name(option), "; ".join(option.faults)), []).append(
            option.plan.strategy
        )
    table = TextTable(
        f"{_where(results, ranking)}: what is out",
        ["Configuration", "Strategy", "Why"],
        text_columns=3,
    )
    for (name, why), names in strategies.items():
        table.add("", name, listed(*names), why)
    return table
