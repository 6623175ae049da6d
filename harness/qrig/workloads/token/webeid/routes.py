"""The login service's HTTP server."""

from collections.abc import Callable
from http import HTTPStatus
from typing import IO, TYPE_CHECKING

from tornado.httputil import parse_cookie

from qrig.services.json_server.connections import Limits
from qrig.services.json_server.messages import RefusedError, Reply, Request
from qrig.services.json_server.server import JsonServer
from qrig.workloads.token.webeid import pages
from qrig.workloads.token.webeid.refusal import LoginRefusedError
from qrig.workloads.token.webeid.register import Login, Revocations
from qrig.workloads.token.webeid.sessions import Sessions
from qrig.workloads.token.webeid.settings import CHALLENGE, GRANT, LOGIN, LOGOUT, USER
from qrig.workloads.token.webeid.validator import Validator

if TYPE_CHECKING:  # Its library is an extra.
    from qrig.workloads.token.oidc.provider import Provider

Routes = dict[str, tuple[str, Callable[[Request], Reply]]]  # each one's methods, and its answer


def _path(request: Request) -> str:
    return request.target.partition("?")[0]


class LoginServer(JsonServer):
    def __init__(
        self,
        validator: Validator,
        sessions: Sessions[Login],
        revocations: Revocations,
        provider: "Provider | None",
        log: IO[bytes] | None,
    ) -> None:
        super().__init__(Limits(), log)
        self._validator, self._sessions, self._revocations = validator, sessions, revocations
        self._is_secure = validator.origin.startswith("https:")
        # With this prefix, browsers let no other host set the cookie.
        self._cookie_name = "__Host-qrig-session" if self._is_secure else "qrig-session"
        self._routes: Routes = {
            "/": ("GET", lambda _: pages.page(route=LOGIN)),
            **dict.fromkeys(pages.ASSETS, ("GET", lambda request: pages.asset(_path(request)))),
            CHALLENGE: ("GET", self._challenge),
            LOGIN: ("POST", self._log_in),
            USER: ("GET", self._user),
            LOGOUT: ("POST", self._log_out),
        }
        if provider:
            self._routes |= provider.routes()
            self._routes[GRANT] = ("POST", lambda each: provider.grant(each, self._prove(each)))

    async def answer(self, request: Request) -> Reply:
        if _path(request) not in self._routes:
            raise RefusedError(HTTPStatus.NOT_FOUND, f"the routes are {', '.join(self._routes)}")
        methods, follow = self._routes[_path(request)]
        if request.method not in methods.split():
            raise RefusedError(HTTPStatus.METHOD_NOT_ALLOWED, f"use {methods}")
        try:
            return follow(request)
        except LoginRefusedError as refusal:
            return Reply({"reason": refusal.reason, "message": str(refusal)}, HTTPStatus.FORBIDDEN)

    def log_line(self, request: Request, reply: Reply) -> str:
        route = _path(request) if _path(request) in self._routes else "-"
        return f"{route} {reply.status:d} {reply.content.get('reason', '')}".rstrip()

    def _cookie(self, session: str) -> str:
        secure = "; Secure" if self._is_secure else ""
        gone = "" if session else "; Max-Age=0"
        return f"{self._cookie_name}={session}; Path=/; HttpOnly; SameSite=Strict{secure}{gone}"

    def _session(self, request: Request) -> str:
        origin = self._validator.origin
        # SameSite lets through another port of this host, and another host of this domain.
        if request.headers.get("Origin", origin) != origin:
            raise LoginRefusedError("foreign-page", f"only pages of {origin} may call")
        cookies = parse_cookie(";".join(request.headers.get_list("Cookie")))
        return cookies.get(self._cookie_name, "")

    def _challenge(self, request: Request) -> Reply:
        session, challenge = self._sessions.new_challenge(self._session(request))
        return Reply({"nonce": challenge}, cookie=self._cookie(session))

    def _prove(self, request: Request) -> Login:
        challenge = self._sessions.take_challenge(self._session(request))
        login = self._validator.validate(bytes(request.body), challenge)
        self._revocations.check(login)
        return login

    def _log_in(self, request: Request) -> Reply:
        login = self._prove(request)
        session = self._sessions.log_in(self._session(request), login)
        return Reply({"name": login.name}, cookie=self._cookie(session))

    def _user(self, request: Request) -> Reply:
        if not (login := self._sessions.user(self._session(request))):
            raise LoginRefusedError("not-logged-in", "nobody is logged in to this session")
        self._revocations.check(login)
        return Reply({"name": login.name})

    def _log_out(self, request: Request) -> Reply:
        self._sessions.log_out(self._session(request))
        return Reply({}, cookie=self._cookie(""))
