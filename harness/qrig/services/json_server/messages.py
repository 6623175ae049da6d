"""What a service is asked, and what it answers."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, NamedTuple

from tornado.httputil import HTTPHeaders


class Request(NamedTuple):
    application: str | None  # whose certificate the client showed, if it is one of the server's
    method: str
    target: str
    headers: HTTPHeaders
    body: bytearray


class Reply(NamedTuple):
    content: Mapping[str, Any]
    status: HTTPStatus = HTTPStatus.OK
    cookie: str | None = None
    headers: Mapping[str, str] = {}
    text: str | None = None  # the body, in place of the content's JSON


class RefusedError(Exception):
    """Nothing was consumed. The message goes to the client."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status
