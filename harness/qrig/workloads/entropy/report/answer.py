"""Which configuration is cheapest, by how much, and how sure that is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from qrig.core.cell import Cell
from qrig.report import wording
from qrig.report.pairs import Entry, Ranking, rankings
from qrig.report.results import CellResult, Results, plainest
from qrig.report.wording import Unit
from qrig.stats.quantity import CONFIDENCE, Interval
from qrig.workloads.entropy.report.effects import BASELINE


class Saving(NamedTuple):
    """The share of another configuration's cost that this one saves."""

    fraction: float
    interval: Interval | None

    def __str__(self) -> str:
        return wording.percent_within(self.fraction, self.interval)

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


def _where(cell: Cell, others: Sequence[CellResult]) -> str:
    """Names even a default, if any of the others departs from it."""
    varied = {
        dimension: getattr(cell, dimension)
        for dimension in (
            *(each.name for each in cell.kind.dimensions if each.is_condition),
            "size",
        )
        if dimension in cell.conditions
        or any(getattr(r.cell, dimension) != getattr(cell, dimension) for r in others)
    }
    named = [wording.condition(*each) for each in varied.items()]
    return f" ({', '.join(named)})" if named else ""


def _lower_elsewhere(best: Entry, rivals: Sequence[CellResult], unit: Unit) -> Iterator[str]:
    means = {r.cell: r.cost.mean for r in rivals if r.cost and r.cell.verify is best.cell.verify}
    cell = min(means, key=means.__getitem__)
    if means[cell] < best.cost.mean:
        yield (
            f"Outside that ranking the lowest mean is {unit.amount(means[cell])}, for "
            f"{wording.configuration(cell)}{_where(cell, rivals)}."
        )


def _secured(handshakes: Sequence[CellResult], profile: str) -> list[CellResult]:
    """In one setting, which the answer names."""
    secured = _in_any_setting(handshakes, profile)
    setting = plainest(secured).cell.setting if secured else None
    return [result for result in secured if result.cell.setting == setting]


def ranking(handshakes: Sequence[CellResult], profile: str, *, verify: bool | None) -> Ranking:
    found = rankings([r for r in _secured(handshakes, profile) if r.cell.verify is verify])
    return found[0] if found else Ranking([], {})


def baseline(entries: Sequence[Entry]) -> Entry | None:
    return next((e for e in entries if BASELINE.items() <= e.cell.columns().items()), None)


def _certainty(ranked: Ranking) -> tuple[bool, str]:
    """Whether the first entry is surely the cheapest, and a sentence that says so."""
    _, *rivals = ranked.entries
    if any(entry.cost.boots < 2 for entry in ranked.entries):
        return False, "How sure is unknown: that takes two or more boots of every configuration."
    if close := [
        r.algorithms for at, r in enumerate(rivals, 1) if not ranked.judgements[0, at].sign
    ]:
        return False, (
            f"Allowing for the number of comparisons, this run cannot tell it from: "
            f"{'; '.join(close)}. More boots or a quieter machine would help."
        )
    others = "the other" if len(rivals) == 1 else f"all {len(rivals)} others"
    return True, f"It is cheaper than {others} with {CONFIDENCE:.0%} confidence."


def _margins(entries: Sequence[Entry]) -> str:
    best, runner_up, classical = entries[0], entries[1], baseline(entries)
    sentence = f"That is {saving(best, runner_up)} less than the next, {runner_up.algorithms}"
    if classical and classical not in (best, runner_up):
        sentence += f", and {saving(best, classical)} less than {classical.algorithms}"
    return sentence + "."


@dataclass(frozen=True)
class Finding:
    profile: str
    headline: str
    details: list[str]


def _finding(handshakes: Sequence[CellResult], profile: str) -> Finding | None:
    secured = _secured(handshakes, profile)
    if not secured:
        return None
    verified, unverified, unstated = (
        ranking(secured, profile, verify=v) for v in (True, False, None)
    )
    ranked = next((each for each in (verified, unverified, unstated) if each.entries), None)
    rivals = _in_any_setting(handshakes, profile)
    where = _where(secured[0].cell, rivals)
    if ranked is None:
        return Finding(profile, f"No DTLS handshake has succeeded{where}.", [])
    best, metric = ranked.entries[0], secured[0].cost_metric
    unit = Unit.suiting(metric, [best.cost.mean])
    kind = f"{wording.verification(best.cell)} handshake{wording.span(metric)}{where}".lstrip()
    rank, details = "is the only", []
    if len(ranked.entries) > 1:
        is_sure, certainty = _certainty(ranked)
        rank = "is the cheapest" if is_sure else "may be the cheapest"
        details = [_margins(ranked.entries), certainty]
    headline = f"{best.algorithms} {rank} {kind}, at {unit.amount(best.cost.mean)}."
    details += _lower_elsewhere(best, rivals, unit)
    if failed := best.result.failed:
        details.append(
            f"It also failed {wording.counted(failed, 'time')}, which is not in that mean."
        )
    if absent := [wording.variant(r.cell) for r in secured if not r.cost]:
        details.append(f"Not ranked, for lack of a valid sample: {'; '.join(absent)}.")
    if verified.entries and unverified.entries:
        lowest = unverified.entries[0]
        details.append(
            f"Without verification, which earns the pool no credit, the lowest mean is "
            f"{unit.amount(lowest.cost.mean)}, for {lowest.algorithms}."
        )
    return Finding(profile, headline, details)


def _lead_left(handshakes: Sequence[CellResult]) -> str | None:
    """What becomes of the `paper` winner's lead when every algorithm is built for speed."""
    paper, fast = (
        ranking(handshakes, profile, verify=True).entries for profile in ("paper", "fast")
    )
    paper_base, fast_base = baseline(paper), baseline(fast)
    if not paper_base or not fast_base or paper[0] is paper_base:
        return None
    if paper_base.cell.conditions != fast_base.cell.conditions:
        return None
    winner = next((entry for entry in fast if entry.algorithms == paper[0].algorithms), None)
    if winner is None:
        return None
    before, after = saving(paper[0], paper_base), saving(winner, fast_base)
    if not before.sign or not after.sign:
        outcome = "so this run cannot say how much of a lead is left"
    elif after.sign < 0:
        outcome = "so none of that lead is left"
    elif after.fraction > before.fraction:
        outcome = "so all of that lead is left"
    else:
        outcome = f"so about {after.fraction / before.fraction:.0%} of that lead is left"
    where = _where(winner.cell, _in_any_setting(handshakes, "fast"))
    return (
        f"Against {paper_base.algorithms}{where}, {winner.algorithms} saves {before} under paper "
        f"and {after} under fast, {outcome}."
    )


@dataclass(frozen=True)
class Answer:
    board: str
    findings: list[Finding]
    lead_left: str | None


def answers(results: Results) -> list[Answer]:
    """One for each board that ran DTLS handshakes. Boards are never pooled or compared."""
    found = []
    for name in results.manifest.boards:
        handshakes, profiles = results.of(name, "handshake"), results.profiles(name)
        if findings := [f for profile in profiles if (f := _finding(handshakes, profile))]:
            found.append(Answer(name, findings, _lead_left(handshakes)))
    return found
