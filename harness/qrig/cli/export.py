import sys
from pathlib import Path
from typing import Annotated

import typer

from qrig.api.results import export_csv


def export(run: Annotated[Path, typer.Argument(help="A run folder.")]) -> None:
    export_csv(run, sys.stdout)
    sys.stdout.flush()
