"""Web eID authentication: certificates, a validator, a login service and its client.
docs/web-eid.md describes them."""

from qrig.workloads.token.webeid.authority import Authority, check_request
from qrig.workloads.token.webeid.browser import Browser
from qrig.workloads.token.webeid.certificate import TokenCertificate, read_certificate
from qrig.workloads.token.webeid.control import LoginService, running_login_service
from qrig.workloads.token.webeid.refusal import LoginRefusedError
from qrig.workloads.token.webeid.signatures import prepare, verify_signature
from qrig.workloads.token.webeid.token import (
    format_token,
    proper_challenge,
    proper_origin,
    signed_value,
)
from qrig.workloads.token.webeid.validator import Validator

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
