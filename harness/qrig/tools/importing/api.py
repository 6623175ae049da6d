"""Making a run from files that were measured elsewhere."""

from collections.abc import Iterable
from pathlib import Path

from qrig.api.results import write_report
from qrig.tools.importing.folder import write_run


def import_run(files: str | Path | Iterable[str | Path], out: str | Path) -> Path:
    """Reads serial logs, libcoap-pqc-bench CSV and exports into one new run folder, with its
    summary and report. Returns the folder."""
    paths = [files] if isinstance(files, str | Path) else files
    run, _ = write_run([Path(path) for path in paths], Path(out))
    write_report(run.path)
    return run.path
