"""The provider's routes."""

from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, urlencode

from authlib.oauth2 import OAuth2Error
from authlib.oauth2.rfc6749 import OAuth2Request
from authlib.oauth2.rfc6749.requests import OAuth2Payload
from joserfc.errors import JoseError
from joserfc.jwk import KeySet, RSAKey

from qrig.core.errors import InputError
from qrig.services.json_server.messages import Reply, Request
from qrig.workloads.token.oidc import clients
from qrig.workloads.token.oidc.server import (
    CLIENT_METHODS,
    SCOPES,
    Answer,
    Client,
    JustNow,
    Server,
    claims_of,
)
from qrig.workloads.token.webeid import pages
from qrig.workloads.token.webeid.refusal import LoginRefusedError
from qrig.workloads.token.webeid.register import Login, Revocations
from qrig.workloads.token.webeid.settings import DISCOVERY, GRANT

if TYPE_CHECKING:
    from qrig.workloads.token.webeid.routes import Routes

_AUTHORIZE, _TOKEN, _KEYS, _USER = "/oidc/authorize", "/oidc/token", "/oidc/jwks", "/oidc/userinfo"


class _Fields(OAuth2Payload):
    def __init__(self, encoded: str) -> None:
        self._lists = parse_qs(encoded)

    @property
    def datalist(self) -> Mapping[str, list[str]]:
        return self._lists

    @property
    def data(self) -> Mapping[str, str]:
        return {name: values[0] for name, values in self._lists.items()}


class _Asked(OAuth2Request[Client, Login]):
    def __init__(self, origin: str, request: Request, *, is_form: bool) -> None:
        super().__init__(request.method, origin, headers=request.headers)
        query = request.target.partition("?")[2]
        self.payload = _Fields(request.body.decode("latin-1") if is_form else query)

    @property
    def form(self) -> Mapping[str, str]:
        return self.payload.data


def _reply(answer: Answer) -> Reply:
    status, content, headers = answer
    return Reply(content, HTTPStatus(status), headers=headers)


def _keys_in(path: Path) -> KeySet:
    try:
        return KeySet([RSAKey.import_key(path.read_bytes(), {"use": "sig", "alg": "RS256"})])
    except (OSError, ValueError, JoseError):
        raise InputError(f"cannot read an RSA key from {path}. Restore it.") from None


class Provider:
    def __init__(self, folder: Path, origin: str, revocations: Revocations) -> None:
        clients.known(folder)
        self._origin, self._revocations = origin, revocations
        self._keys = _keys_in(folder / clients.KEY_FILE)
        self._server = Server(folder, origin, self._keys, self._is_good)

    def routes(self) -> "Routes":
        return {
            DISCOVERY: ("GET", lambda _: Reply(self._description())),
            _KEYS: ("GET", lambda _: Reply(self._keys.as_dict(private=False))),
            _AUTHORIZE: ("GET POST", self._authorize),
            _TOKEN: ("POST", self._token),
            _USER: ("GET POST", self._user),
        }

    def _is_good(self, login: Login) -> bool:
        try:
            self._revocations.check(login)
        except LoginRefusedError:
            return False
        return True

    def _description(self) -> dict[str, Any]:
        return {
            "issuer": self._origin,
            "authorization_endpoint": self._origin + _AUTHORIZE,
            "token_endpoint": self._origin + _TOKEN,
            "userinfo_endpoint": self._origin + _USER,
            "jwks_uri": self._origin + _KEYS,
            "scopes_supported": SCOPES,
            "claims_supported": ["sub", "name"],
            "response_types_supported": ["code"],
            "response_modes_supported": ["query"],
            "grant_types_supported": ["authorization_code"],
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["RS256"],
            "token_endpoint_auth_methods_supported": CLIENT_METHODS,
            "code_challenge_methods_supported": ["S256"],
            "request_uri_parameter_supported": False,
        }

    def _authorize(self, request: Request) -> Reply:
        asked = _Asked(self._origin, request, is_form=request.method == "POST")
        try:
            grant = self._server.get_consent_grant(asked, session=JustNow(None))
        except OAuth2Error as error:
            if error.redirect_uri:
                return _reply(self._server.handle_error_response(asked, error))
            return pages.page(HTTPStatus.BAD_REQUEST, fault=error.description or str(error.error))
        return pages.page(
            client=grant.client.name,
            destination=clients.origin_of(grant.redirect_uri or ""),
            route=f"{GRANT}?{urlencode(asked.payload.datalist, doseq=True)}",
        )

    def grant(self, request: Request, login: Login) -> Reply:
        """For the page of `_authorize`, which goes where the reply says."""
        asked = _Asked(self._origin, request, is_form=False)
        try:
            grant = self._server.get_consent_grant(asked, session=JustNow(login))
        except OAuth2Error as error:
            raise LoginRefusedError("bad-request", error.description or str(error.error)) from None
        _, _, headers = self._server.create_authorization_response(asked, login, grant)
        return Reply({"location": headers["Location"]})

    def _token(self, request: Request) -> Reply:
        asked = _Asked(self._origin, request, is_form=True)
        return _reply(self._server.create_token_response(asked))

    def _user(self, request: Request) -> Reply:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        code = self._server.tokens.get(token.strip()) if scheme.lower() == "bearer" else None
        if code and self._is_good(code.login) and self._server.query_client(code.client.name):
            return Reply(claims_of(code.login, code.scope))
        challenge = {"WWW-Authenticate": 'Bearer error="invalid_token"'}
        return Reply({"error": "invalid_token"}, HTTPStatus.UNAUTHORIZED, headers=challenge)
