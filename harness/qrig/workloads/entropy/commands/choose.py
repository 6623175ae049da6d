from pathlib import Path
from typing import Annotated, Any

import typer

from qrig.cli.tables import print_table
from qrig.cli.terminal import out
from qrig.workloads.entropy.choosing import tables
from qrig.workloads.entropy.choosing.api import rankings_of


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


def choose(
    run: Annotated[Path, typer.Argument(help="A run folder with handshakes, and refills.")],
    level: Annotated[int | None, _option("N", "The least NIST level, from 1 to 5.")] = None,
    heap: Annotated[str | None, _option("BYTES", "The heap that there is for it.")] = None,
    flash: Annotated[str | None, _option("BYTES", "The most flash for the whole image.")] = None,
    refill_every: Annotated[str, _option("TIME", "Such as 60s, 5min or 1h.")] = "60s",
    idle_timeout: Annotated[str, _option("TIME", "When the server closes a session.")] = "300s",
    battery: Annotated[str | None, _option("ENERGY", "Its capacity, such as 7400mWh.")] = None,
    idle_power: Annotated[str | None, _option("POWER", "Between refills, such as 20uW.")] = None,
    by: Annotated[
        str | None, _option("WHAT", "cost, bytes or energy. Default: energy, if it was measured.")
    ] = None,
    board: Annotated[str | None, _option("NAME", "Use only this board's figures.")] = None,
    only: Annotated[str | None, _option("GLOB", "Consider only the handshakes that match.")] = None,
) -> None:
    results, limits, rankings = rankings_of(run, board, only, locals())
    for ranking in rankings:
        out.print(tables.verdict(results, ranking), style="bold", soft_wrap=True)
    for ranking in rankings:
        shown = (
            tables.fitting_table(results, ranking, limits),
            tables.others_table(results, ranking),
        )
        for table in filter(None, shown):
            print_table(table)
    raise typer.Exit(not any(ranking.fitting for ranking in rankings))
