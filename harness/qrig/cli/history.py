from pathlib import Path
from typing import Annotated

import typer

from qrig.api import histories
from qrig.cli.terminal import glob_option, out, percent_option

_MOST_EVENTS, _MOST_LINES = 5, 40


def _print(found: histories.History) -> None:
    # Late, because the numerical libraries slow every command's start.
    from qrig.report.history.page import events, percent
    from qrig.report.wording import counted

    timeline = found._timeline
    for sentence in found.left_out:
        out.print(sentence, style="yellow", soft_wrap=True)
    changes = list(events(timeline))
    out.print(
        f"{counted(len(timeline.nights), 'run')}, up to {timeline.nights[-1].name}. "
        f"Figures changed at {len(changes) or 'none'} of them.",
        soft_wrap=True,
    )
    for night, steps, what_else in reversed(changes[:_MOST_EVENTS]):
        largest = f"{percent(steps[0])} in the {steps[0].figure} of {steps[0].line.key.cell}"
        out.print(
            f"{night.name}: {counted(len(steps), 'step')}, the largest {largest}", soft_wrap=True
        )
        for sentence in what_else[:_MOST_EVENTS]:
            out.print(f"  {sentence}", soft_wrap=True)
    if found._gate:
        out.print(found._gate.outcome, style="bold" if found.ok else "bold red", soft_wrap=True)
    objections = [*found.regressions, *found.unchecked]
    for sentence in objections[:_MOST_LINES]:
        out.print(f"  {sentence}", style="red", soft_wrap=True)
    if objections[_MOST_LINES:]:
        out.print(f"  and {len(objections) - _MOST_LINES:,} more, on the page.", style="red")
    if found.regressions:
        out.print('If that is intended, run this again with --accept "the reason".')


def history(
    runs: Annotated[list[Path], typer.Argument(help="Run folders, or a folder that holds them.")],
    *,
    fail_above: Annotated[
        float | None,
        percent_option("Exit 1 if the newest run is credibly this much over the accepted level."),
    ] = None,
    metric: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Gate only on cost, heap or flash. Repeatable."),
    ] = None,
    only: Annotated[str | None, glob_option("Show, gate or accept only these cells.")] = None,
    accept: Annotated[
        str | None,
        typer.Option(metavar="REASON", help="Record the newest run as the accepted level."),
    ] = None,
    accepted: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="That record. Default: accepted.json beside the runs."),
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option(
            "--out", metavar="DIR", help="For the page, CSV and JSON. Default: beside the runs."
        ),
    ] = None,
) -> None:
    found = histories.history(
        runs,
        fail_above=fail_above,
        metric=metric or (),
        only=only,
        accept=accept,
        accepted=accepted,
    )
    _print(found)
    if accept:
        out.print(f"Accepted the levels of {found._timeline.nights[-1].name}.", soft_wrap=True)
    out.print(f"History: {found.write(folder)}", soft_wrap=True)
    raise typer.Exit(0 if found.ok else 1)
