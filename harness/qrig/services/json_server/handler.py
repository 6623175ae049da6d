"""The HTTP server, with a thread for each connection."""

import contextlib
import json
import re
import socket
import socketserver
import ssl
import sys
from collections.abc import Mapping
from datetime import UTC, datetime
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import IO, Any

from qrig.services.json_server.connections import Connections, Limits
from qrig.services.log_limit import LogLimit


class RefusedError(Exception):
    """Nothing was consumed. The message goes to the client."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class JsonHandler(BaseHTTPRequestHandler):
    server: "JsonServer"
    protocol_version = "HTTP/1.1"
    # The fallback for a malformed request line, which would otherwise get no status line.
    default_request_version = "HTTP/1.0"
    # With room for the largest reply, headers and body leave in one write, and never wait for
    # an acknowledgement.
    wbufsize = 65536
    disable_nagle_algorithm = True

    def answer(self, body: bytes) -> None:
        """Calls `reply`, or raises RefusedError."""
        raise NotImplementedError

    def log_line(self, status: int, content: Mapping[str, Any]) -> str:
        raise NotImplementedError

    def handle(self) -> None:
        connections, limits = self.server.connections, self.server.limits
        self.close_connection = False
        while not self.close_connection:
            connections.allow(self.connection, limits.idle_seconds)
            self.rfile.peek(1)  # type: ignore[attr-defined]
            connections.allow(self.connection, limits.request_seconds)
            self.path = ""
            self.handle_one_request()

    def handle_expect_100(self) -> bool:
        super().handle_expect_100()
        self.wfile.flush()
        return True

    def _body(self) -> bytes:
        lengths = self.headers.get_all("Content-Length", ["0"])
        if "Transfer-Encoding" in self.headers:
            raise RefusedError(HTTPStatus.LENGTH_REQUIRED, "send the body with a Content-Length")
        if len(lengths) > 1 or not re.fullmatch(r"[0-9]{1,18}\s*", lengths[0], re.A):
            raise RefusedError(HTTPStatus.BAD_REQUEST, "Content-Length is not one number")
        if (length := int(lengths[0])) > (most := self.server.limits.body_bytes):
            raise RefusedError(HTTPStatus(413), f"a body may have {most} bytes at most")
        # A client with Nagle's algorithm holds its body back until the headers are acknowledged.
        if length:
            self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        if len(body := self.rfile.read(length)) < length:
            raise RefusedError(HTTPStatus.BAD_REQUEST, "the body is cut short")
        return body

    def _serve(self) -> None:
        try:
            body = self._body()
        except RefusedError as refusal:
            self.send_error(refusal.status, str(refusal))
            return
        # This stops a request that its deadline cut short, which would look complete. It also
        # keeps a slow answer from counting against the client.
        self.server.connections.allow(
            self.connection, self.server.limits.idle_seconds, answering=True
        )
        try:
            self.answer(body)
        except RefusedError as refusal:
            self.reply(refusal.status, {"message": str(refusal)})

    do_GET = do_POST = _serve  # noqa: N815

    def reply(self, status: int, content: Mapping[str, Any], cookie: str | None = None) -> None:
        self.server.connections.allow(
            self.connection, self.server.limits.request_seconds, answering=True
        )
        self.server.note(self.log_line(status, content))
        body = json.dumps(content).encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        if cookie:
            self.send_header("Set-Cookie", cookie)
        if self.close_connection:
            self.send_header("Connection", "close")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        """For a request whose end is unknown, so the connection cannot be kept."""
        self.close_connection = True
        self.reply(code, {"message": (message or HTTPStatus(code).phrase)[:200]})

    def log_message(self, format: str, *args: Any) -> None:
        """Nothing that a client sent is logged."""


class JsonServer(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(
        self,
        address: tuple[str, int],
        handler: type[JsonHandler],
        limits: Limits,
        log: IO[bytes] | None,
    ) -> None:
        self.limits, self.connections, self._log = limits, Connections(limits), log
        self._failures = LogLimit(self.note)
        self.address_family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        super().__init__(address, handler)

    def note(self, text: str) -> None:
        if self._log:
            # A full disk must not cost a reply, which may hold a key that has left its store.
            with contextlib.suppress(OSError):
                self._log.write(f"{datetime.now(UTC):%FT%T.%fZ} {text}\n".encode())

    def verify_request(self, request: Any, client_address: Any) -> bool:
        self.connections.admit(request, client_address[0])
        return True

    def service_actions(self) -> None:
        self.connections.end_overdue()
        self._failures.sum_up()

    def server_close(self) -> None:
        super().server_close()
        self._failures.sum_up(is_the_end=True)

    def shutdown_request(self, request: Any) -> None:
        self.connections.end(request)
        request.close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        # Never the error's text, which might quote a key.
        error = sys.exception()
        reason = error.reason if isinstance(error, ssl.SSLError) else None
        self._failures.offer(
            f"connection from {client_address[0]} failed: {reason or type(error).__name__}"
        )
