"""Profiling one sample on the emulated board."""

from collections.abc import Mapping
from pathlib import Path

from qrig.boards.rv32 import target as rv32
from qrig.campaign import cells
from qrig.campaign.campaign_file import Campaign, campaign_from
from qrig.campaign.rig_file import load_rig
from qrig.core.errors import InputError, QrigError
from qrig.core.names import choose
from qrig.core.trial import HEAP_PEAK
from qrig.runner.setup import PreparedRun
from qrig.runner.workload import runner_of
from qrig.tools.output import reserved
from qrig.tools.profiling.files import save
from qrig.tools.profiling.profile import Profile, profile_of
from qrig.tools.profiling.recording import record

_TRIALS = ("handshake", "request", "refill")
_MOST_LISTED = 20


def campaign_for(trial: str, matrix: Mapping[str, object]) -> Campaign:
    """`matrix` is a campaign's, with one value for each key."""
    try:
        trial = choose(trial, _TRIALS, "trial")
    except ValueError as error:
        raise InputError(f"--trial: {error}") from None
    return campaign_from(
        {"name": "profile", "trials": trial, "matrix": dict(matrix)}, "the options"
    )


def _setup(campaign: Campaign, only: str | None) -> PreparedRun:
    rig = load_rig(None).select([rv32.TARGET.name])
    first, *others = chosen = cells.expand(campaign, rig, only)
    if others:
        raise InputError(
            f"a profile is of one cell, and there are {len(chosen):,}. Choose one with --only:\n"
            + "\n".join(cell.name for cell in chosen[:_MOST_LISTED])
        )
    if not first.kind.measures(HEAP_PEAK) or runner_of(first.kind.workload).times_the_harness:
        raise InputError(f"the {first.trial} trial cannot be profiled.")
    setup = PreparedRun(campaign, rig, chosen)
    setup.build_users_code()
    return setup


def _measure(setup: PreparedRun, logs: Path) -> Profile:
    (cell,) = setup.cells
    setup.build([cell.board])
    logs.mkdir()
    try:
        recording, sample = record(setup, cell, logs)
    except QrigError as error:
        error.add_note(f"The logs are in {logs}")
        raise
    return profile_of(recording, cell, sample)


def profile(campaign: Campaign, only: str | None, out: Path | None) -> tuple[Profile, Path]:
    """Also returns the files' folder."""
    setup = _setup(campaign, only)
    with reserved(out, f"profile-{setup.cells[0].configuration or campaign.name}") as folder:
        found = _measure(setup, folder / "logs")
        save(found, folder)
    return found, folder
