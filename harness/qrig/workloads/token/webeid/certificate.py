"""What a token's certificate says. Reading it checks no signature."""

from dataclasses import dataclass, field
from datetime import datetime

from cryptography import x509
from cryptography.x509.oid import NameOID

from qrig.workloads.token.webeid.der import key_in
from qrig.workloads.token.webeid.refusal import LoginRefusedError
from qrig.workloads.token.webeid.signatures import is_public_key

LARGEST_CERTIFICATE = 8192  # what the token has room for
# `cryptography` parses lazily, and its errors have no common base.
UNREADABLE = (
    ValueError,
    TypeError,
    KeyError,
    x509.InvalidVersion,
    x509.DuplicateExtension,
    x509.UnsupportedGeneralNameType,
)


@dataclass(frozen=True)
class TokenCertificate:
    name: str
    issuer: str
    not_before: datetime
    not_after: datetime
    algorithm: str
    public_key: bytes = field(repr=False)
    parsed: x509.Certificate = field(repr=False)


def shown(name: x509.Name) -> str:
    """The common name, or else the whole name, with control characters escaped."""
    common = name.get_attributes_for_oid(NameOID.COMMON_NAME)
    text = str(common[0].value) if len(common) == 1 else name.rfc4514_string()
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _malformed(problem: str) -> LoginRefusedError:
    return LoginRefusedError("malformed-certificate", f"the certificate {problem}")


def read_certificate(der: bytes) -> TokenCertificate:
    """Raises LoginRefusedError, a QrigError, unless it is a certificate that a token could hold."""
    if len(der) > LARGEST_CERTIFICATE:
        raise _malformed(f"is longer than {LARGEST_CERTIFICATE:,} bytes")
    try:
        parsed = x509.load_der_x509_certificate(der)
        name, issuer = shown(parsed.subject), shown(parsed.issuer)
        dates = parsed.not_valid_before_utc, parsed.not_valid_after_utc
        has_extensions = len(parsed.extensions) > 0
    except UNREADABLE:
        raise _malformed("is not X.509 in DER") from None
    if not has_extensions:
        raise _malformed("has no extensions, so it states no purpose")
    if not name.strip():
        raise _malformed("names nobody")
    if not (key := key_in(parsed)):
        raise LoginRefusedError(
            "algorithm-not-allowed", "the certificate has a kind of key that no token has"
        )
    if not is_public_key(*key):
        raise _malformed(f"has a damaged or weak {key[0]} key")
    return TokenCertificate(name, issuer, *dates, *key, parsed)
