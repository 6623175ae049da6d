"""Installing system packages, on Debian and its relatives."""

import contextlib
import logging
import os
import shutil
import subprocess

from qrig.core.errors import QrigError
from qrig.core.processes import run_tool

_log = logging.getLogger(__name__)


def available(alternatives: str) -> str:
    """Of a|b, the first package that apt can install, or else the last."""
    *preferred, last = alternatives.split("|")
    for name in preferred if shutil.which("apt-cache") else ():
        with contextlib.suppress(QrigError):
            if "Version:" in run_tool(["apt-cache", "show", name], seconds=60):
                return name
    return last


def install(packages: list[str]) -> None:
    names = " ".join(map(available, packages))
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    if not all(shutil.which(program) for program in [*as_root, "apt-get"]):
        raise QrigError(f"this needs apt-get and root. Install the equivalents of: {names}")
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q"]
    try:
        # These keep the terminal, since sudo may ask for a password. One broken repository
        # fails the update, yet the packages may still be there.
        _log.info("Some system packages are missing. Updating apt's lists")
        subprocess.run([*apt, "update"], timeout=600, check=False)
        names = " ".join(map(available, packages))
        _log.info("Installing these system packages with apt-get: %s", names)
        subprocess.run(
            [*apt, "install", "--yes", "--no-install-recommends", *names.split()],
            timeout=3600,
            check=True,
        )
    except subprocess.SubprocessError as error:
        raise QrigError(f"apt-get could not install {names}: {error}") from error
