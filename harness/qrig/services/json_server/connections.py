"""The open connections: how many there may be, and how long each may take."""

import contextlib
import socket
import threading
import time
from collections import Counter
from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    connections: int = 256  # for each application, and for all strangers together
    request_seconds: float = 10  # also for a handshake, and for taking a reply
    # Long, because a client that has to reconnect counts that in what it measures.
    idle_seconds: float = 3600
    body_bytes: int = 65536


@dataclass
class _State:
    address: str
    since: float
    deadline: float
    application: str | None = None  # None for a stranger, who is not authenticated
    is_being_answered: bool = False


class Connections:
    """A socket's own timeout starts anew with every byte, so deadlines are kept here."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._open: dict[socket.socket, _State] = {}
        self._lock = threading.Lock()
        self.displaced = self.refused = 0

    def admit(self, link: socket.socket, address: str) -> None:
        with self._lock:
            self._make_way(None)
            now = time.monotonic()
            self._open[link] = _State(address, now, now + self._limits.request_seconds)

    def trust(self, link: socket.socket, application: str) -> None:
        """Raises ConnectionRefusedError if all of the application's are being answered."""
        with self._lock:
            state = self._state(link)
            self._make_way(application)
            state.application = application

    def allow(self, link: socket.socket, seconds: float, *, answering: bool = False) -> None:
        """Raises TimeoutError if it is too late."""
        with self._lock:
            state, now = self._state(link), time.monotonic()
            state.since, state.deadline, state.is_being_answered = now, now + seconds, answering

    def end(self, link: socket.socket) -> None:
        with self._lock:
            self._cut(link)

    def end_overdue(self) -> None:
        with self._lock:
            now = time.monotonic()
            for link in [link for link, state in self._open.items() if state.deadline < now]:
                self._cut(link)

    def _state(self, link: socket.socket) -> _State:
        if link not in self._open:
            raise TimeoutError
        return self._open[link]

    def _make_way(self, application: str | None) -> None:
        """The address that has the most gives up the one that has waited longest."""
        own = {link: each for link, each in self._open.items() if each.application == application}
        if len(own) < self._limits.connections:
            return
        held = Counter(each.address for each in own.values())
        # An application's answer may hold a key that has left its store.
        ranks = {
            link: (-held[each.address], each.is_being_answered, each.since)
            for link, each in own.items()
            if not (application and each.is_being_answered)
        }
        if not ranks:
            self.refused += 1
            raise ConnectionRefusedError
        self.displaced += 1
        self._cut(min(ranks, key=ranks.__getitem__))

    def _cut(self, link: socket.socket) -> None:
        self._open.pop(link, None)
        # SSLSocket's own shutdown drops TLS, and the link's thread would go on in the clear.
        with contextlib.suppress(OSError):
            socket.socket.shutdown(link, socket.SHUT_RDWR)
