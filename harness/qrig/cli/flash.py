from typing import Annotated

import typer

from qrig.api.flashing import flash_boards
from qrig.cli.terminal import BoardOption, RigOption, out, say_error


def flash(
    rig: RigOption = None,
    board: BoardOption = None,
    profile: Annotated[
        str | None, typer.Option(metavar="NAME", help="paper, stock or fast (default).")
    ] = None,
    kex: Annotated[
        str | None, typer.Option(metavar="NAME", help="Hold only this key exchange.")
    ] = None,
    sig: Annotated[
        str | None, typer.Option(metavar="NAME", help="Hold only this signature.")
    ] = None,
) -> None:
    outcomes = flash_boards(rig, board or (), profile, kex, sig)
    for ok, sentence in outcomes:
        if ok:
            out.print(sentence, soft_wrap=True)
        else:
            say_error(sentence)
    raise typer.Exit(0 if all(ok for ok, _ in outcomes) else 1)
