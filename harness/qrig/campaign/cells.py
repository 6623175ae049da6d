"""Expanding a campaign and a rig into cells."""

import itertools
import logging
from collections.abc import Iterator

from qrig.campaign.campaign_file import Campaign
from qrig.campaign.rig_file import Rig
from qrig.core import algorithms
from qrig.core.cell import Cell
from qrig.core.configurations import session_choices
from qrig.core.errors import InputError
from qrig.trials import TRIALS
from qrig.workloads.entropy import sessions
from qrig.workloads.primitives import algorithms as primitives
from qrig.workloads.qkd import dimensions as hybrid
from qrig.workloads.token import algorithms as tokens

_log = logging.getLogger(__name__)
MOST_CELLS = 20_000
MOST_SAMPLES = 10_000_000


def _hybrid_combinations(campaign: Campaign, board: str, target: str) -> Iterator[Cell]:
    matrix, profiles = campaign.matrix, campaign.chosen_profiles
    for profile, nodelay, (kex, sig, verify), tls, combiner in itertools.product(
        profiles, matrix.nodelay, matrix.configurations(), matrix.tls, matrix.combiner
    ):
        yield Cell(
            board=board,
            target=target,
            trial=hybrid.TRIAL,
            kex=kex,
            sig=sig,
            verify=verify,
            profile=profile,
            tls=tls,
            combiner=combiner,
            nodelay=nodelay,
        )


def _combinations(campaign: Campaign, rig: Rig) -> Iterator[Cell]:
    matrix, profiles = campaign.matrix, campaign.chosen_profiles
    relayed = [name if network else None for name, network in campaign.chosen_networks.items()]
    for (name, board), trial in itertools.product(rig.boards.items(), campaign.trials):
        kind = TRIALS[trial]
        if trial == hybrid.TRIAL:
            yield from _hybrid_combinations(campaign, name, board.target)
            continue
        configurations = matrix.configurations() if kind.uses_server else [(None,) * 3]
        paths = (kind.uses_server and matrix.path) or [None]
        networks = relayed if kind.uses_server else [None]
        for profile, (kex, sig, verify), variant, path, network in itertools.product(
            profiles, configurations, kind.variants(campaign), paths, networks
        ):
            for session, cipher in session_choices(sig, matrix.session, matrix.cipher):
                yield Cell(
                    board=name,
                    target=board.target,
                    trial=trial,
                    kex=kex,
                    sig=sig,
                    verify=verify,
                    profile=profile,
                    base_profile=profiles[profile],
                    **variant._asdict(),
                    path=path,
                    network=network,
                    session=session,
                    cipher=cipher,
                )


def _why_not(cell: Cell) -> str | None:
    if cell.trial == tokens.TRIAL:
        return None if cell.profile == "fast" else "the token has only the fast profile"
    if cell.tls:
        if (cell.target, cell.profile) != ("host", "fast") or cell.verify is False:
            return "the hybrid trial is for Linux boards, the fast profile and verify = true"
        return hybrid.why_not(str(cell.kex), cell.sig, cell.tls, str(cell.combiner))
    if cell.sig and cell.sig not in algorithms.SIGNATURES:
        return f"{cell.sig} is only for the hybrid trial"
    if cell.implementation:
        return primitives.why_not(cell.implementation, cell.built_as, cell.target)
    return sessions.why_not(cell.built_as, cell.verify, cell.session, cell.cipher)


def _is_control(cell: Cell) -> bool:
    return cell.implementation == primitives.CONTROL


def _all_cells(campaign: Campaign, rig: Rig) -> tuple[list[Cell], str]:
    """Those that exist, up to one over the limit, and a phrase about any that do not."""
    cells: list[Cell] = []
    reasons: dict[str, None] = {}
    for cell in _combinations(campaign, rig):
        if reason := _why_not(cell):
            reasons[reason] = None
        elif len(cells) <= MOST_CELLS:
            cells.append(cell)
        else:
            break
    tested = {(c.board, c.profile) for c in cells if c.trial == "leakage" and not _is_control(c)}
    cells = [c for c in cells if not _is_control(c) or (c.board, c.profile) in tested]
    if not cells:
        raise InputError(
            f"campaign {campaign.name!r} leaves nothing to measure: {', and '.join(reasons)}."
        )
    return cells, ", and ".join(reasons)


def expand(campaign: Campaign, rig: Rig, only: str | None = None) -> list[Cell]:
    cells, left_out = _all_cells(campaign, rig)
    if left_out:
        _log.info("Combinations that do not exist are left out: %s.", left_out)
    if len(cells) > MOST_CELLS:
        raise InputError(
            f"campaign {campaign.name!r} has more than {MOST_CELLS:,} cells on this rig. "
            "Split it, or choose boards with --board."
        )
    chosen = [cell for cell in cells if only is None or cell.matches(only)]
    if not chosen:
        raise InputError(f"--only: {only!r} matches no cell. Cells have names like {cells[0].name}")
    if len(chosen) * campaign.iterations > MOST_SAMPLES:
        raise InputError(
            f"campaign {campaign.name!r} has {len(chosen):,} cells of {campaign.iterations:,} "
            f"iterations, over the limit of {MOST_SAMPLES:,} samples. Lower `iterations`."
        )
    return chosen


def check_budgets(campaign: Campaign, rig: Rig) -> None:
    """Refuses a budget that could never fail. Give it the whole rig, before --board."""
    for number, budget in enumerate(campaign.budgets, 1):
        where = f"campaign {campaign.name!r}: budget {number}"
        cells, _ = _all_cells(campaign, rig)
        matched = [cell for cell in cells if cell.matches(budget.cells)]
        if not matched:
            raise InputError(
                f"{where}: cells = {budget.cells!r} matches no cell. "
                f"Cells have names like {cells[0].name}"
            )
        used = {
            limit
            for cell in matched
            for limit in budget.limits_for(cell, rig.boards[cell.board].kind.cost)
        }
        idle = ", ".join(limit for limit in budget.limits if limit not in used)
        complaint = (
            f"{where}: {idle} applies to none of its cells on this rig. Emulated boards have "
            "median_instructions, the others median_ms, and pool, leakage and hybrid have no "
            "heap_peak."
        )
        if not used:
            raise InputError(complaint)
        if idle:
            _log.warning("%s", complaint)
