"""Several runs, given one by one or as the folder that holds them."""

import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from qrig.core.errors import InputError
from qrig.store.manifest import Manifest
from qrig.store.run_folder import RunFolder, open_run

_log = logging.getLogger(__name__)
_DEEPEST = 3  # enough for results/2026/12/run


def _looks_like_a_run(path: Path) -> bool:
    """A damaged one does too, so that it is named and not passed over."""
    return any(os.path.lexists(path / name) for name in ("manifest.json", "samples.jsonl"))


def _runs_under(folder: Path, depth: int) -> Iterator[Path]:
    if _looks_like_a_run(folder):
        yield folder
    elif depth:
        for inside in sorted(folder.glob("[!.]*/")):
            yield from _runs_under(inside, depth - 1)


def find_runs(given: Iterable[str | Path]) -> dict[str, Path]:
    """By name, which is the folder's, with as much of its path as tells it from the others."""
    found: dict[Path, Path] = {}
    paths = [Path(each) for each in given]
    for path in paths:
        if not os.path.lexists(path):
            raise InputError(f"{path} is not a run folder: there is no such folder.")
        # A shell's * also matches the files beside the runs.
        runs = list(_runs_under(path, _DEEPEST)) if path.is_dir() else []
        if not runs and (path.is_dir() or len(paths) == 1):
            runs = [path]
        for run in runs:
            found.setdefault(run.resolve(), run)
    if not found:
        raise InputError("give at least one run folder, or a folder that holds some.")
    if len({path.name for path in found}) == len(found):
        return {real.name: path for real, path in found.items()}
    top = os.path.commonpath([path.parent for path in found])
    return {str(real.relative_to(top)): path for real, path in found.items()}


def identities(manifest: Manifest) -> list[str]:
    """Of the measuring behind a run. A copy has the same, and a merged run has its parts'."""
    return [
        f"{each.started.isoformat()} {each.seed} {len(each.cells)} {each.cells[0].name}"
        for each in manifest.originals
        if each.cells
    ]


def open_runs(given: Iterable[str | Path]) -> dict[str, RunFolder]:
    """Without a merged run whose parts are there too, since its samples would count twice."""
    runs = {name: open_run(path) for name, path in find_runs(given).items()}
    own = {key for r in runs.values() if not r.manifest.merged for key in identities(r.manifest)}
    for name, run in list(runs.items()):
        if run.manifest.merged and own.issuperset(identities(run.manifest)):
            _log.warning("%s is left out, since it was merged from the others.", run.path)
            del runs[name]
    return runs
