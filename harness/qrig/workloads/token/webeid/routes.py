"""The login service's HTTP server."""

from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import IO, Any

from qrig.services.json_server.connections import Limits
from qrig.services.json_server.handler import JsonHandler, JsonServer, RefusedError
from qrig.workloads.token.webeid.refusal import LoginRefusedError
from qrig.workloads.token.webeid.sessions import Sessions
from qrig.workloads.token.webeid.settings import CHALLENGE, LOGIN, LOGOUT, USER
from qrig.workloads.token.webeid.validator import Validator

_METHODS = {CHALLENGE: "GET", LOGIN: "POST", USER: "GET", LOGOUT: "POST"}


class _Handler(JsonHandler):
    server: "LoginServer"

    def _route(self) -> str | None:
        route = self.path.partition("?")[0]
        return route if route in _METHODS else None

    def _session(self) -> str:
        # SimpleCookie gives up at another site's odd cookie, and on loopback all ports share them.
        pairs = ";".join(self.headers.get_all("Cookie", [])).split(";")
        cookies = dict(pair.strip().partition("=")[::2] for pair in pairs)
        return cookies.get(self.server.cookie_name, "")

    def _cookie(self, session: str) -> str:
        secure = "; Secure" if self.server.is_secure else ""
        gone = "" if session else "; Max-Age=0"
        attributes = f"Path=/; HttpOnly; SameSite=Strict{secure}{gone}"
        return f"{self.server.cookie_name}={session}; {attributes}"

    def answer(self, body: bytes) -> None:
        if not (route := self._route()):
            raise RefusedError(HTTPStatus.NOT_FOUND, f"the routes are {', '.join(_METHODS)}")
        if self.command != _METHODS[route]:
            raise RefusedError(HTTPStatus.METHOD_NOT_ALLOWED, f"use {_METHODS[route]}")
        try:
            self._follow(route, body)
        except LoginRefusedError as refusal:
            self.reply(HTTPStatus.FORBIDDEN, {"reason": refusal.reason, "message": str(refusal)})

    def _follow(self, route: str, body: bytes) -> None:
        sessions, validator, session = self.server.sessions, self.server.validator, self._session()
        # SameSite lets through another port of this host, and another host of this domain.
        if self.headers.get("Origin", validator.origin) != validator.origin:
            raise LoginRefusedError("foreign-page", f"only pages of {validator.origin} may call")
        if route == CHALLENGE:
            session, challenge = sessions.new_challenge(session)
            self.reply(HTTPStatus.OK, {"nonce": challenge}, self._cookie(session))
        elif route == LOGIN:
            name = validator.validate(body, sessions.take_challenge(session)).name
            self.reply(HTTPStatus.OK, {"name": name}, self._cookie(sessions.log_in(session, name)))
        elif route == LOGOUT:
            sessions.log_out(session)
            self.reply(HTTPStatus.OK, {}, self._cookie(""))
        elif user := sessions.name(session):
            self.reply(HTTPStatus.OK, {"name": user})
        else:
            raise LoginRefusedError("not-logged-in", "nobody is logged in to this session")

    def log_line(self, status: int, content: Mapping[str, Any]) -> str:
        return f"{self._route() or '-'} {status:d} {content.get('reason', '')}".rstrip()


class LoginServer(JsonServer):
    def __init__(
        self,
        address: tuple[str, int],
        validator_at: Callable[[int], Validator],
        sessions: Sessions,
        log: IO[bytes] | None = None,
    ) -> None:
        """`validator_at` gets the port, which may be part of the origin."""
        super().__init__(address, _Handler, Limits(), log)
        self.validator, self.sessions = validator_at(self.server_address[1]), sessions
        self.is_secure = self.validator.origin.startswith("https:")
        # With this prefix, browsers let no other host set the cookie.
        self.cookie_name = "__Host-qrig-session" if self.is_secure else "qrig-session"
