import sys
from pathlib import Path
from typing import Annotated

import typer

from qrig.api.results import export_csv


def export(run: Annotated[Path, typer.Argument(help="A run folder.")]) -> None:
    """Write a run to standard output as CSV, one row for each sample."""
    export_csv(run, sys.stdout)
    sys.stdout.flush()
