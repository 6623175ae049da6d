"""Lock files that every user of the machine shares, unlike the cache.

The kernel drops a lock when its process dies, so none is ever stale.
"""

import contextlib
import fcntl
import os
import stat
import tempfile
import time
from pathlib import Path

from qrig.core import threads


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


def take(descriptor: int, seconds: float, kind: int = fcntl.LOCK_EX) -> bool:
    deadline = time.monotonic() + seconds
    while True:
        try:
            fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            threads.sleep(threads.NAP_SECONDS)
        else:
            return True
