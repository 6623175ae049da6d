"""The login service's HTTP server."""

from http import HTTPStatus
from typing import IO

from tornado.httputil import parse_cookie

from qrig.services.json_server.connections import Limits
from qrig.services.json_server.messages import RefusedError, Reply, Request
from qrig.services.json_server.server import JsonServer
from qrig.workloads.token.webeid.refusal import LoginRefusedError
from qrig.workloads.token.webeid.sessions import Sessions
from qrig.workloads.token.webeid.settings import CHALLENGE, LOGIN, LOGOUT, USER
from qrig.workloads.token.webeid.validator import Validator

_METHODS = {CHALLENGE: "GET", LOGIN: "POST", USER: "GET", LOGOUT: "POST"}


def _route(request: Request) -> str | None:
    route = request.target.partition("?")[0]
    return route if route in _METHODS else None


class LoginServer(JsonServer):
    def __init__(self, validator: Validator, sessions: Sessions, log: IO[bytes] | None) -> None:
        super().__init__(Limits(), log)
        self._validator, self._sessions = validator, sessions
        self._is_secure = validator.origin.startswith("https:")
        # With this prefix, browsers let no other host set the cookie.
        self._cookie_name = "__Host-qrig-session" if self._is_secure else "qrig-session"

    def _cookie(self, session: str) -> str:
        secure = "; Secure" if self._is_secure else ""
        gone = "" if session else "; Max-Age=0"
        return f"{self._cookie_name}={session}; Path=/; HttpOnly; SameSite=Strict{secure}{gone}"

    async def answer(self, request: Request) -> Reply:
        if not (route := _route(request)):
            raise RefusedError(HTTPStatus.NOT_FOUND, f"the routes are {', '.join(_METHODS)}")
        if request.method != _METHODS[route]:
            raise RefusedError(HTTPStatus.METHOD_NOT_ALLOWED, f"use {_METHODS[route]}")
        try:
            return self._follow(route, request)
        except LoginRefusedError as refusal:
            return Reply({"reason": refusal.reason, "message": str(refusal)}, HTTPStatus.FORBIDDEN)

    def _follow(self, route: str, request: Request) -> Reply:
        sessions, origin = self._sessions, self._validator.origin
        cookies = parse_cookie(";".join(request.headers.get_list("Cookie")))
        session = cookies.get(self._cookie_name, "")
        # SameSite lets through another port of this host, and another host of this domain.
        if request.headers.get("Origin", origin) != origin:
            raise LoginRefusedError("foreign-page", f"only pages of {origin} may call")
        if route == CHALLENGE:
            session, challenge = sessions.new_challenge(session)
            return Reply({"nonce": challenge}, cookie=self._cookie(session))
        if route == LOGIN:
            challenge = sessions.take_challenge(session)
            name = self._validator.validate(bytes(request.body), challenge).name
            return Reply({"name": name}, cookie=self._cookie(sessions.log_in(session, name)))
        if route == LOGOUT:
            sessions.log_out(session)
            return Reply({}, cookie=self._cookie(""))
        if user := sessions.name(session):
            return Reply({"name": user})
        raise LoginRefusedError("not-logged-in", "nobody is logged in to this session")

    def log_line(self, request: Request, reply: Reply) -> str:
        reason = reply.content.get("reason", "")
        return f"{_route(request) or '-'} {reply.status:d} {reason}".rstrip()
