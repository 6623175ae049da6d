"""Where the shipped files and the cache are."""

import os
from pathlib import Path

import platformdirs

from qrig.core.errors import InputError

_PACKAGE = Path(__file__).resolve().parent.parent


def _shipped(name: str) -> Path:
    # A wheel carries these inside the package; a checkout has them at its root.
    packaged = _PACKAGE / f"_{name}"
    return packaged if packaged.is_dir() else _PACKAGE.parent.parent / name


TARGETS = _shipped("targets")
CONFIGS = _shipped("configs")
NOTEBOOKS = _shipped("notebooks")
EXAMPLE_RUN = _shipped("results") / "example"


def cache_folder(name: str) -> Path:
    root = os.environ.get("QRIG_CACHE") or platformdirs.user_cache_dir("qrig")
    folder = Path(root).expanduser().resolve() / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot use the cache at {folder}: {error.strerror}. "
            "Set QRIG_CACHE to a folder that you can write to."
        ) from error
    return folder
