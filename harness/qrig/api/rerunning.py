"""Measuring again what a run folder holds."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from qrig.api.comparing import Comparison, compare, fraction
from qrig.api.runs import Run, start_run
from qrig.campaign import cells
from qrig.campaign.campaign_file import Campaign, campaign_from, load_campaign
from qrig.campaign.rig_file import Rig, load_rig, rig_from
from qrig.core.cell import Cell
from qrig.core.commits import EDITED
from qrig.core.errors import InputError
from qrig.core.files import Source
from qrig.core.labels import checked_labels
from qrig.runner.progress import Progress
from qrig.runner.provenance import new_manifest
from qrig.runner.setup import PreparedRun
from qrig.store.manifest import Manifest
from qrig.store.run_folder import check_is_free, open_run

_log = logging.getLogger(__name__)
# These describe a board, and make nothing run or connect.
_HARMLESS_KEYS = {"target", "heap", "stack", "voltage_v", "current_ma", "images"}


@dataclass(frozen=True)
class Rerun:
    """`advice` says how to get the first run's builds, and is empty if these were the same."""

    run: Run
    comparison: Comparison
    advice: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return self.run.ok and self.comparison.ok

    def _repr_html_(self) -> str:
        return self.comparison._repr_html_()


def _paths_in(stored: object) -> Iterator[str]:
    if isinstance(stored, str) and os.path.isabs(stored):
        yield stored
    elif isinstance(stored, dict | list):
        for each in stored.values() if isinstance(stored, dict) else stored:
            yield from _paths_in(each)


def _stored_campaign(stored: Manifest, trust: bool) -> Campaign:
    """A folder may be anybody's, so it does not get to choose what is compiled and run here."""
    named = list(_paths_in(stored.campaign | {"name": "", "description": ""}))
    for name, profile in stored.campaign.get("profiles", {}).items():
        named += [
            f"{key} for {name}" for key in ("cflags", "compiler", "defines") if profile.get(key)
        ]
    if named and not trust:
        raise InputError(
            f"its campaign names code and options of its own: {', '.join(named[:5])}. Give "
            "--campaign your copy of that campaign's file, or --trust if the run is yours."
        )
    return campaign_from(stored.campaign, "its campaign")


def _stored_rig(stored: Manifest, boards: Sequence[str], trust: bool) -> Rig:
    rig = rig_from(stored.rig, "its rig").select(boards)
    usual, own = (each.as_table() for each in (rig_from({}), rig))
    named = [f"[{key}]" for key in own if key != "boards" and own[key] != usual.get(key)]
    for name, board in rig.boards.items():
        plain = board.kind.settings.model_construct().model_dump()
        changed = {key for key, value in board.model_dump().items() if value != plain.get(key)}
        named += [f"board {name}"] * bool(changed - _HARMLESS_KEYS)
    if named and not trust:
        raise InputError(
            f"its rig names devices, programs or servers where it ran: {', '.join(named)}. Give "
            "--rig your own rig file, choose boards with --board, or give --trust if the run is "
            "yours."
        )
    return rig


def _same_cells(stored: Manifest, campaign: Campaign, rig: Rig) -> list[Cell]:
    """On the boards of the same names, or else on any board of the same target."""

    def work(cell: Cell) -> tuple[str, str]:
        return cell.target, cell.name.partition("/")[2]

    names, works = {c.name for c in stored.cells}, set(map(work, stored.cells))
    planned = [cell for cell in cells.expand(campaign, rig) if work(cell) in works]
    named = {cell.target for cell in planned if cell.name in names}
    if not planned:
        targets = ", ".join(sorted({target for target, _ in works}))
        raise InputError(f"this rig and campaign have none of its cells, which need {targets}.")
    return [cell for cell in planned if cell.name in names or cell.target not in named]


def _builds(manifest: Manifest, targets: set[str]) -> set[tuple[str, str]]:
    boards = (board for board in manifest.boards.values() if board.target in targets)
    return {(image.build_id, image.compiler) for b in boards for image in b.images.values()}


def _advice(then: Manifest, now: Manifest) -> Iterator[str]:
    targets = {cell.target for cell in now.cells}
    before, after = _builds(then, targets), _builds(now, targets)
    if after <= before:
        return
    yield "The builds are not those of the first run, so the figures may differ for that reason."
    if not then.qrig_commit:
        yield (
            f"That run does not record qrig's commit. It was started on {then.started:%Y-%m-%d}: "
            f"`git log -1 --until={then.started:%Y-%m-%dT%H:%M:%S}Z` in qrig's repository gives "
            "the likeliest one."
        )
    elif then.qrig_commit != now.qrig_commit:
        commit = then.qrig_commit.removesuffix(EDITED)
        yield f"For its qrig, run `git checkout {commit}` and `pip install .` in qrig's repository."
    if then.commit and then.commit not in (now.commit, then.qrig_commit):
        yield f"Its author's own repository was at commit {then.commit.removesuffix(EDITED)}."
    if any(each and each.endswith(EDITED) for each in (then.qrig_commit, then.commit)):
        yield "It was measured with uncommitted edits, which only its author can give you."
    for compiler in sorted({each for _, each in before} - {each for _, each in after}):
        yield f"It was built with {compiler}, which this run does not use."


def rerun(
    folder: str | Path,
    *,
    rig: Source | None = None,
    campaign: Source | None = None,
    boards: str | Sequence[str] = (),
    trust: bool = False,
    out: str | Path | None = None,
    labels: Mapping[str, str | int | float] | None = None,
    fail_above: float | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Rerun:
    """The arguments are the options of `qrig rerun`."""
    stored, texts = open_run(folder).manifest, checked_labels(labels)
    fraction(fail_above, "--fail-above")
    boards = [boards] if isinstance(boards, str) else boards
    try:
        if stored.imports or stored.merged:
            raise InputError(f"it was {'merged from other runs' if stored.merged else 'imported'}.")
        if campaign is None:
            settings = _stored_campaign(stored, trust)
        else:
            settings = load_campaign(campaign, stored.iterations)
        chosen = _stored_rig(stored, boards, trust) if rig is None else load_rig(rig).select(boards)
        planned = _same_cells(stored, settings, chosen)
    except InputError as error:
        raise InputError(f"{folder} cannot be run again: {error}") from None
    setup = PreparedRun(settings, chosen, planned)
    if out is not None:
        check_is_free(Path(out))
    setup.build_users_code()
    texts.setdefault("rerun-of", Path(folder).resolve().name)
    manifest = new_manifest(setup, stored.seed, stored.only, texts)
    # Said now, since the measuring may take hours.
    for sentence in (advice := tuple(_advice(stored, manifest))):
        _log.warning("%s", sentence)
    run = start_run(setup, manifest, out, on_progress)
    return Rerun(run, compare(folder, run.folder, fail_above=fail_above), advice)
