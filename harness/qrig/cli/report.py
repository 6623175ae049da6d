from pathlib import Path
from typing import Annotated

import typer

from qrig.api.results import write_for_paper, write_report
from qrig.store.run_folder import open_run


def report(
    runs: Annotated[list[Path], typer.Argument(help="Run folders.")],
    for_paper: Annotated[
        bool,
        typer.Option(
            "--for-paper", help="Also write PDF, SVG, LaTeX and Markdown files, in RUN/paper."
        ),
    ] = False,
) -> None:
    # A mistyped folder stops the command before it rewrites anything.
    for run in runs:
        open_run(run)
    for run in runs:
        print(write_report(run))
        if for_paper:
            print(write_for_paper(run)[0].parent)
