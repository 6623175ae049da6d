from pathlib import Path
from typing import Annotated

import typer

from qrig.api.results import write_report
from qrig.store.run_folder import open_run


def report(runs: Annotated[list[Path], typer.Argument(help="Run folders.")]) -> None:
    """Rewrite each run's report.html and summary.csv."""
    # A mistyped folder stops the command before it rewrites anything.
    for run in runs:
        open_run(run)
    for run in runs:
        print(write_report(run))
