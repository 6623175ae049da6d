"""Starting and resuming runs."""

import itertools
import logging
import secrets
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from qrig.campaign import cells, files
from qrig.campaign.campaign_file import Campaign, load_campaign
from qrig.campaign.rig_file import Rig, load_rig
from qrig.common.errors import InputError
from qrig.common.names import file_name
from qrig.runner.execute import execute
from qrig.runner.progress import Progress
from qrig.runner.provenance import Setup, changes
from qrig.runner.service import resolve_address
from qrig.store.run_folder import RunFolder, create_run, reopen_run

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """A finished run. `problems` names each cell with no valid sample and each board given up."""

    folder: Path
    report: Path
    problems: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.problems


def _new_folder(name: str) -> Path:
    stem = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{file_name(name)}"
    for attempt in itertools.count(1):
        folder = Path("results", stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        except OSError as error:
            raise InputError(f"cannot make {folder}: {error.strerror}. Use --out.") from error
        break
    return folder


def _complete(
    run: RunFolder, setup: Setup, address: str, on_progress: Callable[[Progress], None] | None
) -> Run:
    try:
        given_up = execute(run, setup, address, on_progress)
        # Late, so that bad input is refused without waiting for the plotting libraries to load.
        from qrig.analysis.caveats import problems
        from qrig.analysis.report import write_report

        results = write_report(run)
    except BaseException as error:
        if not isinstance(error, InputError):
            command = f"qrig run --resume {shlex.quote(str(run.path))}"
            error.add_note(f"The samples so far are saved. To carry on: {command}")
        raise
    return Run(run.path, run.report, (*given_up, *problems(results)))


def run_campaign(
    campaign: str | Path = "paper",
    *,
    rig: str | Path | None = None,
    boards: str | Sequence[str] = (),
    only: str | None = None,
    iterations: int | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Run:
    """Builds, measures and reports. The arguments are the options of `qrig run`."""
    settings = load_campaign(campaign, iterations)
    chosen = load_rig(rig).select([boards] if isinstance(boards, str) else boards)
    planned = cells.expand(settings, chosen, only)
    if seed is not None and not 0 <= seed < 2**53:
        raise InputError("--seed: give a whole number from 0 to 2^53 - 1.")
    address = resolve_address(chosen.server)
    setup = Setup(settings, chosen, planned)
    manifest = setup.manifest(secrets.randbelow(10**9) if seed is None else seed, only)
    # The folder comes before the builds, so that a run killed while building can be resumed.
    with create_run(_new_folder(settings.name) if out is None else Path(out), manifest) as run:
        _log.info(
            "Running %s into %s: %s cells, %s iterations each, seed %s",
            *(settings.name, run.path, len(planned), settings.iterations, manifest.seed),
        )
        return _complete(run, setup, address, on_progress)


def resume_run(folder: str | Path, *, on_progress: Callable[[Progress], None] | None = None) -> Run:
    """Takes the samples that an interrupted run lacks. Refuses if a build has changed."""
    with reopen_run(Path(folder)) as run:
        stored = run.manifest
        campaign = files.validate(Campaign, stored.campaign, run.path)
        rig = files.validate(Rig, stored.rig, run.path)
        address = resolve_address(rig.server)
        setup = Setup(campaign, rig, stored.cells)
        if changed := changes(stored, setup.manifest(stored.seed, stored.only)):
            raise InputError(
                f"{run.path} cannot be resumed, because its samples would not be comparable:\n"
                + "".join(f"- {change}\n" for change in changed)
                + "Go back to the qrig and the tools that started it, or start a new run."
            )
        stored.resumed.append(datetime.now(UTC).replace(microsecond=0))
        _log.info("Resuming %s in %s", campaign.name, run.path)
        return _complete(run, setup, address, on_progress)
