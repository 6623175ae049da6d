"""A lock for each board, which holds while esptool has the port or the port is away."""

import contextlib
import fcntl
import hashlib
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from qrig.boards.esp32.holders import holders
from qrig.boards.faults import BoardUnusableError
from qrig.common import threads


class BusyError(BoardUnusableError):
    """Somebody else has the board."""


def _open(identity: str) -> tuple[Path, int]:
    # Shared by every user of the machine, unlike the cache.
    folder = next(
        (f for f in ("/run/lock", "/tmp") if os.access(f, os.W_OK)), tempfile.gettempdir()
    )
    path = Path(folder, f"qrig-{hashlib.sha256(identity.encode()).hexdigest()[:16]}.lock")
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
    try:
        with contextlib.suppress(FileExistsError):
            descriptor = os.open(path, flags | os.O_CREAT | os.O_EXCL)
            os.fchmod(descriptor, 0o444)
            return path, descriptor
        return path, os.open(path, flags)
    except OSError as error:
        raise BoardUnusableError(f"cannot open the lock file {path}: {error.strerror}") from error


def _take(descriptor: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            threads.sleep(threads.NAP_SECONDS)
        else:
            return True


@contextlib.contextmanager
def locked(identity: str, what: str, *, seconds: float = 0) -> Iterator[None]:
    """The kernel drops the lock when the process dies, so none is ever stale."""
    path, descriptor = _open(identity)
    try:
        is_ours = _take(descriptor, seconds)
        if is_ours:
            yield
    finally:
        os.close(descriptor)
    if not is_ours:
        owners = holders(path)
        if any(owner.endswith(f"(process {os.getpid()})") for owner in owners):
            raise BusyError(f"{what} is in use for another board of this rig")
        raise BusyError(f"{what} is locked by {', '.join(owners) or 'another qrig'}")
