"""Where the token is."""

from typing import Annotated

import typer

from qrig.workloads.token.api import DEFAULT_STORAGE

Board = Annotated[
    str | None, typer.Option(metavar="NAME", help="The board. Without a rig file, host or rv32.")
]
Storage = Annotated[
    str | None,
    typer.Option(
        metavar="FILE", help=f"Where a board without flash keeps it. {DEFAULT_STORAGE} by default."
    ),
]
