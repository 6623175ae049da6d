from typing import Annotated

import typer

from qrig.api.doctor import diagnose
from qrig.cli.terminal import RigOption, out


def doctor(
    rig: RigOption = None,
    install: Annotated[
        bool, typer.Option("--install", help="Install missing system packages with apt-get.")
    ] = False,
) -> None:
    checks = diagnose(rig, install=install)
    width = max(len(check.name) for check in checks)
    for check in checks:
        line = f"{'ok' if check.ok else 'MISSING':7} {check.name:{width}}  {check.detail}"
        out.print(line, style=None if check.ok else "red", soft_wrap=True)
    if not all(check.ok for check in checks):
        if not install and any(check.detail.startswith("install ") for check in checks):
            out.print("On Debian or Ubuntu, `qrig doctor --install` installs missing packages.")
        raise typer.Exit(1)
