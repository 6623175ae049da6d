"""Child processes that cannot outlive the harness, and waits that always end."""

import contextlib
import os
import select
import signal
import subprocess
import sys
import time
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, ClassVar, Self

from qrig.core import threads
from qrig.core.errors import QrigError

Command = Sequence[str | Path]
PASSWORD_VARIABLE = "QRIG_WIFI_PASSWORD"
_GRACE_SECONDS = 5


def _tethered(command: Command, death_signal: str) -> list[str]:
    # The kernel signals the child when its parent dies, which covers kill -9.
    return ["setpriv", "--pdeathsig", death_signal, "--", *map(str, command)]


def environment() -> dict[str, str]:
    """What children inherit. None of them needs the Wi-Fi password, so none can leak it."""
    return {key: value for key, value in os.environ.items() if key != PASSWORD_VARIABLE}


def _signal_group(process: subprocess.Popen[bytes], number: int) -> None:
    if process.poll() is None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, number)


def _end(process: subprocess.Popen[bytes]) -> None:
    try:
        _signal_group(process, signal.SIGTERM)
        process.wait(_GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        pass
    finally:
        _signal_group(process, signal.SIGKILL)
        process.wait()


class ToolError(QrigError):
    """A program failed or ran out of time. `output` is all that it printed."""

    def __init__(self, what: str, output: str) -> None:
        tail = "\n".join(line[:400] for line in output.splitlines()[-25:])
        super().__init__(f"{what}:\n{tail}" if tail else what)
        self.output = output


def _output_of(process: subprocess.Popen[bytes], name: str | Path, seconds: float) -> str:
    deadline = time.monotonic() + seconds
    while True:
        try:
            return process.communicate(timeout=threads.NAP_SECONDS)[0].decode(errors="replace")
        except subprocess.TimeoutExpired as waiting:
            threads.check()
            if time.monotonic() > deadline:
                so_far = (waiting.output or b"").decode(errors="replace")
                raise ToolError(f"{name} did not finish within {seconds:g} s", so_far) from None


def run_tool(
    command: Command,
    *,
    seconds: float,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> str:
    """Runs a program to its end and returns all that it printed."""
    with subprocess.Popen(
        _tethered(command, "TERM"),
        cwd=cwd,
        env=environment() if env is None else env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        try:
            output = _output_of(process, command[0], seconds)
        finally:
            _end(process)
    if process.returncode != 0:
        raise ToolError(f"{command[0]} {describe_exit(process.returncode)}", output)
    return output


def exchange(command: Command, given: bytes, *, seconds: float) -> bytes:
    """What a program writes to standard output for this input. Either may be a secret."""
    __tracebackhide__ = True
    try:
        done = subprocess.run(
            _tethered(command, "KILL"),
            input=given,
            env=environment(),
            capture_output=True,
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise ToolError(f"{command[0]} did not finish within {seconds:g} s", "") from None
    if done.returncode != 0:
        said = done.stderr.decode(errors="replace")
        raise ToolError(f"{command[0]} {describe_exit(done.returncode)}", said)
    return done.stdout


def describe_exit(status: int) -> str:
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"


class SilenceError(EOFError):
    """A child is still running, but its answer is late."""


class Child:
    """A long-lived process, spoken to over its standard input and output."""

    _started: ClassVar["weakref.WeakValueDictionary[int, Child]"] = weakref.WeakValueDictionary()

    def __init__(
        self,
        command: Command,
        errors: IO[bytes] | int | None,
        env: Mapping[str, str] | None = None,
        *,
        death_signal: str = "KILL",
    ) -> None:
        # Its own session keeps a terminal's Ctrl-C from it, which would look like a crash.
        self._process = subprocess.Popen(
            _tethered(command, death_signal),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=environment() | dict(env or {}),
            bufsize=0,
            start_new_session=True,
        )
        assert self._process.stdin
        assert self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._readable = select.poll()
        self._readable.register(self._output, select.POLLIN)
        self._unread = b""
        self._started[self.pid] = self

    @classmethod
    def of_module(cls, module: str, arguments: Command, errors: int | None = None) -> Self:
        """Runs a module of the same qrig as this process's, however that one was found."""
        command = [sys.executable, "-P", "-m", module, *arguments]
        return cls(command, errors, {"PYTHONPATH": os.pathsep.join(sys.path)})

    @classmethod
    def running(cls) -> list[int]:
        """The process ids of all that have not been stopped."""
        children = filter(None, (reference() for reference in cls._started.valuerefs()))
        return [child.pid for child in children if child._process.returncode is None]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    @property
    def pid(self) -> int:
        return self._process.pid

    def write(self, data: bytes) -> None:
        # If it has died, the next read says so.
        with contextlib.suppress(BrokenPipeError):
            self._input.write(data)

    def read(self, deadline: float) -> bytes:
        """Some output, or none at the deadline. Raises EOFError once the process has ended."""
        if not self._readable.poll(max(0.0, deadline - time.monotonic()) * 1000):
            return b""
        if data := os.read(self._output.fileno(), 65536):
            return data
        self.wait(_GRACE_SECONDS)
        raise EOFError(self.ending() or "closed its output")

    def read_line(self, seconds: float) -> bytes:
        """Raises EOFError, with the end of a sentence, if no line comes. Do not mix with `read`."""
        deadline = time.monotonic() + seconds
        while b"\n" not in self._unread:
            if time.monotonic() >= deadline:
                raise SilenceError(f"did not answer in {seconds:g} s")
            self._unread += self.read(deadline)
        line, _, self._unread = self._unread.partition(b"\n")
        return line

    def wait(self, seconds: float) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)

    def ending(self) -> str | None:
        """How the process ended, or None while it runs."""
        status = self._process.poll()
        return None if status is None else describe_exit(status)

    def stop(self, *, patience: float = 0) -> int:
        """Closes its input, gives it `patience` seconds to leave by itself, then ends it."""
        self._input.close()
        try:
            self.wait(patience)
        finally:
            _end(self._process)
            self._output.close()
        return self._process.returncode
