"""The login service's own process."""

import sys
from typing import IO

from cryptography import x509

from qrig.services.json_server.process import serve
from qrig.services.webeid.routes import LoginServer
from qrig.services.webeid.sessions import Sessions
from qrig.services.webeid.settings import LoginSettings
from qrig.services.webeid.validator import Validator


def _serve(settings_json: str, log: str, trusted: str, *pems: str) -> None:
    """The first `trusted` of `pems` are trusted, and the rest are intermediates."""
    settings, count = LoginSettings.model_validate_json(settings_json), int(trusted)
    cas = [x509.load_pem_x509_certificate(pem.encode()) for pem in pems]
    address = settings.bind, settings.port

    def validator_at(port: int) -> Validator:
        origin = settings.origin_at(port)
        return Validator(origin, cas[:count], settings.algorithm, intermediates=cas[count:])

    def make(file: IO[bytes] | None) -> LoginServer:
        return LoginServer(address, validator_at, Sessions(settings.challenge_seconds), file)

    serve(make, address, log, f"login service started: {settings}")


if __name__ == "__main__":
    _serve(*sys.argv[1:])
