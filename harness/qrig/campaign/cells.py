"""Expanding a campaign and a rig into cells."""

import itertools
import logging
from collections.abc import Iterator, Mapping

from qrig.campaign.campaign_file import Campaign
from qrig.campaign.planner import Planner
from qrig.campaign.rig_file import Rig
from qrig.core.cell import Cell
from qrig.core.errors import InputError
from qrig.core.workload import trials

_log = logging.getLogger(__name__)
MOST_CELLS = 20_000
MOST_SAMPLES = 10_000_000


def _combinations(campaign: Campaign, rig: Rig, planners: Mapping[str, Planner]) -> Iterator[Cell]:
    for (name, board), trial, (profile, base) in itertools.product(
        rig.boards.items(),
        map(trials().__getitem__, campaign.trials),
        campaign.chosen_profiles.items(),
    ):
        for values in planners[trial.workload].combinations(trial):
            yield Cell(
                board=name,
                target=board.target,
                trial=trial,
                profile=profile,
                base_profile=base,
                **values,
            )


def _all_cells(campaign: Campaign, rig: Rig) -> tuple[list[Cell], str]:
    """Those that exist, up to one over the limit, and a phrase about any that do not."""
    cells: list[Cell] = []
    reasons: dict[str, None] = {}
    planners = {workload: planner.on(rig) for workload, planner in campaign.planners.items()}
    for cell in _combinations(campaign, rig, planners):
        planner = planners[cell.kind.workload]
        if reason := planner.exclusion(cell, rig.boards[cell.board].kind):
            reasons[reason] = None
        elif len(cells) <= MOST_CELLS:
            cells.append(cell)
        else:
            return cells, ""
    kept = {
        cell
        for workload, planner in planners.items()
        for cell in planner.worth_measuring([c for c in cells if c.kind.workload == workload])
    }
    if not kept:
        raise InputError(
            f"campaign {campaign.name!r} leaves nothing to measure: {', and '.join(reasons)}."
        )
    return [cell for cell in cells if cell in kept], ", and ".join(reasons)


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
        used: set[str] = set()
        for cell in matched:
            kind = rig.boards[cell.board].kind
            used.update(budget.limits_for(cell, kind.cost, is_32_bit=kind.capabilities.is_32_bit))
        idle = ", ".join(limit for limit in budget.limits if limit not in used)
        complaint = (
            f"{where}: {idle} applies to none of its cells on this rig. Emulated boards have "
            "limits in instructions and the others in ms. Linux boards have no heap_needed or "
            "flash_bytes, and not every trial has a heap_peak."
        )
        if not used:
            raise InputError(complaint)
        if idle:
            _log.warning("%s", complaint)
