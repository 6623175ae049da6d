"""JSON over Tornado's HTTP/1.1 server, with or without mutual TLS. It runs in one thread."""

import abc
import asyncio
import contextlib
import json
import socket
import ssl
from collections.abc import Coroutine
from datetime import UTC, datetime
from http import HTTPStatus
from typing import IO, Any

from tornado import httputil, netutil
from tornado.http1connection import HTTP1ConnectionParameters, HTTP1ServerConnection

from qrig.services.json_server.connections import Connection, Limits, TlsConnection, first_to_go
from qrig.services.json_server.messages import RefusedError, Reply, Request
from qrig.services.log_limit import LogLimit

_HEADERS = {
    "Content-Type": "application/json",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}


class _Exchange(httputil.HTTPMessageDelegate):
    """One request and its reply."""

    def __init__(self, server: "JsonServer", http: Any) -> None:
        self._server, self._http, self._connection = server, http, http.stream

    def headers_received(self, start_line: Any, headers: httputil.HTTPHeaders) -> None:
        method, target, _ = start_line
        self._request = Request(self._connection.application, method, target, headers, bytearray())
        limits, length = self._server.limits, headers.get("Content-Length", "")
        # After a reply that comes before the body, Tornado closes the connection.
        if method not in ("GET", "POST"):
            self._refuse(HTTPStatus.NOT_IMPLEMENTED, "the methods are GET and POST")
        elif len(list(headers.get_all())) > limits.headers:
            self._refuse(HTTPStatus(431), f"a request may have {limits.headers} headers at most")
        elif "Transfer-Encoding" in headers:
            self._refuse(HTTPStatus.LENGTH_REQUIRED, "send the body with a Content-Length")
        elif length.isdecimal() and float(length) > limits.body_bytes:
            self._refuse(HTTPStatus(413), f"a body may have {limits.body_bytes} bytes at most")
        elif length and not self._connection.closed():
            # A client with Nagle's algorithm holds its body back until its head is acknowledged.
            self._connection.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)

    def data_received(self, chunk: bytes) -> None:
        self._request.body.extend(chunk)

    def finish(self) -> None:
        # Tornado goes on with requests that it had read before the close. Each could cost a key.
        if self._connection.closed():
            return
        # A slow answer does not count against the client.
        self._connection.allow(self._server.limits.idle_seconds, answering=True)
        self._server.spawn(self._connection, self._answer())

    async def _answer(self) -> None:
        try:
            self._send(await self._server.answer(self._request))
        except RefusedError as refusal:
            self._refuse(refusal.status, str(refusal))

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self._send(Reply({"message": message}, status))

    def _send(self, reply: Reply) -> None:
        self._connection.allow(self._server.limits.request_seconds, answering=True)
        self._server.note(self._server.log_line(self._request, reply))
        body = (json.dumps(reply.content) if reply.text is None else reply.text).encode()
        headers = httputil.HTTPHeaders(_HEADERS | {"Content-Length": str(len(body))})
        headers.update(reply.headers)
        if reply.cookie:
            headers["Set-Cookie"] = reply.cookie
        start_line = httputil.ResponseStartLine("HTTP/1.1", reply.status, reply.status.phrase)
        # The head and the body leave in one write.
        self._http.write_headers(start_line, headers, body * (self._request.method != "HEAD"))
        self._http.finish()


class JsonServer(httputil.HTTPServerConnectionDelegate, abc.ABC):
    tls: ssl.SSLContext | None = None
    applications: tuple[str, ...] = ()  # the common names that have a share of their own

    def __init__(self, limits: Limits, log: IO[bytes] | None) -> None:
        self.limits, self._log = limits, log
        self.displaced = self.refused = 0
        self._open: set[Connection] = set()
        self._tasks: set[asyncio.Task[None]] = set()  # the event loop does not keep them alive
        self._failures = LogLimit(self.note)

    @abc.abstractmethod
    async def answer(self, request: Request) -> Reply:
        """May raise RefusedError."""

    @abc.abstractmethod
    def log_line(self, request: Request, reply: Reply) -> str:
        """It must quote nothing that the client sent."""

    def note(self, text: str) -> None:
        if self._log:
            # A full disk must not cost a reply, which may hold a key that has left its store.
            with contextlib.suppress(OSError):
                self._log.write(f"{datetime.now(UTC):%FT%T.%fZ} {text}\n".encode())

    async def serve(self, listener: socket.socket) -> None:
        """Until it is cancelled."""
        listener.setblocking(False)
        stop_accepting = netutil.add_accept_handler(listener, self._accept)
        try:
            while True:
                await asyncio.sleep(1)
                self._failures.sum_up()
        finally:
            stop_accepting()
            for connection in list(self._open):
                connection.close()
            self._failures.sum_up(is_the_end=True)

    def spawn(self, connection: Connection, work: Coroutine[None, None, None]) -> None:
        """An error in `work` closes the connection, and is logged."""

        def end(task: asyncio.Task[None]) -> None:
            self._tasks.remove(task)
            if not task.cancelled() and (error := task.exception()):
                connection.close(error)

        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(end)

    def start_request(self, server_conn: object, request_conn: object) -> _Exchange:
        return _Exchange(self, request_conn)

    def _accept(self, link: socket.socket, address: tuple[str, int]) -> None:
        if self.tls:
            try:
                link.getpeername()  # fails after a reset, on which wrap_socket leaks its socket
                link = self.tls.wrap_socket(link, server_side=True, do_handshake_on_connect=False)
            except OSError as error:
                link.close()
                self._note_failure(address[0], error)
                return
        kind = TlsConnection if self.tls else Connection
        connection = kind(link, address[0], self.limits, self._forget)
        self._make_way(None)
        self._open.add(connection)
        self.spawn(connection, self._greet(connection))

    async def _greet(self, connection: Connection) -> None:
        if isinstance(connection, TlsConnection) and not connection.closed():
            await connection.wait_for_handshake()
            subject: Any = (connection.socket.getpeercert() or {}).get("subject", ())
            names = [value for part in subject for key, value in part if key == "commonName"]
            if len(names) == 1 and names[0] in self.applications:
                self._make_way(names[0])
                connection.application = names[0]
        limits = HTTP1ConnectionParameters(max_body_size=self.limits.body_bytes)
        HTTP1ServerConnection(connection, limits).start_serving(self)

    def _make_way(self, application: str | None) -> None:
        share = [each for each in self._open if each.application == application]
        if len(share) < self.limits.connections:
            return
        if not (leaving := first_to_go(share)):
            self.refused += 1
            raise ConnectionRefusedError
        self.displaced += 1
        leaving.close(ConnectionAbortedError())

    def _forget(self, connection: Connection) -> None:
        self._open.discard(connection)
        if connection.error:
            self._note_failure(connection.address, connection.error)

    def _note_failure(self, address: str, error: BaseException) -> None:
        # Never the error's text, which might quote a key.
        reason = error.reason if isinstance(error, ssl.SSLError) else None
        self._failures.offer(f"connection from {address} failed: {reason or type(error).__name__}")
