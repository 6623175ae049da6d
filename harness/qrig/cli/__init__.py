"""The `qrig` command: one module for each subcommand, each a thin caller of the API."""

import sys
from importlib.metadata import version


def version_line() -> str:
    return f"qrig {version('qeaas-rig')}"


def main() -> None:
    # Typer would load pydantic to read this one flag, and take longer over it than over --help.
    if sys.argv[1:] == ["--version"]:
        print(version_line())
        return
    from qrig.cli import app

    app.run()
