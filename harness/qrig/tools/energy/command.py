from pathlib import Path
from typing import Annotated, Any

import typer

from qrig.tools.energy.api import import_energy

_PANEL = "Where the header does not say"


def _column(what: str) -> Any:
    return typer.Option(metavar="COLUMN", help=f"The column of the {what}.", rich_help_panel=_PANEL)


def _unit(symbol: str) -> Any:
    choices = f"{symbol}, m{symbol}, u{symbol} or n{symbol}."
    return typer.Option(metavar="UNIT", help=choices, rich_help_panel=_PANEL)


def energy(
    run: Annotated[Path, typer.Argument(help="A run folder.")],
    trace: Annotated[Path, typer.Argument(help="A power meter's CSV, recorded during the run.")],
    board: Annotated[
        str | None, typer.Option(metavar="NAME", help="The board that the meter was on.")
    ] = None,
    marker: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The marker's column, such as D0.")
    ] = None,
    marker_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV that has the marker on its own.")
    ] = None,
    threshold: Annotated[float, typer.Option(help="The marker is high above this.")] = 0.5,
    volts: Annotated[
        float | None, typer.Option(help="The supply, if the trace has only current.")
    ] = None,
    time: Annotated[str | None, _column("time")] = None,
    current: Annotated[str | None, _column("current")] = None,
    power: Annotated[str | None, _column("power")] = None,
    voltage: Annotated[str | None, _column("voltage")] = None,
    time_unit: Annotated[str | None, _unit("s")] = None,
    current_unit: Annotated[str | None, _unit("A")] = None,
    power_unit: Annotated[str | None, _unit("W")] = None,
    voltage_unit: Annotated[str | None, _unit("V")] = None,
) -> None:
    options = dict(locals())
    print(import_energy(options.pop("run"), **options))
