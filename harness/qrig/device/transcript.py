"""A console as lines, with everything that crosses it logged and no secret in the log."""

import time
from typing import IO, Protocol

_LONGEST_LINE = 4096


class Console(Protocol):
    """The console of a running board."""

    def write(self, data: bytes) -> None: ...

    def read(self, deadline: float) -> bytes:
        """Some bytes, or none at the deadline. Raises EOFError once the board has stopped."""


class Transcript:
    def __init__(self, console: Console, log: IO[bytes]) -> None:
        self.console = console
        self._log = log
        self._secrets: set[bytes] = set()
        self.unfinished = b""

    def hide(self, secret: bytes) -> None:
        """In case the board prints it, as Zephyr does at the debug level."""
        self._secrets |= {secret, secret.hex().encode()} - {b""}

    def _hidden(self, line: bytes) -> bytes:
        for secret in sorted(self._secrets, key=len, reverse=True):
            line = line.replace(secret, b"[hidden]")
        return line

    def write(self, line: bytes, *, shown_as: bytes | None = None) -> None:
        self._log.write(b"> " + (shown_as or line))
        self.console.write(line)

    def read_line(self, deadline: float) -> bytes | None:
        """None at the deadline."""
        while b"\n" not in self.unfinished:
            if len(self.unfinished) > _LONGEST_LINE:
                return self.finish_line()
            if time.monotonic() >= deadline:
                return None
            self.unfinished += self.console.read(deadline)
        line, _, self.unfinished = self.unfinished.partition(b"\n")
        self._log.write(b"< " + self._hidden(line) + b"\n")
        return line

    def finish_line(self) -> bytes:
        """Logs and returns what has arrived since the last line end."""
        line, self.unfinished = self.unfinished, b""
        if line:
            self._log.write(b"< " + self._hidden(line) + b"\n")
        return line

    def quotable(self, lines: list[bytes]) -> list[bytes]:
        return [self._hidden(line) for line in lines]
