"""A server in a process of its own, which prints one line: its port, or why it cannot start."""

import asyncio
import contextlib
import errno
import gc
import json
import logging
import os
import socket
from collections.abc import Callable
from typing import IO, TYPE_CHECKING

from qrig.core.errors import InputError, QrigError
from qrig.core.processes import Child
from qrig.services.addresses import with_port

if TYPE_CHECKING:  # The parent has no need to load Tornado.
    from qrig.services.json_server.server import JsonServer

_START_SECONDS = 30
_REMEDIES = {
    errno.EADDRINUSE: "Stop what uses it, or give another --port.",
    errno.EADDRNOTAVAIL: "Give --bind an address of this machine.",
    errno.EACCES: "Give a --port above 1023.",
}


def _say(**answer: object) -> None:
    print(json.dumps(answer), flush=True)


def _listen(address: tuple[str, int]) -> socket.socket:
    is_ipv6 = ":" in address[0]
    family = socket.AF_INET6 if is_ipv6 else socket.AF_INET
    try:
        return socket.create_server(
            address, family=family, backlog=socket.SOMAXCONN, dualstack_ipv6=is_ipv6
        )
    except OSError as error:
        code = error.errno or 0
        cause = f"{os.strerror(code)}. {_REMEDIES.get(code, '')}"
        raise InputError(f"cannot listen on {with_port(*address)}: {cause}") from None


def serve(
    make: Callable[[int, IO[bytes] | None], "JsonServer"],
    address: tuple[str, int],
    log: str,
    note: str,
) -> None:
    """The child's side. `make` gets the port and the open log, and may raise QrigError."""
    # Tornado's messages quote clients, and have no limit. The server logs each failure itself.
    logging.disable()
    with contextlib.ExitStack() as stack:
        try:
            file = stack.enter_context(open(log, "ab", buffering=0)) if log else None
        except OSError as error:
            return _say(error=f"cannot write {log}: {error.strerror}")
        try:
            listener = stack.enter_context(_listen(address))
            server = make(port := listener.getsockname()[1], file)
        except QrigError as error:
            return _say(error=str(error))
        # A full collection would otherwise add milliseconds to some call.
        gc.freeze()
        server.note(note)
        _say(port=port)
        return asyncio.run(server.serve(listener))


class ServerProcess:
    """The parent's side. `name` starts its errors."""

    def __init__(self, child: Child, name: str) -> None:
        self._child, self._name = child, name
        try:
            answer = json.loads(child.read_line(_START_SECONDS))
        except EOFError as ending:
            raise QrigError(f"{name} {ending}") from None
        if "error" in answer:
            raise InputError(f"{name} {answer['error']}".rstrip())
        self.port = int(answer["port"])

    def check(self) -> None:
        """Raises QrigError if it has stopped."""
        if ending := self._child.ending():
            raise QrigError(f"{self._name} {ending}")
