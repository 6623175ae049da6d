"""Which configuration is cheapest, by how much, and how sure that is."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qrig.core.cell import Cell
from qrig.report import algorithms, pairs, wording
from qrig.report.description import describe
from qrig.report.pairs import Entry, Ranking
from qrig.report.published import is_chosen
from qrig.report.results import CellResult, Results
from qrig.report.section import Exhibit, Finding, Headline
from qrig.report.table import TextTable
from qrig.report.wording import MISSING, Unit
from qrig.stats.quantity import CONFIDENCE, Interval
from qrig.workloads.entropy.report.description import VERIFICATION, condition
from qrig.workloads.entropy.report.effects import BASELINE

_OF_CERTIFICATES = ("intermediates", "ca_sig", "client_sig")


class Saving(NamedTuple):
    """The share of another configuration's cost that this one saves."""

    fraction: float
    interval: Interval | None

    def __str__(self) -> str:
        if self.interval and not self.sign:
            return "no sure difference"
        if self.fraction >= 0:
            return f"{wording.percent_within(self.fraction, self.interval)} less"
        ends = self.interval and (-self.interval[1], -self.interval[0])
        return f"{wording.percent_within(-self.fraction, ends)} more"

    @property
    def costs(self) -> str:
        return f"{'costs' if self.sign or not self.interval else 'shows'} {self}"

    def than(self, other: str) -> str:
        return f"{self if self.sign or not self.interval else 'not surely less'} than {other}"

    @property
    def sign(self) -> int:
        """Zero unless the interval shows a saving or a loss."""
        if self.interval is None or self.interval[0] <= 0 <= self.interval[1]:
            return 0
        return 1 if self.fraction > 0 else -1


def saving(entry: Entry, other: Entry) -> Saving:
    if (ratio := entry.cost.over(other.cost)) is None:
        return Saving(float(other.cost.mean > 0), None)
    ends = ratio.interval()
    return Saving(1 - ratio.value, ends and (1 - ends[1], 1 - ends[0]))


def _in_any_setting(handshakes: Sequence[CellResult], profile: str) -> list[CellResult]:
    return [r for r in handshakes if r.cell.profile == profile and r.cell.sig]


def _is_worth_naming(cell: Cell, dimension: str, others: Sequence[CellResult]) -> bool:
    if dimension in _OF_CERTIFICATES:
        return bool(cell.sig) and any(dimension in result.cell.conditions for result in others)
    return any(result.cell.get(dimension) != cell.get(dimension) for result in others)


def _where(cell: Cell, others: Sequence[CellResult]) -> str:
    """Names even a default, if any of the others departs from it."""
    named = [
        "a CA of its own algorithm"
        if dimension == "ca_sig" and cell.ca_sig == cell.sig
        else condition(dimension, cell.get(dimension))
        for dimension in describe(cell).condition_dimensions
        if dimension in cell.conditions or _is_worth_naming(cell, dimension, others)
    ]
    return f" ({', '.join(named)})" if named else ""


def in_plainest_setting(handshakes: Sequence[CellResult], profile: str) -> list[CellResult]:
    """The first setting of those that depart least from the usual session, cipher and chain."""
    secured = _in_any_setting(handshakes, profile)
    first = min((r.cell for r in secured), key=lambda cell: len(cell.departures), default=None)
    return [result for result in secured if first and result.cell.setting == first.setting]


def _ranking(handshakes: Sequence[CellResult], profile: str, *, verify: bool | None) -> Ranking:
    secured = in_plainest_setting(handshakes, profile)
    return pairs.ranking([result for result in secured if result.cell.verify is verify])


def _baseline(entries: Sequence[Entry]) -> Entry | None:
    return next((entry for entry in entries if is_chosen(entry.cell, BASELINE)), None)


def _certainty(ranked: Ranking) -> Finding:
    """Whether the first entry is surely the cheapest."""
    _, *rivals = ranked.entries
    if any(entry.cost.boots < 2 for entry in ranked.entries):
        text = "How sure is unknown: that takes two or more boots of every configuration."
        return Finding("too-few-boots", text)
    if close := [r for at, r in enumerate(rivals, 1) if not ranked.judgements[0, at].sign]:
        text = (
            f"Allowing for the number of comparisons, this run cannot tell it from: "
            f"{'; '.join(each.name for each in close)}. More boots or a quieter machine would help."
        )
        return Finding("too-close", text, cells=[each.cell for each in close])
    others = "the other" if len(rivals) == 1 else f"all {len(rivals)} others"
    text = f"It is cheaper than {others} with {CONFIDENCE:.0%} confidence."
    return Finding("surely-cheapest", text, rivals=len(rivals))


def _margins(entries: Sequence[Entry]) -> Finding:
    best, runner_up, classical = entries[0], entries[1], _baseline(entries)
    savings = {each.cell: saving(best, each) for each in (runner_up, classical or runner_up)}
    text = f"That is {savings[runner_up.cell].than(f'the next, {runner_up.name}')}"
    if classical and classical is not best and classical is not runner_up:
        text += f", and {savings[classical.cell].than(classical.name)}"
    return Finding("margins", f"{text}.", savings=savings)


def _of_profile(handshakes: Sequence[CellResult], profile: str) -> Iterator[Finding]:
    if not (secured := in_plainest_setting(handshakes, profile)):
        return
    verified, unverified, unstated = (
        _ranking(secured, profile, verify=each) for each in (True, False, None)
    )
    everywhere = [
        r for r in handshakes if r.cell.profile == profile and (r.cell.sig or r.cell.session)
    ]
    where = _where(secured[0].cell, everywhere)
    if not (ranked := next((r for r in (verified, unverified, unstated) if r.entries), None)):
        yield Headline("no-handshake", f"No DTLS handshake has succeeded{where}.", profile=profile)
        return
    best, rank, details = ranked.entries[0], "is the only", []
    unit = Unit.suiting(best.result.cost_metric, [best.cost.mean])
    if len(ranked.entries) > 1:
        details = [_margins(ranked.entries), _certainty(ranked)]
        rank = "is the cheapest" if details[1].kind == "surely-cheapest" else "may be the cheapest"
    what = f"{VERIFICATION[best.cell.verify]} {best.result.span}{where}".lstrip()
    text = f"{best.name} {rank} {what}, at {unit.amount(best.cost.mean)}."
    yield Headline("cheapest", text, profile=profile, cell=best.cell, mean=best.cost.mean)
    yield from details
    lowest, *_ = pairs.cheapest_entries(
        [r for r in everywhere if r.cell.verify is best.cell.verify]
    )
    if lowest.cost.mean < best.cost.mean:
        text = (
            f"Outside that ranking the lowest mean is {unit.amount(lowest.cost.mean)}, for "
            f"{describe(lowest.cell).configuration}{_where(lowest.cell, everywhere)}."
        )
        yield Finding("lower-elsewhere", text, cell=lowest.cell, mean=lowest.cost.mean)
    if failed := best.result.failed:
        text = f"It also failed {wording.counted(failed, 'time')}, which is not in that mean."
        yield Finding("also-failed", text, count=failed)
    if absent := [result.cell for result in secured if not result.cost]:
        names = "; ".join(describe(cell).variant for cell in absent)
        yield Finding(
            "not-ranked", f"Not ranked, for lack of a valid sample: {names}.", cells=absent
        )
    if verified.entries and unverified.entries:
        lowest = unverified.entries[0]
        text = (
            f"Without verification, which earns the pool no credit, the lowest mean is "
            f"{unit.amount(lowest.cost.mean)}, for {lowest.name}."
        )
        yield Finding("unverified", text, cell=lowest.cell, mean=lowest.cost.mean)


def _lead_left(handshakes: Sequence[CellResult]) -> Iterator[Finding]:
    """What becomes of the `paper` winner's lead when every algorithm is built for speed."""
    small, fast = (_ranking(handshakes, each, verify=True).entries for each in ("paper", "fast"))
    small_base, fast_base = _baseline(small), _baseline(fast)
    if not small_base or not fast_base or small[0] is small_base:
        return
    winner = next((entry for entry in fast if entry.name == small[0].name), None)
    if winner is None or small_base.cell.conditions != fast_base.cell.conditions:
        return
    before, after = saving(small[0], small_base), saving(winner, fast_base)
    share, outcome = None, "this run cannot say how much of a lead is left"
    if before.sign and after.sign:
        share = max(0, after.fraction / before.fraction)
        how_much = "none" if share == 0 else "all" if share > 1 else f"about {share:.0%}"
        outcome = f"{how_much} of that lead is left"
    where = _where(winner.cell, _in_any_setting(handshakes, "fast"))
    text = (
        f"Against {small_base.name}{where}, {winner.name} {before.costs} under paper and "
        f"{after.costs} under fast, so {outcome}."
    )
    yield Headline("lead-left", text, before=before, after=after, share=share)


def findings(handshakes: Sequence[CellResult]) -> list[Finding]:
    """Of one board. Boards are never pooled or compared."""
    profiles = dict.fromkeys(result.cell.profile for result in handshakes)
    found = [finding for profile in profiles for finding in _of_profile(handshakes, profile)]
    return [*found, *_lead_left(handshakes)]


def savings_exhibit(results: Results, handshakes: Sequence[CellResult]) -> Exhibit:
    """Each verified configuration's saving over the classical baseline, profile by profile."""
    board, savings = handshakes[0].cell.board, dict[str, dict[str, Saving]]()
    for profile in results.profiles(board):
        entries = _ranking(handshakes, profile, verify=True).entries
        if base := _baseline(entries):
            column = f"Under {wording.listed(profile, *describe(base.cell).conditions)}"
            savings[column] = {
                each.name: saving(each, base) for each in entries if each is not base
            }
    caption = (
        f"cost against {algorithms.label(*BASELINE.values())} in the same profile, all verified"
    )
    table = TextTable(f"{results.origin(board)}: {caption}", ["Configuration", *savings])
    for name in dict.fromkeys(name for column in savings.values() for name in column):
        table.add("", name, *(str(column.get(name, MISSING)) for column in savings.values()))
    return Exhibit("savings", board, "", table)
