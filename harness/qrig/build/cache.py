"""Cache entries that are whole or absent, whatever interrupts or damages them."""

import functools
import hashlib
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import filelock

from qrig.core.errors import QrigError

_LOCK_SECONDS = 1800
_SEAL = "seal"
# A file that changed this recently could change again and keep the same time.
_COARSEST_FILE_TIME_NS = 2 * 10**9


def files_below(folder: Path) -> list[Path]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if path.parent.name != "__pycache__"]


def hash_contents(files: Iterable[tuple[str, bytes]]) -> str:
    """A SHA-256 of the files' names and contents, in any order."""
    digests = sorted({(name, hashlib.sha256(content).digest()) for name, content in files})
    return hashlib.sha256(
        b"".join(name.encode() + b"\0" + sha for name, sha in digests)
    ).hexdigest()


def hash_files(root: Path, files: Iterable[Path]) -> str:
    return hash_contents((file.relative_to(root).as_posix(), file.read_bytes()) for file in files)


def _digest(entry: Path) -> str:
    return hash_files(entry, [path for path in files_below(entry) if path != entry / _SEAL])


@functools.lru_cache
def _digest_while_unchanged(entry: Path, _changed: frozenset[tuple[Path, int]]) -> str:
    return _digest(entry)


def _current_digest(entry: Path) -> str:
    """A run asks several times, so the files are read again only if one has changed."""
    changed = {path: path.stat().st_ctime_ns for path in files_below(entry)}
    if time.time_ns() - max(changed.values(), default=0) < _COARSEST_FILE_TIME_NS:
        return _digest(entry)
    return _digest_while_unchanged(entry, frozenset(changed.items()))


def is_sound(entry: Path) -> bool:
    """Whether it is there, with every file as it was made."""
    try:
        return (entry / _SEAL).read_bytes() == _current_digest(entry).encode()
    except OSError:
        return False


def ensure(entry: Path, make: Callable[[Path], Path]) -> Path:
    """Unless a sound entry exists, `make` gets a scratch folder and returns the entry within it."""
    try:
        with filelock.FileLock(f"{entry}.lock", timeout=_LOCK_SECONDS):
            if is_sound(entry):
                return entry
            for abandoned in [entry, *entry.parent.glob(f"{entry.name}.scratch-*")]:
                shutil.rmtree(abandoned, ignore_errors=True)
            with tempfile.TemporaryDirectory(
                prefix=f"{entry.name}.scratch-", dir=entry.parent, ignore_cleanup_errors=True
            ) as scratch:
                made = make(Path(scratch))
                (made / _SEAL).write_text(_digest(made))
                made.rename(entry)
            return entry
    except filelock.Timeout:
        raise QrigError(f"another process has been making {entry} for over 30 minutes") from None
