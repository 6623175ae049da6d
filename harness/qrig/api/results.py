"""Reading run folders."""

from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from qrig.core.errors import InputError
from qrig.store.export import export
from qrig.store.run_folder import open_run

if TYPE_CHECKING:
    import pandas as pd

# The analysis is imported late throughout, because its libraries take a second to load.


def export_csv(folder: str | Path, out: TextIO) -> None:
    """Writes a run as tidy CSV, one row for each sample."""
    export(open_run(folder), out)


def write_report(folder: str | Path) -> Path:
    """Rewrites a run's summary.csv, pairs.csv and report.html, and returns the report's path."""
    run = open_run(folder)
    from qrig.report import report

    report.write_report(run)
    return run.report


def write_for_paper(folder: str | Path, out: str | Path | None = None) -> list[Path]:
    """Writes figures as PDF and SVG, and tables as LaTeX and Markdown, by default in `paper`
    inside the run folder."""
    run = open_run(folder)
    from qrig.report import publication
    from qrig.report.results import load_results

    results = load_results(run)
    out = run.path / "paper" if out is None else Path(out)
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {out}: {error.strerror}") from error
    return publication.write_files(results, out)


def load(folder: str | Path) -> "pd.DataFrame":
    """One row for each sample, failed ones too, with the export's columns."""
    run = open_run(folder)
    from qrig.report import frames

    return frames.sample_frame(run)


def summarize(folder: str | Path) -> "pd.DataFrame":
    """One row for each cell and metric, with the columns of summary.csv."""
    run = open_run(folder)
    from qrig.report import frames, summary
    from qrig.report.results import load_results

    return frames.frame(
        run.manifest.schema, summary.SUMMARY_COLUMNS, summary.summary_rows(load_results(run))
    )
