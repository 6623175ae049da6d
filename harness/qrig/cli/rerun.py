from pathlib import Path
from typing import Annotated

import typer

from qrig.api import rerunning
from qrig.cli import terminal
from qrig.cli.compare import print_comparison
from qrig.cli.run import measuring, print_outcome
from qrig.core.labels import typed_labels


def rerun(
    run: Annotated[Path, typer.Argument(help="A run folder.")],
    *,
    rig: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your rig file, in place of the run's.")
    ] = None,
    campaign: Annotated[
        str | None, typer.Option(metavar="FILE", help="Your copy of the run's campaign.")
    ] = None,
    board: terminal.BoardOption = None,
    trust: Annotated[
        bool, typer.Option("--trust", help="Use the devices, servers and code that the run names.")
    ] = False,
    out: terminal.OutOption = None,
    label: terminal.LabelOption = None,
    fail_above: Annotated[
        float | None, terminal.percent_option("Exit 1 as `qrig compare` would.")
    ] = None,
) -> None:
    with measuring() as show:
        again = rerunning.rerun(
            run,
            rig=rig,
            campaign=campaign,
            boards=board or (),
            trust=trust,
            out=out,
            labels=typed_labels(label),
            fail_above=fail_above,
            on_progress=show,
        )
    print_comparison(again.comparison)
    for sentence in again.advice:
        terminal.out.print(sentence, style="yellow", soft_wrap=True)
    page = again.run.folder / "comparison.html"
    page.write_text(again.comparison.html(), encoding="utf-8")
    terminal.out.print(f"Comparison: {page}", soft_wrap=True)
    print_outcome(again.run)
    raise typer.Exit(0 if again.ok else 1)
