from pathlib import Path
from typing import Annotated

import typer

from qrig.api.results import write_report
from qrig.tools.importing.folder import write_run


def import_(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help="QEaaS serial logs, libcoap-pqc-bench CSV or qrig exports."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The new run folder.")],
) -> None:
    run, tallies = write_run(files, out)
    for path, record, tally in zip(files, run.manifest.imports, tallies, strict=True):
        counts = ", ".join(f"{what} {count:,}" for what, count in vars(tally).items())
        print(f"{path} ({record.kind}): {counts}")
        for note in record.notes:
            print(f"  {note}")
    print(write_report(run.path))
