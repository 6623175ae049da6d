"""Writing a run's files."""

from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from qrig.core.errors import InputError
from qrig.core.widths import inches
from qrig.store.export import export
from qrig.store.run_folder import open_run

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


def write_for_paper(
    folder: str | Path,
    out: str | Path | None = None,
    *,
    width: str | float = "column",
    only: str | Sequence[str] = (),
    columns: str | Sequence[str] = (),
) -> list[Path]:
    """Writes figures as PDF and SVG, and tables as LaTeX and Markdown, by default in `paper`
    inside the run folder. The keywords are the options of `qrig report`."""
    run, wide = open_run(folder), inches(width)
    from qrig.report import combined, publication
    from qrig.report.results import load_results

    chosen = combined.chosen_columns(
        run.manifest, [columns] if isinstance(columns, str) else columns
    )
    results = load_results(run).only([only] if isinstance(only, str) else only)
    out = run.path / "paper" if out is None else Path(out)
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {out}: {error.strerror}") from error
    return publication.write_files(results, out, wide, chosen)
