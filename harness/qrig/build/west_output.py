"""The files of a west build that an image consists of."""

import shutil
from pathlib import Path

from qrig.common.errors import QrigError

BINARY, ELF, RUNNERS, SETTINGS = "zephyr.bin", "zephyr.elf", "runners.yaml", ".config"
_KEPT = (BINARY, ELF, RUNNERS, SETTINGS)


def is_whole(entry: Path) -> bool:
    return all((entry / file).is_file() for file in _KEPT)


def keep(build: Path, entry: Path) -> Path:
    """Copies them from a build folder to a new one."""
    entry.mkdir()
    try:
        for file in _KEPT:
            shutil.copy(build / "zephyr" / file, entry)
    except FileNotFoundError as error:
        raise QrigError(
            f"west left no {Path(error.filename).name}. Turn sysbuild off: "
            "west config build.sysbuild false"
        ) from None
    return entry
