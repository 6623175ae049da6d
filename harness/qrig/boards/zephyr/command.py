from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.table import Table

from qrig.boards.zephyr import discovery as api
from qrig.boards.zephyr.settings import PLATFORMS
from qrig.campaign.rig_file import load_rig
from qrig.cli.terminal import out, say_error, write_new
from qrig.core.errors import InputError, QrigError

_STARTER = Path("rig.toml")


def _show(sightings: list[api.Sighting]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in ("Board", "Port", "Adapter", "Chip", "MAC"):
        table.add_column(column, overflow="fold", no_wrap=column == "MAC")
    for each in sightings:
        chip = (each.chip.description, each.chip.mac) if each.chip else (each.machine or "unknown",)
        table.add_row(each.name, each.port, each.adapter, *chip)
    out.print(table)
    for each in sightings:
        if not (each.chip or each.machine):
            say_error(f"{each.name}: {each.trouble}")
        elif each.chip and each.chip.family not in PLATFORMS:
            say_error(f"{each.name}: qrig builds for {', '.join(PLATFORMS)} only.")


def _scan(write: Path | None) -> bool:
    if not (sightings := api.scan()):
        raise QrigError(
            "no port looks like an ESP32 board's (CP210x, CH340, FTDI or USB-JTAG). Check the "
            "cable, since some only charge. `qrig simulate` makes boards to practise on."
        )
    _show(sightings)
    if text := api.starter_text(sightings):
        if write is None and _STARTER.exists():
            out.print(f"{_STARTER} is left as it is. `--write FILE` makes a new rig file.")
        else:
            write_new(write or _STARTER, text)
    return all(each.chip for each in sightings)


def boards(
    rig: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Look up this rig's boards, and no others.")
    ] = None,
    write: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The rig file to make. Default: rig.toml.")
    ] = None,
    from_map: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Make it from a twister hardware map.")
    ] = None,
    write_map: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write --rig's boards as a hardware map.")
    ] = None,
) -> None:
    if (rig and (write or from_map)) or (write_map and not rig):
        raise InputError("--write-map goes with --rig. --write and --from-map go without it.")
    if rig and not rig.exists():
        raise InputError(f"{rig} does not exist. To make it: qrig boards --write {rig}")
    if from_map:
        write_new(write or _STARTER, api.rig_text_from_map(from_map))
    elif write_map:
        write_new(write_map, api.map_text(load_rig(rig)))
    elif rig:
        _show(sightings := api.look_up(load_rig(rig)))
        raise typer.Exit(0 if all(each.chip or each.machine for each in sightings) else 1)
    elif not _scan(write):
        raise typer.Exit(1)
