"""The open connections: how many there may be, and how long each may take."""

import contextlib
import socket
import threading
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    connections: int = 256
    request_seconds: float = 10  # also for a handshake, and for taking a reply
    # Long, because a client that has to reconnect counts that in what it measures.
    idle_seconds: float = 3600
    body_bytes: int = 65536


class Connections:
    """A socket's own timeout starts anew with every byte, so deadlines are kept here."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._deadlines: dict[socket.socket, float] = {}
        self._strangers: list[socket.socket] = []  # not authenticated yet, the oldest first
        self._lock = threading.Lock()

    def admit(self, link: socket.socket) -> bool:
        """The oldest stranger makes room, so that strangers cannot keep the applications out."""
        with self._lock:
            if len(self._deadlines) >= self._limits.connections:
                if not self._strangers:
                    return False
                self._cut(self._strangers[0])
            self._deadlines[link] = time.monotonic() + self._limits.request_seconds
            self._strangers.append(link)
            return True

    def trust(self, link: socket.socket) -> None:
        with self._lock, contextlib.suppress(ValueError):
            self._strangers.remove(link)

    def allow(self, link: socket.socket, seconds: float) -> None:
        """Raises TimeoutError if it is too late."""
        with self._lock:
            if link not in self._deadlines:
                raise TimeoutError
            self._deadlines[link] = time.monotonic() + seconds

    def end(self, link: socket.socket) -> None:
        with self._lock:
            self._cut(link)

    def end_overdue(self) -> None:
        with self._lock:
            now = time.monotonic()
            for link in [link for link, deadline in self._deadlines.items() if deadline < now]:
                self._cut(link)

    def _cut(self, link: socket.socket) -> None:
        self._deadlines.pop(link, None)
        with contextlib.suppress(ValueError):
            self._strangers.remove(link)
        # SSLSocket's own shutdown drops TLS, and the link's thread would go on in the clear.
        with contextlib.suppress(OSError):
            socket.socket.shutdown(link, socket.SHUT_RDWR)
