"""Starting and resuming runs."""

import logging
import secrets
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from qrig.campaign import cells
from qrig.campaign.campaign_file import campaign_from, load_campaign
from qrig.campaign.rig_file import load_rig, rig_from
from qrig.core.errors import InputError
from qrig.core.files import Source
from qrig.core.labels import checked_labels
from qrig.runner.execute import execute
from qrig.runner.progress import Progress
from qrig.runner.provenance import changes, new_manifest
from qrig.runner.setup import PreparedRun
from qrig.store.manifest import Manifest
from qrig.store.run_folder import (
    RunFolder,
    check_is_free,
    create_run,
    new_folder,
    open_run,
    reopen_run,
)

_log = logging.getLogger(__name__)
_GO_BACK = "Go back to the qrig and the tools that started it, or start a new run."


@dataclass(frozen=True)
class Run:
    """A finished run. `problems` names each board given up, each cell with no valid sample or
    with a wrong result, and each budget broken."""

    folder: Path
    report: Path
    problems: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.problems

    def __fspath__(self) -> str:
        return str(self.folder)

    def _repr_html_(self) -> str:
        from qrig.report.report import at_a_glance

        return at_a_glance(open_run(self.folder))


def choose_seed(seed: int | None) -> int:
    if seed is not None and not 0 <= seed < 2**53:
        raise InputError("--seed: give a whole number from 0 to 2^53 - 1.")
    return secrets.randbelow(10**9) if seed is None else seed


def reported(folder: Path) -> Run:
    # Late, so that bad input is refused without waiting for the plotting libraries to load.
    from qrig.report.report import write_report
    from qrig.report.sections import problems

    run = open_run(folder)
    return Run(folder, run.report, tuple(map(str, problems(write_report(run)))))


def _complete(
    run: RunFolder, setup: PreparedRun, on_progress: Callable[[Progress], None] | None
) -> Run:
    try:
        execute(run, setup, on_progress)
        return reported(run.path)
    except BaseException as error:
        if not isinstance(error, InputError):
            command = f"qrig run --resume {shlex.quote(str(run.path))}"
            error.add_note(f"The samples so far are saved. To carry on: {command}")
        raise


def start_run(
    setup: PreparedRun,
    manifest: Manifest,
    out: str | Path | None,
    on_progress: Callable[[Progress], None] | None,
) -> Run:
    # The folder comes before most builds, so that a run killed in those can be resumed.
    with create_run(new_folder(manifest.name) if out is None else Path(out), manifest) as run:
        count = len(manifest.cells)
        _log.info(
            "Running %s into %s: %s cell%s, up to %s iterations each, seed %s",
            *(manifest.name, run.path, count, "s" * (count > 1)),
            *(manifest.iterations, manifest.seed),
        )
        return _complete(run, setup, on_progress)


def run_campaign(
    campaign: Source = "paper",
    *,
    rig: Source | None = None,
    boards: str | Sequence[str] = (),
    only: str | None = None,
    iterations: int | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    labels: Mapping[str, str | int | float] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Run:
    """Builds, measures and reports. The arguments are the options of `qrig run`."""
    texts = checked_labels(labels)
    settings = load_campaign(campaign, iterations)
    whole_rig = load_rig(rig)
    cells.check_budgets(settings, whole_rig)
    chosen = whole_rig.select([boards] if isinstance(boards, str) else boards)
    planned = cells.expand(settings, chosen, only)
    seed = choose_seed(seed)
    setup = PreparedRun(settings, chosen, planned)
    if out is not None:
        check_is_free(Path(out))
    setup.build_users_code()
    return start_run(setup, new_manifest(setup, seed, only, texts), out, on_progress)


def resume_run(folder: str | Path, *, on_progress: Callable[[Progress], None] | None = None) -> Run:
    """Takes the samples that an interrupted run lacks. Refuses if a build has changed."""
    with reopen_run(Path(folder)) as run:
        stored = run.manifest
        if stored.imports:
            raise InputError(
                f"{run.path} was imported, so there is nothing to resume. To add samples, import "
                "all the files into a new folder."
            )
        if stored.merged:
            raise InputError(
                f"{run.path} was merged from other runs. Resume those, and merge them again."
            )
        try:
            campaign = campaign_from(stored.campaign, "its campaign")
            rig = rig_from(stored.rig, "its rig")
        except InputError as error:
            raise InputError(f"{run.path} cannot be resumed: {error}\n{_GO_BACK}") from None
        setup = PreparedRun(campaign, rig, stored.cells)
        if changed := changes(stored, new_manifest(setup, stored.seed, stored.only)):
            raise InputError(
                f"{run.path} cannot be resumed, because its samples would not be comparable:\n"
                + "".join(f"- {change}\n" for change in changed)
                + _GO_BACK
            )
        stored.resumed.append(datetime.now(UTC).replace(microsecond=0))
        run.prepare_to_append()
        run.save_manifest()
        _log.info("Resuming %s in %s", campaign.name, run.path)
        return _complete(run, setup, on_progress)
