"""How the login service is set up, and its routes."""

from typing import Annotated

from pydantic import AfterValidator, Field

from qrig.common.errors import InputError
from qrig.common.files import Number, Several, Table
from qrig.common.tokens import algorithm_name
from qrig.services.addresses import with_port
from qrig.services.settings import LOOPBACK, Address, Port
from qrig.services.webeid.token import proper_origin

CHALLENGE, LOGIN, USER, LOGOUT = "/auth/challenge", "/auth/login", "/auth/user", "/auth/logout"
DEFAULT_PORT = 8087
DEFAULT_PKI = "token-pki"
DEFAULT_CHALLENGE_SECONDS = 300


def _origin(typed: str) -> str:
    try:
        return proper_origin(typed)
    except InputError as error:
        raise ValueError(str(error)) from None


class LoginSettings(Table):
    algorithm: Several[Annotated[str, AfterValidator(algorithm_name)]]
    bind: Address = LOOPBACK
    port: Port = 0
    origin: Annotated[str, AfterValidator(_origin)] | None = None
    challenge_seconds: Annotated[Number, Field(gt=0, le=3600)] = DEFAULT_CHALLENGE_SECONDS

    def url(self, port: int) -> str:
        host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(self.bind, self.bind)
        return f"http://{with_port(host, port)}"

    def origin_at(self, port: int) -> str:
        return self.origin or proper_origin(self.url(port))
