"""Writing an imported run, whole or not at all."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic_core import to_json

from qrig.core.errors import InputError
from qrig.core.names import file_name
from qrig.store.run_folder import RunFolder, check_is_free, create_run
from qrig.tools.importing.apart import new_board_names
from qrig.tools.importing.merging import Merger, Tally
from qrig.tools.importing.source import Source, read_source


@contextlib.contextmanager
def _staging(out: Path) -> Iterator[Path]:
    """A folder inside `out`. Afterwards, no empty folder that this made is left."""
    made = [folder for folder in (out, *out.parents) if not os.path.lexists(folder)]
    try:
        try:
            out.mkdir(parents=True, exist_ok=True)
            # With this suffix, `out` still counts as empty.
            staging = tempfile.TemporaryDirectory(suffix=".partial", dir=out)
        except OSError as error:
            raise InputError(f"--out: cannot make the folder {out}: {error.strerror}") from error
        with staging as path:
            yield Path(path)
    finally:
        for folder in made:
            with contextlib.suppress(OSError):
                folder.rmdir()


def _keep_original(source: Source, logs: Path, position: int) -> None:
    copy = logs / source.name
    while copy.exists():
        copy = logs / f"{position}-{copy.name}"
    copy.write_bytes(source.data)


def write_run(files: Sequence[Path], out: Path) -> tuple[RunFolder, list[Tally]]:
    """Writes all but the summary and the report. The tallies go with `manifest.imports`."""
    if not files:
        raise InputError("give at least one file to import.")
    if (out / "manifest.json").exists():
        raise InputError(
            f"{out} already holds a run, and runs are never overwritten. Give --out a new folder."
        )
    check_is_free(out)
    merger, sources = Merger(), [read_source(path) for path in files]
    names = new_board_names(sources)
    with _staging(out) as staging:
        samples, logs = staging / "samples", staging / "logs"
        logs.mkdir()
        with samples.open("wb") as file:
            for position, (source, boards) in enumerate(zip(sources, names, strict=True), 1):
                merged = merger.samples_of(source, boards)
                file.writelines(to_json(sample) + b"\n" for sample in merged)
                _keep_original(source, logs, position)
            file.flush()
            os.fsync(file.fileno())
        with create_run(out, merger.manifest(file_name(out.resolve().name))) as run:
            samples.replace(run.samples)
            logs.replace(run.logs)
    return run, merger.tallies
