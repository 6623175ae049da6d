from pathlib import Path
from typing import Annotated

import typer

from qrig.api import merging
from qrig.cli import terminal
from qrig.store.run_folder import open_run


def merge(
    runs: Annotated[list[Path], typer.Argument(help="Run folders, or a folder that holds them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The new run folder.")],
) -> None:
    merged = merging.merge(runs, out)
    # Late, because the numerical libraries slow every command's start.
    from qrig.report.merged import kept_apart

    for caveat in kept_apart(open_run(out).manifest):
        terminal.out.print(caveat.text, style="yellow", soft_wrap=True)
    for problem in merged.problems:
        terminal.out.print(problem, style="yellow", soft_wrap=True)
    terminal.out.print(f"Report: {merged.report}", soft_wrap=True)
