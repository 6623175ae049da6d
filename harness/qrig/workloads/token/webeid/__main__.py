"""The login service's own process."""

import sys
import warnings
from typing import IO

from cryptography import x509

from qrig.services.json_server.process import serve
from qrig.workloads.token.oidc import provider_in
from qrig.workloads.token.webeid.register import Login, Revocations
from qrig.workloads.token.webeid.routes import LoginServer
from qrig.workloads.token.webeid.sessions import Sessions
from qrig.workloads.token.webeid.settings import LoginSettings
from qrig.workloads.token.webeid.validator import Validator


def _serve(settings_json: str, log: str, trusted: str, *pems: str) -> None:
    """The first `trusted` of `pems` are trusted, and the rest are intermediates."""
    settings, count = LoginSettings.model_validate_json(settings_json), int(trusted)
    cas = [x509.load_pem_x509_certificate(pem.encode()) for pem in pems]

    def make(port: int, file: IO[bytes] | None) -> LoginServer:
        origin, revocations = settings.origin_at(port), Revocations(settings.registers)
        validator = Validator(origin, cas[:count], settings.algorithm, intermediates=cas[count:])
        provider = provider_in(settings.clients, origin, revocations) if settings.clients else None
        sessions = Sessions[Login](settings.challenge_seconds)
        return LoginServer(validator, sessions, revocations, provider, file)

    serve(make, (settings.bind, settings.port), log, f"login service started: {settings}")


if __name__ == "__main__":
    # A stranger's odd certificate must not write to the terminal.
    warnings.simplefilter("ignore")
    _serve(*sys.argv[1:])
