from typing import Annotated

import typer

from qrig.api.machine import build_images
from qrig.cli.terminal import RigOption


def build(
    campaign: Annotated[
        str | None, typer.Argument(help="Build what this campaign needs. Default: each profile.")
    ] = None,
    rig: RigOption = None,
) -> None:
    programs = build_images(rig, campaign)
    width = max(12, *map(len, programs))
    for name, program in programs.items():
        print(f"{name:{width}} {program}")
