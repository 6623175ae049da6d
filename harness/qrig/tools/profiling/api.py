"""Profiling one sample on the emulated board."""

from collections.abc import Mapping
from pathlib import Path

from qrig.boards.rv32 import target as rv32
from qrig.campaign import cells
from qrig.campaign.campaign_file import campaign_from
from qrig.campaign.rig_file import load_rig
from qrig.core.errors import InputError, QrigError
from qrig.core.names import choose
from qrig.runner.setup import Setup
from qrig.tools.output import reserved
from qrig.tools.profiling.files import save
from qrig.tools.profiling.profile import Profile, profile_of
from qrig.tools.profiling.recording import record

_TRIALS = ("handshake", "request", "refill")


def _setup(trial: str, matrix: Mapping[str, object]) -> Setup:
    try:
        trial = choose(trial, _TRIALS, "trial")
    except ValueError as error:
        raise InputError(f"--trial: {error}") from None
    settings = {"name": "profile", "trials": trial, "iterations": 1, "matrix": dict(matrix)}
    campaign = campaign_from(settings, "the options")
    rig = load_rig(None).select([rv32.TARGET.name])
    return Setup(campaign, rig, cells.expand(campaign, rig))


def _measure(setup: Setup, logs: Path) -> Profile:
    (cell,) = setup.cells
    setup.build([cell.board])
    logs.mkdir()
    try:
        recording, sample = record(setup, cell, logs)
    except QrigError as error:
        error.add_note(f"The logs are in {logs}")
        raise
    return profile_of(recording, cell, sample)


def profile(trial: str, matrix: Mapping[str, object], out: Path | None) -> tuple[Profile, Path]:
    """`matrix` is a campaign's, with one value for each key. Also returns the files' folder."""
    setup = _setup(trial, matrix)
    with reserved(out, f"profile-{setup.cells[0].configuration}") as folder:
        found = _measure(setup, folder / "logs")
        save(found, folder)
    return found, folder
