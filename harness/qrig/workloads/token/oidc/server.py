"""What Authlib must be told of our clients, users, codes and tokens. It does the protocol."""

import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from authlib.oauth2.rfc6749 import (
    AuthorizationCodeGrant,
    AuthorizationServer,
    ClientMixin,
    OAuth2Request,
)
from authlib.oauth2.rfc6749.models import AuthorizationCodeMixin, AuthorizationSessionMixin
from authlib.oauth2.rfc7636 import CodeChallenge
from authlib.oidc.core import OpenIDCode, UserInfo
from joserfc.jwk import KeySet

from qrig.workloads.token.oidc import clients
from qrig.workloads.token.webeid.register import Login
from qrig.workloads.token.webeid.sessions import Expiring

SCOPES = ("openid", "profile")
CLIENT_METHODS = ("client_secret_basic", "client_secret_post")
_CODE_SECONDS, _TOKEN_SECONDS = 60, 600


@dataclass(frozen=True)
class Client(ClientMixin):
    name: str
    stored: clients.Client

    def get_client_id(self) -> str:
        return self.name

    def get_default_redirect_uri(self) -> None:
        return None

    def get_allowed_scope(self, scope: str | None) -> str | None:
        asked = (scope or "").split()
        return " ".join(each for each in SCOPES if each in asked) if "openid" in asked else None

    def check_redirect_uri(self, redirect_uri: str) -> bool:
        return redirect_uri in self.stored.redirects

    def check_client_secret(self, client_secret: str) -> bool:
        return self.stored.has_secret(client_secret)

    def check_endpoint_auth_method(self, method: str, endpoint: str) -> bool:
        return method in CLIENT_METHODS

    def check_response_type(self, response_type: str) -> bool:
        return response_type == "code"

    def check_grant_type(self, grant_type: str) -> bool:
        return grant_type == "authorization_code"


@dataclass
class Code(AuthorizationCodeMixin):
    client: Client
    login: Login
    scope: str
    redirect: str
    nonce: str | None
    code_challenge: str
    made: int
    code_challenge_method: str = "S256"
    access_token: str | None = None  # once it is spent

    def get_redirect_uri(self) -> str:
        return self.redirect

    def get_scope(self) -> str:
        return self.scope

    def get_nonce(self) -> str | None:
        return self.nonce

    def get_auth_time(self) -> int:
        return self.made

    def get_acr(self) -> None:
        return None

    def get_amr(self) -> None:
        return None


class JustNow(AuthorizationSessionMixin):
    """Every request takes a login of its own, which meets any `prompt` and `max_age`."""

    def __init__(self, login: Login | None) -> None:
        super().__init__()
        self._login, self._now = login, time.time()

    def get_user(self) -> Login | None:
        return self._login

    def get_request_time(self, request: object) -> float:
        return self._now

    def get_interaction_time(self, request: object, interaction: str) -> float | None:
        return self._now if self._login else None


def claims_of(login: Login, scope: str) -> UserInfo:
    return UserInfo(sub=login.subject, **({"name": login.name} if "profile" in scope else {}))


class _Grant(AuthorizationCodeGrant[Client, Login, Code]):
    server: "Server"

    def save_authorization_code(self, code: str, request: OAuth2Request[Client, Login]) -> None:
        asked = request.payload.data
        whose = request.client, request.user, request.scope or "", asked["redirect_uri"]
        made = Code(*whose, asked.get("nonce"), asked["code_challenge"], int(time.time()))
        self.server.codes.put(code, made)

    def query_authorization_code(self, code: str, client: Client) -> Code | None:
        found = self.server.codes.get(code)
        return found if found and found.client == client and not found.access_token else None

    def delete_authorization_code(self, authorization_code: Code) -> None:
        """It stays, spent, so that a second use can undo the first."""

    def revoke_authorization_code_tokens(self, code: str, client: Client) -> None:
        if (found := self.server.codes.get(code)) and found.client == client:
            self.server.tokens.pop(found.access_token or "")

    def authenticate_user(self, authorization_code: Code) -> Login | None:
        return authorization_code.login if self.server.is_good(authorization_code.login) else None


class _Proof(CodeChallenge):
    SUPPORTED_CODE_CHALLENGE_METHOD: ClassVar[list[str]] = ["S256"]  # type: ignore[misc]

    def is_code_challenge_required(self, request: object) -> bool:
        return True


class _IdToken(OpenIDCode[Client, Login, Code]):
    DEFAULT_EXPIRES_IN = _TOKEN_SECONDS

    def __init__(self, issuer: str) -> None:
        super().__init__()
        self._issuer = issuer

    def exists_nonce(self, nonce: str, request: object) -> bool:
        # It is the client that must see its nonce only once.
        return False

    def get_client_claims(self, client: Client) -> dict[str, Any]:
        return {"iss": self._issuer}

    def generate_user_info(self, user: Login, scope: str, claims: object) -> UserInfo:
        return claims_of(user, scope)


Answer = tuple[int, Mapping[str, Any], dict[str, str]]


class Server(AuthorizationServer[Client, Login, Answer]):
    # Each client was registered by hand, so its address can be trusted with an error.
    defer_anonymous_errors = False

    def __init__(
        self, folder: Path, issuer: str, keys: KeySet, is_good: Callable[[Login], bool]
    ) -> None:
        super().__init__()
        self._folder, self._keys, self.is_good = folder, keys, is_good
        self.codes, self.tokens = Expiring[Code](_CODE_SECONDS), Expiring[Code](_TOKEN_SECONDS)
        self.register_grant(_Grant, [_IdToken(issuer), _Proof()])
        self.register_token_generator("default", self._new_token)

    @staticmethod
    def _new_token(scope: str, **_: object) -> dict[str, Any]:
        token = {"token_type": "Bearer", "access_token": secrets.token_urlsafe(32)}
        return token | {"expires_in": _TOKEN_SECONDS, "scope": scope}

    def save_token(self, token: dict[str, Any], request: OAuth2Request[Client, Login]) -> None:
        request.authorization_code.access_token = token["access_token"]
        self.tokens.put(token["access_token"], request.authorization_code)

    def query_client(self, client_id: str) -> Client | None:
        stored = clients.known(self._folder).get(client_id)
        return Client(client_id, stored) if stored else None

    def resolve_jwks(self) -> KeySet:
        return self._keys

    def create_oauth2_request(self, request: Any) -> Any:
        return request

    def handle_response(self, status: int | None, body: Any, headers: Any) -> Answer:
        return status or 200, body or {}, dict(headers)

    def send_signal(self, name: str, *args: Any, **kwargs: Any) -> None:
        pass
