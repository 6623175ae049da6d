"""The browser's part of a login: one connection and one cookie, with no proxy or redirect."""

import contextlib
import http.client
import io
import json
import re
import select
import socket
import time
from http import HTTPStatus
from typing import Any, Self

from qrig.core.errors import InputError, QrigError
from qrig.workloads.token.webeid.refusal import LoginRefusedError
from qrig.workloads.token.webeid.settings import CHALLENGE, LOGIN, LOGOUT, USER
from qrig.workloads.token.webeid.token import proper_challenge, proper_origin

_LARGEST_REPLY = 65536


class _Punctual(io.RawIOBase):
    """A socket's own timeout starts anew with every byte. This keeps one deadline."""

    def __init__(self, reader: io.RawIOBase, link: socket.socket, deadline: float) -> None:
        self._reader, self._link, self._deadline = reader, link, deadline

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._link.settimeout(left)
        return self._reader.readinto(buffer)

    def close(self) -> None:
        self._reader.close()
        super().close()


def _plain(text: object) -> str:
    """The service's words, made safe for a terminal."""
    return "".join(each if each.isprintable() else "?" for each in str(text)[:300])


class Browser:
    """`timeout_s` is for each request as a whole."""

    def __init__(self, url: str, timeout_s: float) -> None:
        # Never the server's word: signing for the site that is really visited defeats phishing.
        self.origin = proper_origin(url)
        scheme, host = self.origin.split("://")
        kind = http.client.HTTPSConnection if scheme == "https" else http.client.HTTPConnection
        # It sets TCP_NODELAY itself.
        self._connection = kind(host, timeout=timeout_s)
        self._seconds = timeout_s
        self._cookies: dict[str, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._connection.close()

    def challenge(self) -> str:
        challenge = self._text(self._call("GET", CHALLENGE), "nonce")
        try:
            proper_challenge(challenge)
        except InputError:
            raise QrigError(f"{self.origin} sent a challenge that Web eID does not allow") from None
        return challenge

    def log_in(self, token: str) -> str:
        """The name that the service now knows this session by. Raises LoginRefusedError."""
        return _plain(self._text(self._call("POST", LOGIN, token.encode()), "name"))

    def user(self) -> str:
        """Raises LoginRefusedError if nobody is logged in."""
        return _plain(self._text(self._call("GET", USER), "name"))

    def log_out(self) -> None:
        self._call("POST", LOGOUT)

    def forget(self) -> None:
        """Starts a new session on the same connection."""
        self._cookies.clear()

    def _text(self, content: dict[str, Any], key: str) -> str:
        if not isinstance(value := content.get(key), str):
            raise QrigError(f"{self.origin} sent no {key!r}. Is it a login service?")
        return value

    def _drop_if_closed(self) -> None:
        if link := self._connection.sock:
            link.settimeout(self._seconds)
            waiting = select.poll()
            waiting.register(link, select.POLLIN)
            if waiting.poll(0):
                self._connection.close()

    def _exchange(self, method: str, route: str, body: bytes | None) -> tuple[int, bytes]:
        deadline = time.monotonic() + self._seconds

        class Reply(http.client.HTTPResponse):
            def __init__(self, link: socket.socket, *args: Any, **options: Any) -> None:
                super().__init__(link, *args, **options)
                self.fp = io.BufferedReader(_Punctual(self.fp.detach(), link, deadline))

        headers = {"Content-Type": "application/json"} if body else {}
        if self._cookies:
            headers["Cookie"] = "; ".join(map("=".join, self._cookies.items()))
        self._drop_if_closed()
        self._connection.response_class = Reply
        self._connection.request(method, route, body, headers)
        with self._connection.getresponse() as reply:
            if len(data := reply.read(_LARGEST_REPLY + 1)) > _LARGEST_REPLY:
                raise http.client.HTTPException("the reply is too long")
            for cookie in reply.headers.get_all("Set-Cookie", []):
                if found := re.match(r"([\w-]+)=([!-:<-~]*)", cookie, re.A):
                    self._cookies[found[1]] = found[2]
            return reply.status, data

    def _call(self, method: str, route: str, body: bytes | None = None) -> dict[str, Any]:
        try:
            status, data = self._exchange(method, route, body)
        except (OSError, http.client.HTTPException) as error:
            self._connection.close()
            if isinstance(error, TimeoutError):
                raise QrigError(f"{self.origin} did not answer in {self._seconds:g} s") from None
            cause = _plain(getattr(error, "strerror", None) or error)
            raise QrigError(f"cannot reach the login service at {self.origin}: {cause}") from None
        content: dict[str, Any] = {}
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(parsed := json.loads(data), dict):
                content = parsed
        if status == HTTPStatus.OK:
            return content
        message = _plain(content.get("message", "no reason given"))
        if re.fullmatch(r"[a-z-]{1,40}", reason := str(content.get("reason", ""))):
            raise LoginRefusedError(reason, message)
        raise QrigError(f"{self.origin}{route} answered with status {status}: {message}")
