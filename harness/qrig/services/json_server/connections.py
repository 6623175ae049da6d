"""What Tornado lacks: a share of the connections for each client, and a deadline for a request
that is shorter than the one for an idle connection."""

import asyncio
import json
import socket
from collections import Counter
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass

from tornado.iostream import IOStream, SSLIOStream

_NO_REQUEST_LINE = rb"\A(?![^\n]* HTTP/)[^\r\n]+\r?\n"
_BARE_400 = b"HTTP/1.1 400 Bad Request\r\n\r\n"
_JSON_400 = b"HTTP/1.1 400 Bad Request\r\nContent-Type: application/json\r\n\r\n%b" % (
    json.dumps({"message": "the request line, a header or Content-Length is malformed"}).encode()
)


@dataclass(frozen=True)
class Limits:
    connections: int = 256  # for each application, and for all strangers together
    request_seconds: float = 10  # also for a handshake, and for taking a reply
    # Long, because a client that has to reconnect counts that in what it measures.
    idle_seconds: float = 3600
    body_bytes: int = 65536
    headers: int = 100


class Connection(IOStream):
    application: str | None = None  # None for a stranger, who is not authenticated
    _is_idle = False
    _deadline: asyncio.TimerHandle | None = None

    def __init__(
        self,
        link: socket.socket,
        address: str,
        limits: Limits,
        on_close: Callable[["Connection"], None],
    ) -> None:
        super().__init__(link, max_buffer_size=4 * limits.body_bytes)
        self.address, self._limits, self._on_close = address, limits, on_close
        super().set_nodelay(True)
        self.allow(limits.request_seconds)

    def allow(self, seconds: float, *, answering: bool = False) -> None:
        """Replaces the deadline."""
        loop = asyncio.get_running_loop()
        self.since, self.is_being_answered, self._is_idle = loop.time(), answering, False
        if self._deadline:
            self._deadline.cancel()
        if not self.closed():
            self._deadline = loop.call_later(seconds, self.close, TimeoutError())

    def read_until_regex(self, regex: bytes, max_bytes: int | None = None) -> Awaitable[bytes]:
        """Tornado waits here for a request's head. What is not HTTP need not end like one."""
        # The request's first bytes may have been read with the one before, or during its answer.
        is_idle = not self._read_buffer_size
        self.allow(self._limits.idle_seconds if is_idle else self._limits.request_seconds)
        self._is_idle = is_idle
        return super().read_until_regex(regex + b"|" + _NO_REQUEST_LINE, max_bytes)

    def read_from_fd(self, buf: bytearray | memoryview) -> int | None:
        if (count := super().read_from_fd(buf)) and self._is_idle:
            self.allow(self._limits.request_seconds)
        return count

    def write(self, data: bytes | memoryview) -> "asyncio.Future[None]":
        """Tornado's own refusal has no body, and every error of ours has one."""
        return super().write(_JSON_400 if data == _BARE_400 else data)

    def set_nodelay(self, value: bool) -> None:
        """Tornado would turn Nagle's algorithm on again after each reply."""

    def close_fd(self) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._on_close(self)
        super().close_fd()


class TlsConnection(Connection, SSLIOStream):
    pass


def first_to_go(share: Collection[Connection]) -> Connection | None:
    """The address that has the most gives up the one that has waited longest. An application's
    answer may hold a key that has left its store, so that connection never goes."""
    held = Counter(each.address for each in share)
    return min(
        (each for each in share if not (each.application and each.is_being_answered)),
        key=lambda each: (-held[each.address], each.is_being_answered, each.since),
        default=None,
    )
