"""Reading run folders."""

from pathlib import Path
from typing import TextIO

from qrig.store.export import export
from qrig.store.run_folder import open_run


def export_csv(folder: str | Path, out: TextIO) -> None:
    """Writes a run as tidy CSV, one row for each sample."""
    export(open_run(folder), out)


def write_report(folder: str | Path) -> Path:
    """Rewrites a run's summary.csv and report.html, and returns the report's path."""
    run = open_run(folder)
    # Late, because the plotting libraries take a second to load.
    from qrig.analysis import report

    report.write_report(run)
    return run.report
