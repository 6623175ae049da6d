"""What the optional estimator library needs. As a program, installs the missing system packages."""

import importlib.metadata
import logging
import os
import sys
import sysconfig
from pathlib import Path

from qrig.build import packages, tools
from qrig.core.errors import InputError, QrigError
from qrig.core.processes import ToolError, run_tool

DISTRIBUTION = "sp800-90b"
_PINNED = f"{DISTRIBUTION}==0.1.1"
_PYTHON_HEADERS = "python3-dev"


def _header(name: str, package: str) -> tools.Tool:
    return tools.Tool(name, (package,), ("g++", "-include", name, "-E", "-xc++", os.devnull))


_NEEDED_TO_BUILD = (
    tools.Tool("g++", ("g++",), ("g++", "--version")),
    _header("divsufsort.h", "libdivsufsort-dev"),
    _header("bzlib.h", "libbz2-dev"),
)


def require() -> str:
    """Returns the library's version."""
    tools.require([tools.SETPRIV])
    try:
        run_tool([sys.executable, "-P", "-c", "import sp800_90b"], seconds=60)
    except ToolError as error:
        cause = (error.output.strip() or str(error)).splitlines()[-1]
        system = " ".join([*tools.packages_of(_NEEDED_TO_BUILD), _PYTHON_HEADERS])
        raise InputError(
            f"qrig assess needs NIST's estimators, which did not load ({cause}). "
            "In a checkout, run `make estimators`. Otherwise, on Debian or Ubuntu:\n"
            f"    sudo apt-get install {system}\n"
            f"    {sys.executable} -m pip install --use-pep517 {_PINNED}"
        ) from None
    return importlib.metadata.version(DISTRIBUTION)


def install_system_packages() -> None:
    missing = tools.packages_of(tools.missing_from(_NEEDED_TO_BUILD))
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        missing.append(_PYTHON_HEADERS)
    if missing:
        packages.install(missing)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        install_system_packages()
    except QrigError as failure:
        sys.exit(str(failure))
