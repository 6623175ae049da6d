"""A server in a process of its own, which prints one line: its port, or why it cannot start."""

import contextlib
import errno
import gc
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from typing import IO

from qrig.core.errors import InputError, QrigError
from qrig.core.processes import Child, Command
from qrig.services.addresses import with_port
from qrig.services.json_server.handler import JsonServer

_START_SECONDS = 30
_REMEDIES = {
    errno.EADDRINUSE: "Stop what uses it, or give another --port.",
    errno.EADDRNOTAVAIL: "Give --bind an address of this machine.",
    errno.EACCES: "Give a --port above 1023.",
}


def _say(**answer: object) -> None:
    print(json.dumps(answer), flush=True)


def serve(
    make: Callable[[IO[bytes] | None], JsonServer], address: tuple[str, int], log: str, note: str
) -> None:
    """The child's side. `make` gets the open log, and may raise QrigError."""
    with contextlib.ExitStack() as stack:
        try:
            file = stack.enter_context(open(log, "ab", buffering=0)) if log else None
        except OSError as error:
            return _say(error=f"cannot write {log}: {error.strerror}")
        try:
            server = stack.enter_context(make(file))
        except QrigError as error:
            return _say(error=str(error))
        except OSError as error:
            remedy = _REMEDIES.get(error.errno or 0, "")
            return _say(error=f"cannot listen on {with_port(*address)}: {error.strerror}. {remedy}")
        # A full collection would otherwise add milliseconds to some call.
        gc.freeze()
        server.note(note)
        _say(port=server.server_address[1])
        return server.serve_forever()


class ServerProcess:
    """The parent's side. `name` starts its errors."""

    def __init__(self, child: Child, name: str) -> None:
        self._child, self._name = child, name
        self.port = _port_of(child, name)

    def check(self) -> None:
        """Raises QrigError if it has stopped."""
        if ending := self._child.ending():
            raise QrigError(f"{self._name} {ending}")


def _port_of(child: Child, name: str) -> int:
    line, deadline = b"", time.monotonic() + _START_SECONDS
    try:
        while not line.endswith(b"\n") and (more := child.read(deadline)):
            line += more
    except EOFError as ending:
        raise QrigError(f"{name} {ending}") from None
    if not line.endswith(b"\n"):
        raise QrigError(f"{name} did not start in {_START_SECONDS} s")
    answer = json.loads(line)
    if "error" in answer:
        raise InputError(f"{name} {answer['error']}".rstrip())
    return int(answer["port"])


@contextlib.contextmanager
def running_module(module: str, arguments: Command) -> Iterator[Child]:
    program = [sys.executable, "-P", "-m", module, *arguments]
    child = Child(program, None, {"PYTHONPATH": os.pathsep.join(sys.path)})
    try:
        yield child
    finally:
        child.stop()
