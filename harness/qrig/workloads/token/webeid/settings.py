"""How the login service is set up, and its routes."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from qrig.core.errors import InputError
from qrig.core.files import Number, Several, Table
from qrig.services.addresses import LOOPBACK, Address, Port, with_port
from qrig.workloads.token.webeid.schemes import scheme_name
from qrig.workloads.token.webeid.token import is_loopback, proper_origin

CHALLENGE, LOGIN, USER, LOGOUT = "/auth/challenge", "/auth/login", "/auth/user", "/auth/logout"
GRANT, DISCOVERY = "/oidc/grant", "/.well-known/openid-configuration"
DEFAULT_PORT = 8087
DEFAULT_PKI = "token-pki"
DEFAULT_CHALLENGE_SECONDS = 300


def _origin(typed: str) -> str:
    try:
        return proper_origin(typed)
    except InputError as error:
        raise ValueError(str(error)) from None


class LoginSettings(Table):
    algorithm: Several[Annotated[str, AfterValidator(scheme_name)]]
    bind: Address = LOOPBACK
    port: Port = 0
    origin: Annotated[str, AfterValidator(_origin)] | None = None
    challenge_seconds: Annotated[Number, Field(gt=0, le=3600)] = DEFAULT_CHALLENGE_SECONDS
    registers: tuple[Path, ...] = ()  # the folders whose revocations count
    clients: Path | None = None  # the folder of OpenID Connect's clients

    @model_validator(mode="after")
    def _has_an_origin(self) -> Self:
        if not self.origin and not is_loopback(self.bind):
            raise ValueError(
                f"on {self.bind} the service needs a TLS proxy in front of it. "
                "Give --origin the proxy's address, as in https://login.example."
            )
        return self

    def url(self, port: int) -> str:
        host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(self.bind, self.bind)
        return f"http://{with_port(host, port)}"

    def origin_at(self, port: int) -> str:
        return self.origin or proper_origin(self.url(port))
