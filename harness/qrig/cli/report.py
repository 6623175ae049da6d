from pathlib import Path
from typing import Annotated

import typer

from qrig.api.results import write_for_paper, write_report
from qrig.core.errors import InputError
from qrig.store.run_folder import open_run


def report(
    runs: Annotated[list[Path], typer.Argument(help="Run folders.")],
    for_paper: Annotated[
        bool,
        typer.Option(
            "--for-paper", help="Also write PDF, SVG, LaTeX and Markdown files, in RUN/paper."
        ),
    ] = False,
    width: Annotated[
        str | None,
        typer.Option(metavar="LENGTH", help="In print: column (default), page, or such as 122mm."),
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Print only these cells. Repeatable.")
    ] = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Those of the combined table, such as cost,heap,flash."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the files for print go.")
    ] = None,
) -> None:
    if out and len(runs) > 1:
        raise InputError("--out takes one run, since the files of several have the same names.")
    # A mistyped folder stops the command before it rewrites anything.
    for run in runs:
        open_run(run)
    for run in runs:
        if for_paper or only or columns or out or width is not None:
            choices = {"only": only or (), "columns": columns or ()}
            files = write_for_paper(run, out, width="column" if width is None else width, **choices)
            print(write_report(run), files[0].parent, sep="\n")
        else:
            print(write_report(run))
