import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from qrig.api.runs import Run, resume_run, run_campaign
from qrig.cli import terminal
from qrig.cli.progress import progress_display
from qrig.core.errors import InputError
from qrig.core.labels import typed_labels
from qrig.runner.progress import Progress

_INTERRUPTED = 130
_MOST_PROBLEMS_SHOWN = 10


@contextlib.contextmanager
def measuring() -> Iterator[Callable[[Progress], None]]:
    try:
        with progress_display() as show:
            yield show
    except KeyboardInterrupt as interruption:
        terminal.say_error("interrupted.", interruption)
        raise typer.Exit(_INTERRUPTED) from None


def print_outcome(finished: Run) -> None:
    terminal.out.print(f"Report: {finished.report}", soft_wrap=True)
    for problem in finished.problems[:_MOST_PROBLEMS_SHOWN]:
        terminal.say_error(problem)
    if (more := len(finished.problems) - _MOST_PROBLEMS_SHOWN) > 0:
        terminal.say_error(f"and {more} more, listed in the report.")


def run(
    campaign: Annotated[
        str | None,
        typer.Argument(
            help="A campaign file, or a shipped one, such as paper (default), quick or primitives."
        ),
    ] = None,
    rig: terminal.RigOption = None,
    board: terminal.BoardOption = None,
    only: Annotated[
        str | None, typer.Option(metavar="GLOB", help="Run only cells whose names match.")
    ] = None,
    iterations: Annotated[
        int | None, typer.Option(metavar="N", help="Iterations of each cell.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Seed for the blocks' order.")
    ] = None,
    out: terminal.OutOption = None,
    label: terminal.LabelOption = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Finish an interrupted run.")
    ] = None,
) -> None:
    others = (campaign, rig, board or None, only, iterations, seed, out, label or None)
    if resume is not None and any(option is not None for option in others):
        raise InputError("--resume takes every setting from the run folder. Give it alone.")
    with measuring() as show:
        if resume is not None:
            finished = resume_run(resume, on_progress=show)
        else:
            finished = run_campaign(
                "paper" if campaign is None else campaign,
                rig=rig,
                boards=board or (),
                only=only,
                iterations=iterations,
                seed=seed,
                out=out,
                labels=typed_labels(label),
                on_progress=show,
            )
    # Late, because the numerical libraries slow every command's start.
    from qrig.cli.summary import print_summary

    print_summary(finished.folder)
    print_outcome(finished)
    raise typer.Exit(0 if finished.ok else 1)
