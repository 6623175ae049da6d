"""Messages that clients can cause, and so must not be able to fill a disk with."""

import threading
import time
from collections.abc import Callable

LINES_A_MINUTE = 100


class LogLimit:
    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write
        self._lines, self._began = 0, time.monotonic()
        self._lock = threading.Lock()

    def offer(self, line: str) -> None:
        self.sum_up()
        with self._lock:
            self._lines += 1
            if self._lines <= LINES_A_MINUTE:
                self._write(line)

    def sum_up(self, *, is_the_end: bool = False) -> None:
        """After each minute, and at the end, says how many were left out."""
        with self._lock:
            if is_the_end or time.monotonic() - self._began >= 60:
                if (left_out := self._lines - LINES_A_MINUTE) > 0:
                    self._write(f"{left_out} more messages about clients were left out")
                self._lines, self._began = 0, time.monotonic()
