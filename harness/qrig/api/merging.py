"""Making one run folder from several."""

import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from pydantic_core import to_json

from qrig.api.runs import Run, reported
from qrig.core.cell import Cell
from qrig.core.errors import InputError
from qrig.core.names import file_name
from qrig.store import energy
from qrig.store.collection import identities, open_runs
from qrig.store.manifest import Part
from qrig.store.run_folder import RunFolder, check_is_free, create_run
from qrig.store.samples import Sample, read_samples


class _Numbering:
    """Each run's boots, blocks and iterations follow the last run's, so that none is shared."""

    def __init__(self) -> None:
        self._boots: Counter[str] = Counter()
        self._last_boots: Counter[str] = Counter()
        self._iterations: Counter[Cell] = Counter()
        self._blocks: Counter[Cell] = Counter()

    def samples(self, part: Part, file: Path) -> Iterator[Sample]:
        cells: dict[tuple[object, ...], Cell] = {}
        schema = part.manifest.schema
        for sample in read_samples(file):
            sample["board"] = board = part.boards[sample["board"]]
            if (key := tuple(map(sample.get, schema.cell_columns))) not in cells:
                cells[key] = Cell.of(sample, schema)
            sample["boot"] += self._boots[board]
            sample["block"] += self._blocks[cells[key]]
            sample["iteration"] += self._iterations[cells[key]]
            self._last_boots[board] = max(self._last_boots[board], sample["boot"])
            yield sample | {"run": part.name}

    def trace(self, part: Part, trace: energy.TraceRecord) -> energy.TraceRecord:
        board = part.boards[trace.board]
        by = self._boots[board]
        moved = {key: [b + by for b in getattr(trace, key)] for key in ("boots", "absent_boots")}
        figures = [(boot + by, *rest) for boot, *rest in trace.figures]
        return trace.model_copy(update={"board": board, "figures": figures, **moved})

    def move_past(self, part: Part) -> None:
        self._boots = self._last_boots.copy()
        self._iterations.update(dict.fromkeys(part.cells, part.manifest.iterations))
        self._blocks.update(dict.fromkeys(part.cells, int(part.manifest.campaign["boots"])))


def _check(runs: Mapping[str, RunFolder]) -> None:
    from qrig.report.results import load_results

    seen: dict[tuple[object, ...], Path] = {}
    for run in runs.values():
        if run.manifest.merged:
            raise InputError(f"{run.path} is merged already. Give the runs that it was made from.")
        if run.manifest.imports:
            raise InputError(f"{run.path} was imported. Give all the files to `qrig import`.")
        load_results(run)  # names any damage before anything is written
        key = (*identities(run.manifest), next(map(str, read_samples(run.samples)), ""))
        if (first := seen.setdefault(key, run.path)) != run.path:
            raise InputError(f"{run.path} is a copy of {first}, whose samples would count twice.")


def _append(file: Path, samples: Iterable[Sample]) -> None:
    with file.open("ab") as out:
        out.writelines(to_json(sample) + b"\n" for sample in samples)
        out.flush()
        os.fsync(out.fileno())


def write_merged(runs: Mapping[str, RunFolder], out: Path) -> RunFolder:
    """Writes all but the report."""
    # Late, so that bad input is refused without waiting for the libraries to load.
    from qrig.api.merge_plan import merged_manifest

    _check(runs)
    ordered = dict(sorted(runs.items(), key=lambda each: each[1].manifest.started))
    manifest = merged_manifest({name: run.manifest for name, run in ordered.items()})
    numbering, traces = _Numbering(), []
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"--out: cannot make the folder {out}: {error.strerror}") from error
    # With this suffix, `out` still counts as empty.
    with tempfile.TemporaryDirectory(suffix=".partial", prefix=".", dir=out) as staging:
        staged = RunFolder(Path(staging), manifest)
        staged.logs.mkdir()
        for number, (part, run) in enumerate(
            zip(manifest.merged, ordered.values(), strict=True), 1
        ):
            _append(staged.samples, numbering.samples(part, run.samples))
            _append(staged.warmups, numbering.samples(part, run.warmups))
            traces += [numbering.trace(part, each) for each in energy.read_traces(run)]
            numbering.move_past(part)
            for kept in filter(Path.is_dir, (run.logs, run.path / "certificates")):
                copy = staged.path / kept.name / f"{number}-{file_name(part.name)}"
                shutil.copytree(kept, copy, symlinks=True)
        if traces:
            energy.write_traces(staged, traces)
        with create_run(out, manifest) as run:
            for entry in staged.path.iterdir():
                entry.replace(out / entry.name)
    return run


def merge(runs: str | Path | Iterable[str | Path], out: str | Path) -> Run:
    """`runs` are run folders, or folders that hold them."""
    check_is_free(Path(out))
    found = open_runs([runs] if isinstance(runs, str | Path) else runs)
    return reported(write_merged(found, Path(out)).path)
