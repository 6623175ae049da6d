"""The top level of the command line: its options, its signals and its exit status."""

import io
import logging
import signal
import sys
from typing import Annotated

import typer

from qrig.cli import version_line
from qrig.cli.commands import Commands
from qrig.cli.terminal import LogHandler, say_error
from qrig.core.errors import InputError, QrigError

app = typer.Typer(
    cls=Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(version_line())
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Measure what post-quantum security and quantum entropy cost on small devices."""


def run() -> None:
    # Whatever the locale: an export must not vary with it, nor a run end in an encoding error.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    logger = logging.getLogger("qrig")
    logger.addHandler(LogHandler())
    logger.setLevel(logging.INFO)
    # A CI runner or a closed terminal gets the same orderly stop as Ctrl-C. Under nohup,
    # hang-ups stay ignored.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    try:
        app(prog_name="qrig")
    except (QrigError, OSError) as error:
        say_error(str(error), error)
        sys.exit(2 if isinstance(error, InputError) else 1)
