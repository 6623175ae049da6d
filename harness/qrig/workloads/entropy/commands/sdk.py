import shlex
from pathlib import Path
from typing import Annotated

import typer

from qrig.cli.terminal import out
from qrig.workloads.entropy.client.sdk import install


def sdk(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A prefix, such as /usr/local.")],
) -> None:
    for path in install(folder):
        out.print(f"Wrote {path}", soft_wrap=True)
    search, sample = (
        shlex.quote(str(folder / each)) for each in ("lib/pkgconfig", "share/qrig/sample.c")
    )
    out.print(
        f"\nexport PKG_CONFIG_PATH={search}\n"
        f"cc {sample} $(pkg-config --cflags --libs qrig) -o sample",
        soft_wrap=True,
    )
