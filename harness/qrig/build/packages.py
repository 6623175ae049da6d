"""Installing system packages, on Debian and its relatives."""

import logging
import os
import shutil
import subprocess

from qrig.common.errors import QrigError

_log = logging.getLogger(__name__)


def install(packages: list[str]) -> None:
    names = " ".join(packages)
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    if not all(shutil.which(program) for program in [*as_root, "apt-get"]):
        raise QrigError(f"this needs apt-get and root. Install the equivalents of: {names}")
    _log.info("Installing these system packages with apt-get: %s", names)
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q"]
    try:
        # These keep the terminal, since sudo may ask for a password. One broken repository
        # fails the update, yet the packages may still be there.
        subprocess.run([*apt, "update"], timeout=600, check=False)
        subprocess.run(
            [*apt, "install", "--yes", "--no-install-recommends", *packages],
            timeout=3600,
            check=True,
        )
    except subprocess.SubprocessError as error:
        raise QrigError(f"apt-get could not install {names}: {error}") from error
