"""Running one of our scripts in bash, on this machine or behind `ssh`."""

import os
import select
import shlex
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from importlib import resources
from typing import Self

from qrig.core import threads
from qrig.core.processes import Child, Command

# The script comes on standard input, so that no login shell has to parse it or its arguments.
BASH = ("bash", "--norc", "-c", 'IFS= read -rd "" script; eval "$script"')
# A tethered command is ended after this long without a line from us.
SILENCE_SECONDS = 30
_BEATS_PER_SILENCE = 6
# Whatever comes before this line was printed by the login.
_BEGINNING = b"qrig-begins"
_ERROR_BYTES_KEPT = 65536

Facts = dict[str, list[str]]


def read_facts(lines: Iterable[bytes]) -> Facts:
    """Of `key=value` lines. A key that was not given, or only without a value, has none."""
    facts: Facts = defaultdict(list)
    for line in lines:
        key, _, value = line.decode(errors="replace").partition("=")
        if value := "".join(filter(str.isprintable, value)).strip():
            facts[key].append(value)
    return facts


def _script(name: str) -> str:
    return (resources.files(__package__) / "scripts" / f"{name}.sh").read_text()


class Shell(Child):
    """Its waits raise TimeoutError at their deadline, and EOFError once it has ended."""

    def __init__(self, command: Command, *, tethered: bool = False) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        # A jump host's ssh does not inherit BatchMode, and could open a window to ask.
        super().__init__(command, self._errors, {"SSH_ASKPASS_REQUIRE": "never"})
        os.set_blocking(self._input.fileno(), False)
        self._writable = select.poll()
        self._writable.register(self._input, select.POLLOUT)
        self._is_tethered = tethered
        self._last_sent = time.monotonic()
        self._unread = b""
        self.has_begun = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._errors:
            self.stop(patience=1)

    def begin(self, script: str, arguments: Sequence[object], seconds: float) -> None:
        preamble = f"printf '\\n%s\\n' {_BEGINNING.decode()}; set -- "
        preamble += shlex.join(map(str, arguments))
        self.write("\n".join([preamble, _script("common"), _script(script), "\0"]).encode())
        deadline = time.monotonic() + seconds
        while self.read_line(deadline - time.monotonic()) != _BEGINNING:
            pass
        self.has_begun = True

    def write(self, data: bytes, seconds: float = 120) -> None:
        """`seconds` is how long it may take nothing in."""
        left, self._last_sent = memoryview(data), time.monotonic()
        while left:
            if self._writable.poll(threads.NAP_SECONDS * 1000):
                try:
                    left = left[os.write(self._input.fileno(), left) :]
                except BrokenPipeError:
                    return  # the next read says why
                self._last_sent = time.monotonic()
            elif time.monotonic() > self._last_sent + seconds:
                raise TimeoutError
            threads.check()

    def _more(self, deadline: float) -> bytes:
        threads.check()
        quiet = time.monotonic() - self._last_sent
        if self._is_tethered and quiet > SILENCE_SECONDS / _BEATS_PER_SILENCE:
            self.write(b"\n")
        return super().read(min(deadline, time.monotonic() + threads.NAP_SECONDS))

    def read(self, deadline: float) -> bytes:
        data, self._unread = self._unread, b""
        while not (data := data or self._more(deadline)) and time.monotonic() < deadline:
            pass
        return data

    def read_line(self, seconds: float) -> bytes:
        deadline = time.monotonic() + seconds
        while b"\n" not in self._unread:
            if time.monotonic() >= deadline:
                raise TimeoutError
            self._unread += self._more(deadline)
        line, _, self._unread = self._unread.partition(b"\n")
        return line

    def read_to_the_end(self, seconds: float) -> bytes:
        """Raises EOFError only if it failed."""
        deadline, pieces = time.monotonic() + seconds, []
        try:
            while time.monotonic() < deadline:
                pieces.append(self.read(deadline))
        except EOFError:
            if self.status != 0:
                raise
            return b"".join(pieces)
        raise TimeoutError

    @property
    def status(self) -> int | None:
        return self._process.poll()

    @property
    def errors(self) -> str:
        """The end of its standard error."""
        file = self._errors.fileno()
        start = max(0, os.fstat(file).st_size - _ERROR_BYTES_KEPT)
        return os.pread(file, _ERROR_BYTES_KEPT, start).decode(errors="replace")
