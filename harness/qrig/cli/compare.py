from pathlib import Path
from typing import Annotated

import typer

from qrig.api import comparing
from qrig.cli.terminal import glob_option, out, percent_option
from qrig.core.errors import InputError


def print_comparison(comparison: comparing.Comparison) -> None:
    # Late, because the plotting libraries take a second to load.
    from qrig.cli.tables import print_table
    from qrig.report.compare import views

    found = comparison._diff
    for table in [*views.change_tables(found), *filter(None, [found.differences])]:
        print_table(table)
    for sentence in found.explanations:
        out.print(sentence, soft_wrap=True)
    for why, names in found.missing.items():
        out.print(f"\n{why}", style="bold")
        out.print("\n".join(f"  {name}" for name in names), soft_wrap=True)
    out.print(f"\n{views.METHOD}", soft_wrap=True)
    for warning in found.warnings:
        out.print(warning.text, style="yellow", soft_wrap=True)
    out.print(f"\n{found.tally}", soft_wrap=True)
    if found.outcome:
        out.print(found.outcome, style="bold" if comparison.ok else "bold red", soft_wrap=True)
    for objection in found.objections:
        out.print(f"  {objection}", style="red", soft_wrap=True)


def compare(
    base: Annotated[Path, typer.Argument(help="The run to compare against.")],
    new: Annotated[Path, typer.Argument(help="The run to judge.")],
    *,
    fail_above: Annotated[
        float | None,
        percent_option(
            "Exit 1 if a cell is credibly this much worse, fails more, or is unchecked."
        ),
    ] = None,
    margin: Annotated[
        float | None,
        percent_option("What counts as equivalent. Default: 5, or a lower --fail-above."),
    ] = None,
    metric: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="Such as flash or heap. Default: time or instructions."
        ),
    ] = None,
    only: Annotated[str | None, glob_option("Compare only these cells.")] = None,
    base_only: Annotated[str | None, glob_option("Take only these cells from BASE.")] = None,
    new_only: Annotated[str | None, glob_option("Take only these cells from NEW.")] = None,
    markdown: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write it for a pull request.")
    ] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a page.")] = None,
) -> None:
    for option, path in (("--markdown", markdown), ("--html", html)):
        if path and (path.is_dir() or not path.parent.is_dir()):
            raise InputError(f"{option}: give a file in a folder that exists, not {path}.")
    comparison = comparing.compare(
        base,
        new,
        fail_above=fail_above,
        margin=margin,
        metric=metric,
        only=only,
        base_only=base_only,
        new_only=new_only,
    )
    print_comparison(comparison)
    for path, make in ((markdown, comparison.markdown), (html, comparison.html)):
        if path:
            path.write_text(make(), encoding="utf-8")
    raise typer.Exit(0 if comparison.ok else 1)
