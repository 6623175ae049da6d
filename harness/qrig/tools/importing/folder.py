"""Writing an imported run, whole or not at all."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from pydantic_core import to_json

from qrig.core.errors import InputError
from qrig.core.names import file_name
from qrig.store.run_folder import RunFolder, create_run
from qrig.tools.importing.apart import new_board_names
from qrig.tools.importing.formats import open_source
from qrig.tools.importing.merging import Merger, Tally
from qrig.tools.importing.source import Source
from qrig.tools.output import reserved


def _keep_original(source: Source, logs: Path, position: int) -> None:
    copy = logs / source.name
    while copy.exists():
        copy = logs / f"{position}-{copy.name}"
    copy.write_bytes(source.data)


def write_run(files: Sequence[Path], out: Path) -> tuple[RunFolder, list[Tally]]:
    """Writes all but the summary and the report. The tallies go with `manifest.imports`."""
    if not files:
        raise InputError("give at least one file to import.")
    # With this suffix, `out` still counts as empty.
    with reserved(out, ""), tempfile.TemporaryDirectory(suffix=".partial", dir=out) as staging:
        merger, sources = Merger(), [open_source(path) for path in files]
        names = new_board_names(sources)
        samples, logs = Path(staging, "samples"), Path(staging, "logs")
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
