"""Web eID authentication: certificates, a validator, a login service and its client.
docs/web-eid.md describes them."""

from qrig.services.webeid.authority import Authority, check_request
from qrig.services.webeid.browser import Browser
from qrig.services.webeid.certificate import TokenCertificate, read_certificate
from qrig.services.webeid.control import LoginService, running_login_service
from qrig.services.webeid.refusal import LoginRefusedError
from qrig.services.webeid.signatures import prepare, verify_signature
from qrig.services.webeid.token import format_token, proper_challenge, proper_origin, signed_value
from qrig.services.webeid.validator import Validator

__all__ = [
    "Authority",
    "Browser",
    "LoginRefusedError",
    "LoginService",
    "TokenCertificate",
    "Validator",
    "check_request",
    "format_token",
    "prepare",
    "proper_challenge",
    "proper_origin",
    "read_certificate",
    "running_login_service",
    "signed_value",
    "verify_signature",
]
