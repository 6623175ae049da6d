"""Each post-quantum handshake against the classical one, network by network."""

import enum
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from qrig.core.cell import Cell
from qrig.core.networks import Network
from qrig.report.description import describe
from qrig.report.published import is_chosen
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
class NetworkResult:
    quantum: CellResult
    classical: CellResult
    ratio: Ratio | None  # of the post-quantum mean to the classical
    outcome: Outcome  # for the post-quantum side

    @property
    def sides(self) -> tuple[CellResult, CellResult]:
        return self.quantum, self.classical

    @property
    def is_decided(self) -> bool:
        return self.outcome in (Outcome.FASTER, Outcome.SLOWER)


@dataclass(frozen=True)
class Series:
    """One post-quantum configuration against one classical, on each network."""

    quantum: Cell  # both without a network
    classical: Cell
    by_network: dict[str, NetworkResult]

    @property
    def name(self) -> str:
        ours, other = describe(self.quantum), describe(self.classical)
        return f"{ours.contender} against {other.contender} ({ours.ranking_name})"


def _pairings(results: Results, board: str) -> Iterator[tuple[CellResult, CellResult]]:
    """Post-quantum and classical, alike in all else."""
    networks = results.manifest.networks
    cells = [r for r in results.of(board, "handshake") if r.cell.network in networks and r.taken]
    for group in grouped(cells, lambda cell: cell.but(kex=None, sig=None, network=None)).values():
        classical = [r.cell for r in group if describe(r.cell).post_quantum_parts == 0]
        if not classical:
            continue
        # The same rival on every network, or the curve would not be one.
        rival = min(classical, key=lambda cell: not is_chosen(cell, BASELINE))
        by_cell = {result.cell: result for result in group}
        for result in group:
            other = by_cell.get(rival.but(network=result.cell.network))
            if other and describe(result.cell).post_quantum_parts:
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


def compare_series(results: Results, board: str) -> list[Series]:
    networks: Mapping[str, Network] = results.manifest.networks
    pairs = list(_pairings(results, board))
    ratios = [
        ours.cost.over(other.cost) if ours.cost and other.cost else None for ours, other in pairs
    ]
    found: dict[Cell, Series] = {}
    for (quantum, classical), judgement in zip(pairs, judge(ratios), strict=True):
        name = quantum.cell.network or ""
        ours, other = (side.cell.but(network=None) for side in (quantum, classical))
        outcome = _outcome(judgement.sign, quantum, classical, networks[name])
        series = found.setdefault(ours, Series(ours, other, {}))
        series.by_network[name] = NetworkResult(quantum, classical, judgement.ratio, outcome)
    return list(found.values())
