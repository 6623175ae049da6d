"""Each post-quantum handshake against the classical one, network by network."""

import enum
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from qrig.core.cell import Cell
from qrig.core.networks import Network
from qrig.report import wording
from qrig.report.results import CellResult, Results, grouped
from qrig.stats.quantity import Ratio
from qrig.stats.verdicts import judge
from qrig.workloads.entropy.report.effects import BASELINE

# Rare losses weigh on a mean, and an interval knows nothing of those that it never met.
FEWEST_LOSSES = 5


class Outcome(enum.StrEnum):
    FASTER = "faster"
    SLOWER = "slower"
    UNDECIDED = "cannot tell"
    FEW_LOSSES = "too few losses"
    FAILURES = "masked by failures"


@dataclass(frozen=True)
class Bout:
    quantum: CellResult
    classical: CellResult
    ratio: Ratio | None  # of the post-quantum mean to the classical
    outcome: Outcome  # for the post-quantum side

    @property
    def is_decided(self) -> bool:
        return self.outcome in (Outcome.FASTER, Outcome.SLOWER)


@dataclass(frozen=True)
class Contest:
    quantum: Cell  # both without a network
    classical: Cell
    bouts: dict[str, Bout]  # by network

    @property
    def setting(self) -> str:
        words = [wording.setting(self.quantum), wording.verification(self.quantum)]
        return ", ".join(filter(None, words))

    @property
    def name(self) -> str:
        sides = map(wording.algorithms, (self.quantum, self.classical))
        return f"{' against '.join(sides)} ({self.setting})"


def _pairings(results: Results, board: str) -> Iterator[tuple[CellResult, CellResult]]:
    """Post-quantum and classical, alike in all else."""
    networks = results.manifest.networks
    cells = [r for r in results.of(board, "handshake") if r.cell.network in networks and r.taken]
    for group in grouped(cells, lambda cell: cell.but(kex=None, sig=None, network=None)).values():
        classical = [r.cell for r in group if wording.post_quantum_parts(r.cell) == 0]
        if not classical:
            continue
        # The same rival on every network, or the curve would not be one.
        rival = min(classical, key=lambda cell: not BASELINE.items() <= cell.columns().items())
        by_cell = {result.cell: result for result in group}
        for result in group:
            other = by_cell.get(rival.but(network=result.cell.network))
            if other and wording.post_quantum_parts(result.cell):
                yield result, other


def _outcome(sign: int, quantum: CellResult, classical: CellResult, network: Network) -> Outcome:
    if not (quantum.cost and classical.cost):
        return Outcome.FAILURES
    if not sign or min(quantum.cost.boots, classical.cost.boots) < 2:
        return Outcome.UNDECIDED
    # Both of these make a mean too low, so they can only cast doubt on the winner.
    winner, loser = (classical, quantum) if sign > 0 else (quantum, classical)
    if winner.failed / winner.taken > loser.failed / loser.taken:
        return Outcome.FAILURES
    lost = winner.estimates.get("relay_lost")
    if network.loss_percent and (lost is None or (lost.values > 0).sum() < FEWEST_LOSSES):
        return Outcome.FEW_LOSSES
    return Outcome.SLOWER if sign > 0 else Outcome.FASTER


def contests(results: Results, board: str) -> list[Contest]:
    networks: Mapping[str, Network] = results.manifest.networks
    pairs = list(_pairings(results, board))
    ratios = [
        ours.cost.over(other.cost) if ours.cost and other.cost else None for ours, other in pairs
    ]
    found: dict[Cell, Contest] = {}
    for (quantum, classical), judgement in zip(pairs, judge(ratios), strict=True):
        name = quantum.cell.network or ""
        ours, other = (side.cell.but(network=None) for side in (quantum, classical))
        outcome = _outcome(judgement.sign, quantum, classical, networks[name])
        contest = found.setdefault(ours, Contest(ours, other, {}))
        contest.bouts[name] = Bout(quantum, classical, judgement.ratio, outcome)
    return list(found.values())
