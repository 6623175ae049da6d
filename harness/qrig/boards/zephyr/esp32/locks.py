"""A lock for each board, which holds while esptool has the port or the port is away."""

import contextlib
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from qrig.boards.zephyr.esp32.holders import holders
from qrig.core import lock_files
from qrig.device.faults import BoardUnusableError


class BusyError(BoardUnusableError):
    """Somebody else has the board."""


def _open(identity: str) -> tuple[Path, int]:
    name = f"qrig-{hashlib.sha256(identity.encode()).hexdigest()[:16]}.lock"
    path = lock_files.shared_folder() / name
    try:
        return path, lock_files.open_lock(path)
    except OSError as error:
        raise BoardUnusableError(f"cannot open the lock file {path}: {error.strerror}") from error


@contextlib.contextmanager
def locked(identity: str, what: str, *, seconds: float = 0) -> Iterator[None]:
    path, descriptor = _open(identity)
    try:
        is_ours = lock_files.take(descriptor, seconds)
        if is_ours:
            yield
    finally:
        os.close(descriptor)
    if not is_ours:
        owners = holders(path)
        if any(owner.endswith(f"(process {os.getpid()})") for owner in owners):
            raise BusyError(f"{what} is in use for another board of this rig")
        raise BusyError(f"{what} is locked by {', '.join(owners) or 'another qrig'}")
