"""Cache entries that are whole or absent, whatever interrupts their making."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import filelock

from qrig.common.errors import QrigError

_LOCK_SECONDS = 1800


def files_below(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"]


def hash_files(root: Path, files: Iterable[Path]) -> str:
    """A SHA-256 of the files' contents and their names below the root."""
    digest = hashlib.sha256()
    for name in sorted({file.relative_to(root).as_posix() for file in files}):
        digest.update(name.encode() + b"\0" + hashlib.sha256((root / name).read_bytes()).digest())
    return digest.hexdigest()


def ensure(entry: Path, make: Callable[[Path], Path], is_sound: Callable[[Path], bool]) -> Path:
    """Unless a sound entry exists, `make` gets a scratch folder and returns the entry within it."""
    try:
        with filelock.FileLock(f"{entry}.lock", timeout=_LOCK_SECONDS):
            if entry.is_dir() and is_sound(entry):
                return entry
            for abandoned in [entry, *entry.parent.glob(f"{entry.name}.scratch-*")]:
                shutil.rmtree(abandoned, ignore_errors=True)
            with tempfile.TemporaryDirectory(
                prefix=f"{entry.name}.scratch-", dir=entry.parent, ignore_cleanup_errors=True
            ) as scratch:
                make(Path(scratch)).rename(entry)
            return entry
    except filelock.Timeout:
        raise QrigError(f"another process has been making {entry} for over 30 minutes") from None
