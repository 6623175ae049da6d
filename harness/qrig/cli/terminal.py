"""What the commands share: consoles, messages and options."""

import logging
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

# Markup and emoji are off because users' names pass through here.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)

RigOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A rig file. Without one the boards are host and rv32."),
]


class LogHandler(logging.Handler):
    """Prints through the console, so that messages appear above the progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        style = "yellow" if record.levelno >= logging.WARNING else None
        err.print(record.getMessage(), style=style, soft_wrap=True)


def say_error(message: str, error: BaseException | None = None) -> None:
    err.print(f"qrig: {message}", style="red", soft_wrap=True)
    for note in getattr(error, "__notes__", []):
        err.print(note, soft_wrap=True)
