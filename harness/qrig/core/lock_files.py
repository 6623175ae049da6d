"""Locks on folders, and on files that every user of the machine shares.

The kernel drops a lock when its process dies, so none is ever stale.
"""

import contextlib
import fcntl
import os
import stat
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from qrig.core import threads
from qrig.core.errors import InputError

_RETRY_SECONDS = 0.02


def shared_folder() -> Path:
    """One that all may write to, or root would choose another than the other users do."""
    for folder in map(Path, ("/run/lock", "/tmp")):
        if os.access(folder, os.W_OK) and folder.stat().st_mode & stat.S_IWOTH:
            return folder
    return Path(tempfile.gettempdir())


def open_lock(path: Path) -> int:
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
    with contextlib.suppress(FileExistsError):
        descriptor = os.open(path, flags | os.O_CREAT | os.O_EXCL)
        os.fchmod(descriptor, 0o444)
        return descriptor
    return os.open(path, flags)


def take(descriptor: int, seconds: float = 0, *, shared: bool = False) -> bool:
    """Whether the lock came in time. It lasts until `release`, or until the file is closed."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            threads.sleep(_RETRY_SECONDS)
        else:
            return True


def release(descriptor: int) -> None:
    fcntl.flock(descriptor, fcntl.LOCK_UN)


@contextlib.contextmanager
def locked_folder(folder: Path, seconds: float = 0, *, shared: bool = False) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        if not take(descriptor, seconds, shared=shared):
            raise InputError(f"another qrig is running in {folder}.")
        yield
    finally:
        os.close(descriptor)
