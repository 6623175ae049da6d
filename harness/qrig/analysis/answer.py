"""Which configuration is cheapest, by how much, and how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from qrig.analysis import wording
from qrig.analysis.results import CellResult, Results
from qrig.analysis.statistics import CONFIDENCE, Estimate, Interval, ratio_interval
from qrig.analysis.wording import Unit
from qrig.common.cell import Cell

# The original study's classical baseline.
_BASELINE = ("p256", "ecdsa-p256")


class Entry(NamedTuple):
    cell: Cell
    cost: Estimate
    failed: int

    @property
    def algorithms(self) -> str:
        return wording.algorithms(self.cell)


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


def saving(entry: Entry, other: Entry, confidence: float = CONFIDENCE) -> Saving:
    ratios = ratio_interval(entry.cost, other.cost, confidence)
    return Saving(1 - entry.cost.mean / other.cost.mean, ratios and (1 - ratios[1], 1 - ratios[0]))


def ranking(handshakes: Sequence[CellResult], profile: str, *, verify: bool) -> list[Entry]:
    """Cheapest first. Plain CoAP has no handshake, so it is no contender."""
    # A handshake is over before the path matters, so one path stands for both.
    path = next((result.cell.path for result in handshakes), None)
    entries = [
        Entry(result.cell, result.cost, result.failed)
        for result in handshakes
        if (result.cell.profile, result.cell.verify, result.cell.path) == (profile, verify, path)
        and result.cost
    ]
    return sorted(entries, key=lambda entry: entry.cost.mean)


def baseline(entries: Sequence[Entry]) -> Entry | None:
    return next((e for e in entries if (e.cell.kex, e.cell.sig) == _BASELINE), None)


def _certainty(entries: Sequence[Entry]) -> tuple[bool, str]:
    """Whether the first entry is surely the cheapest, and a sentence that says so."""
    best, *rivals = entries
    if any(entry.cost.interval is None for entry in entries):
        return False, "How sure is unknown: that takes two or more boots of every configuration."
    # Bonferroni over every pair, since any entry could have come out first.
    confidence = 1 - (1 - CONFIDENCE) / (len(entries) * len(rivals) / 2)
    if close := [r.algorithms for r in rivals if saving(best, r, confidence).sign != 1]:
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
    secured = [r for r in handshakes if r.cell.profile == profile and r.cell.sig]
    if not secured:
        return None
    verified, unverified = (ranking(secured, profile, verify=v) for v in (True, False))
    entries = verified or unverified
    if not entries:
        return Finding(profile, "No DTLS handshake has succeeded.", [])
    best = entries[0]
    unit = Unit.suiting(secured[0].cost_metric, [best.cost.mean])
    kind = "verified" if verified else "unverified"
    rank, details = "is the only", []
    if len(entries) > 1:
        is_sure, certainty = _certainty(entries)
        rank = "is the cheapest" if is_sure else "may be the cheapest"
        details = [_margins(entries), certainty]
    headline = f"{best.algorithms} {rank} {kind} handshake, at {unit.amount(best.cost.mean)}."
    if best.failed:
        details.append(
            f"It also failed {wording.counted(best.failed, 'time')}, which is not in that mean."
        )
    if absent := [wording.variant(r.cell) for r in secured if not r.cost]:
        details.append(f"Not ranked, for lack of a valid sample: {'; '.join(absent)}.")
    if verified and unverified:
        details.append(
            f"Without verification, which earns the pool no credit, the lowest mean is "
            f"{unit.amount(unverified[0].cost.mean)}, for {unverified[0].algorithms}."
        )
    return Finding(profile, headline, details)


def _lead_left(handshakes: Sequence[CellResult]) -> str | None:
    """What becomes of the `paper` winner's lead when every algorithm is built for speed."""
    paper, fast = (ranking(handshakes, profile, verify=True) for profile in ("paper", "fast"))
    paper_base, fast_base = baseline(paper), baseline(fast)
    if not paper_base or not fast_base or paper[0] is paper_base:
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
    return (
        f"Against {paper_base.algorithms}, {winner.algorithms} saves {before} under paper and "
        f"{after} under fast, {outcome}."
    )


@dataclass(frozen=True)
class Answer:
    board: str
    findings: list[Finding]
    lead_left: str | None


def answers(results: Results) -> list[Answer]:
    """One for each board that ran DTLS handshakes. Boards are never pooled or compared."""
    found = []
    for name, board in results.manifest.boards.items():
        handshakes = results.of(name, "handshake")
        if findings := [f for profile in board.profiles if (f := _finding(handshakes, profile))]:
            found.append(Answer(name, findings, _lead_left(handshakes)))
    return found
