import contextlib
import os
import shutil
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from qrig.cli.terminal import RigOption
from qrig.core.errors import InputError
from qrig.workloads.token.api import open_token
from qrig.workloads.token.commands.codes import CodeReader
from qrig.workloads.token.commands.options import Board, Storage
from qrig.workloads.token.extension import manifests
from qrig.workloads.token.extension.host import converse


def _lasting_options(
    rig: Path | None, board: str | None, storage: str | None, pinentry: str
) -> list[str]:
    """Opening the token also builds its firmware, which a browser would not wait for."""
    if not (program := shutil.which(pinentry)):
        raise InputError(f"there is no program {pinentry}. Install one, such as pinentry-qt.")
    with open_token(rig, board, storage, CodeReader()) as token:
        given = {"rig": rig and rig.absolute(), "board": board, "storage": token.file}
    given["pinentry"] = Path(program).absolute()
    return [f"--{name}={value}" for name, value in given.items() if value]


def host(
    install: Annotated[
        bool, typer.Option("--install", help="Tell your browsers of this token.")
    ] = False,
    uninstall: Annotated[bool, typer.Option("--uninstall", help="Undo that.")] = False,
    browser: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only chromium, chrome or firefox. Repeatable."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Take the place of another Web eID program.")
    ] = False,
    extension: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Also allow this Chromium extension. Repeatable."),
    ] = None,
    pinentry: Annotated[
        str, typer.Option(metavar="PROGRAM", help="What asks for the PIN.")
    ] = "pinentry",
    storage: Storage = None,
    rig: RigOption = None,
    board: Board = None,
) -> None:
    """Answer the Web eID browser extension. After --install, the browser runs this itself."""
    if install and uninstall:
        raise InputError("give --install or --uninstall, and not both.")
    if install:
        options = _lasting_options(rig, board, storage, pinentry)
        for path in manifests.install(browser or (), options, extension or (), force=force):
            print(f"Wrote {path}")
    elif uninstall:
        lines = [f"Removed {path}" for path in manifests.uninstall(browser or ())]
        print("\n".join(lines) or "No manifest of qrig's is installed.")
    elif sys.stdin.isatty():
        raise InputError("this is for a browser to run. --install tells your browsers of it.")
    else:
        with (
            contextlib.suppress(EOFError, BrokenPipeError),
            open(0, "rb", buffering=0, closefd=False) as reader,
            open(os.dup(1), "wb") as writer,
        ):
            # A stray line on standard output would end the conversation.
            os.dup2(2, 1)
            converse(reader, writer, partial(open_token, rig, board, storage), pinentry)
