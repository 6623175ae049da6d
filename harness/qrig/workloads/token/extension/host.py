"""One conversation with the extension: our version, its request, and our answer."""

import json
import logging
import select
import struct
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import IO, Any

from qrig.core.errors import InputError, QrigError
from qrig.workloads.token import apdus, webeid
from qrig.workloads.token.api import AskCode, Token
from qrig.workloads.token.card import OWNER, Role
from qrig.workloads.token.extension.pinentry import DeclinedError, NoPinentryError, ask_for_pin

# The extension wants a host whose major version is at least its own.
_VERSION = "2.5.0+qrig"
_LENGTH, _LONGEST_REQUEST, _REQUEST_SECONDS = struct.Struct("=I"), 8192, 30
_CANCELLED, _FATAL = "ERR_WEBEID_USER_CANCELLED", "ERR_WEBEID_NATIVE_FATAL"
_log = logging.getLogger(__name__)

OpenToken = Callable[[AskCode], AbstractContextManager[Token]]


class _ShownError(Exception):
    """Any page may read its message, so that holds nothing of this machine."""


def _take(browser: IO[bytes], count: int, deadline: float) -> bytes:
    data = b""
    while len(data) < count:
        is_ready = select.select([browser], [], [], max(0, deadline - time.monotonic()))[0]
        if not (piece := is_ready and browser.read(count - len(data))):
            raise EOFError
        data += piece
    return data


def _request(browser: IO[bytes]) -> tuple[object, dict[str, Any]]:
    deadline = time.monotonic() + _REQUEST_SECONDS
    (length,) = _LENGTH.unpack(_take(browser, _LENGTH.size, deadline))
    if length > _LONGEST_REQUEST:
        raise _ShownError(f"A request may have {_LONGEST_REQUEST:,} bytes at most.")
    try:
        request = json.loads(_take(browser, length, deadline))
        return request["command"], dict(request.get("arguments", {}))
    except (ValueError, TypeError, KeyError, RecursionError):
        raise _ShownError("The request is not JSON with a command and its arguments.") from None


def _send(browser: IO[bytes], message: object) -> None:
    data = json.dumps(message).encode()
    browser.write(_LENGTH.pack(len(data)) + data)
    browser.flush()


def _sentence(error: Exception) -> _ShownError:
    text = str(error)
    return _ShownError(text[0].upper() + text[1:])


def _authenticate(arguments: dict[str, Any], open_token: OpenToken, pinentry: str) -> object:
    try:
        origin = webeid.proper_origin(str(arguments.get("origin", "")))
        challenge = webeid.proper_challenge(str(arguments.get("challengeNonce", "")))
    except InputError as error:
        raise _sentence(error) from None

    def ask(role: Role, is_new: bool) -> bytes:
        question = f"{origin}\nwants to know who you are.\n\nLog in as {name}?\nTries left: {tries}"
        try:
            return role.code(ask_for_pin(pinentry, question))
        except InputError as error:
            raise _sentence(error) from None

    with open_token(ask) as token:
        state = token.card.state()
        if not state.has_certificate:
            raise _ShownError("The token has no certificate. `qrig token issue` gives it one.")
        if not (tries := state.tries[OWNER]):
            raise _ShownError(f"The PIN is blocked. {OWNER.when_blocked}.")
        name = webeid.read_certificate(token.card.certificate()).name
        try:
            return json.loads(token.authenticate(origin, lambda: challenge))
        except apdus.CardError as error:
            raise _sentence(error) from None


def _answer(browser: IO[bytes], open_token: OpenToken, pinentry: str) -> object:
    try:
        command, arguments = _request(browser)
        if command == "quit":
            return {}
        if command != "authenticate":
            raise _ShownError("This token only logs in. It signs no documents.")
        return _authenticate(arguments, open_token, pinentry)
    except DeclinedError:
        return {"error": {"code": _CANCELLED, "message": "The login was cancelled."}}
    except _ShownError as error:
        message = str(error)
    except QrigError as error:
        _log.error("%s", error)
        message = (
            "No window could ask for the PIN. Install a graphical pinentry, such as pinentry-qt."
            if isinstance(error, NoPinentryError)
            else "The token is missing. Plug it in. If it is there, `qrig token info` says more."
        )
    return {"error": {"code": _FATAL, "message": message}}


def converse(reader: IO[bytes], writer: IO[bytes], open_token: OpenToken, pinentry: str) -> None:
    """`reader` has no buffer. Raises EOFError if the browser goes or says nothing."""
    _send(writer, {"version": _VERSION})
    _send(writer, _answer(reader, open_token, pinentry))
