"""Sharing compiled objects between images, with ccache if it is installed."""

import os
import shutil
from pathlib import Path

from qrig.build import tools
from qrig.core.paths import cache_folder


def cmake_options(targets: Path) -> list[str]:
    """Sends every compilation through the launcher in that copy of targets/."""
    return [f"-DCMAKE_C_COMPILER_LAUNCHER=sh;{targets}/cmake/compile.sh"]


def environment() -> dict[str, str]:
    """For a build. None of the user's own ccache settings apply, since some allow stale objects."""
    return tools.build_environment() | {
        "QRIG_CCACHE": shutil.which(tools.CCACHE.program) or "",
        "CCACHE_CONFIGPATH": os.devnull,
        "CCACHE_DIR": str(cache_folder("objects")),
        "CCACHE_MAXSIZE": "1G",
        # The launcher keeps the build folder out of the objects.
        "CCACHE_NOHASHDIR": "1",
        # By default it goes by the compiler's date, which says nothing of what a wrapper runs.
        "CCACHE_COMPILERCHECK": "%compiler% -v; cksum %compiler%",
    }
