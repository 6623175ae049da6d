"""Runs on one machine take turns at its processors, so that none lengthens another's times."""

import contextlib
import logging
import os
import time
from collections.abc import Iterator
from pathlib import Path

from qrig.core import lock_files
from qrig.core.errors import QrigError

_log = logging.getLogger(__name__)
FOLDER_VARIABLE = "QRIG_TURNS"
# Longer than a boot of any shipped campaign. A run that is suspended keeps its turn for ever.
_PATIENCE_SECONDS = 1800


def _open(name: str, stack: contextlib.ExitStack) -> int:
    path = Path(os.environ.get(FOLDER_VARIABLE) or lock_files.shared_folder(), name)
    try:
        descriptor = lock_files.open_lock(path)
    except OSError as error:
        raise QrigError(
            f"cannot open the lock file {path}: {error.strerror}. Set {FOLDER_VARIABLE} to a "
            "folder that every run on this machine can write to."
        ) from error
    stack.callback(os.close, descriptor)
    return descriptor


class Turns:
    """One run's."""

    def __init__(self) -> None:
        self._has_waited = self._has_given_up = False

    def _wait_for(self, descriptor: int, deadline: float, *, shared: bool = False) -> bool:
        if lock_files.take(descriptor, 0, shared=shared):
            return True
        if not self._has_waited:
            self._has_waited = True
            _log.info("Another qrig is using this machine's processors. Taking turns with it.")
        return lock_files.take(descriptor, deadline - time.monotonic(), shared=shared)

    @contextlib.contextmanager
    def take(self, *, alone: bool) -> Iterator[bool]:
        """Gives whether the turn came. Work that is not timed need not be alone, and shares one."""
        deadline = time.monotonic() + (0 if self._has_given_up else _PATIENCE_SECONDS)
        with contextlib.ExitStack() as stack:
            turn, queue = _open("qrig-turn.lock", stack), _open("qrig-next-turn.lock", stack)
            # Whoever waits holds the queue, or a run would take its turn straight back.
            is_ours = self._wait_for(queue, deadline) and self._wait_for(
                turn, deadline, shared=not alone
            )
            lock_files.release(queue)
            if not (is_ours or self._has_given_up):
                self._has_given_up = True
                _log.warning("No turn came in %g s. Carrying on without.", _PATIENCE_SECONDS)
            yield is_ours
