"""What the commands share: consoles, messages and options."""

import logging
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from qrig.core.errors import InputError

# Markup and emoji are off because users' names pass through here.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)

RigOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A rig file. Without one the boards are host and rv32."),
]
BoardOption = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Use only this board. Repeatable.")
]
LabelOption = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=VALUE", help="Record this with the run. Repeatable."),
]
OutOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The run folder. Default: under results/.")
]
SourceOption = Annotated[
    str, typer.Option(metavar="SPEC", help="system, quantis:pci:N, quantis:usb:N or device:PATH.")
]
ClaimOption = Annotated[
    float, typer.Option(metavar="BITS", help="The min-entropy of a raw byte from the device.")
]
AlarmBitsOption = Annotated[
    int, typer.Option(metavar="N", help="A health test of a sound device fails once in 2^N.")
]
PkiOption = Annotated[Path, typer.Option(metavar="DIR", help="The folder of certificates.")]


def _percent(typed: str) -> float:
    try:
        return float(typed.strip().removesuffix("%"))
    except ValueError:
        raise typer.BadParameter(f"{typed!r} is not a percentage, such as 5 or 2.5.") from None


def percent_option(description: str) -> object:
    return typer.Option(metavar="PERCENT", parser=_percent, help=description)


def glob_option(description: str) -> object:
    return typer.Option(metavar="GLOB", help=description)


class LogHandler(logging.Handler):
    """Prints through the console, so that messages appear above the progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        style = "yellow" if record.levelno >= logging.WARNING else None
        err.print(record.getMessage(), style=style, soft_wrap=True)


def say_error(message: str, error: BaseException | None = None) -> None:
    err.print(f"qrig: {message}", style="red", soft_wrap=True)
    for note in getattr(error, "__notes__", []):
        err.print(note, soft_wrap=True)


def write_new(path: Path, content: str | bytes) -> None:
    try:
        with path.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
    except FileExistsError:
        raise InputError(f"{path} exists, and is never overwritten. Give another name.") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    out.print(f"Wrote {path}", soft_wrap=True)
