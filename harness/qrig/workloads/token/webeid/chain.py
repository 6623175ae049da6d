"""Finding a sound path from a certificate to a trusted CA. Revocation is not checked."""

from collections.abc import Sequence
from datetime import datetime
from typing import TypeVar

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.x509.oid import ExtendedKeyUsageOID

from qrig.workloads.token.webeid.certificate import shown
from qrig.workloads.token.webeid.refusal import LoginRefusedError

_MOST_INTERMEDIATES = 4
# Policies count as understood because any policy will do.
_UNDERSTOOD = (
    x509.BasicConstraints,
    x509.KeyUsage,
    x509.ExtendedKeyUsage,
    x509.SubjectAlternativeName,
    x509.CertificatePolicies,
)
# These are not enforced, so a CA that has them is refused even if they are not critical.
_RESTRICTIONS = (x509.NameConstraints, x509.PolicyConstraints)
_FOR_LOGINS = {ExtendedKeyUsageOID.CLIENT_AUTH, ExtendedKeyUsageOID.ANY_EXTENDED_KEY_USAGE}

Kind = TypeVar("Kind", bound=x509.ExtensionType)


def extension(certificate: x509.Certificate, kind: type[Kind]) -> Kind | None:
    try:
        return certificate.extensions.get_extension_for_class(kind).value
    except x509.ExtensionNotFound:
        return None


def unknown_extension(certificate: x509.Certificate) -> str | None:
    """The number of one that must be obeyed and is not understood."""
    for each in certificate.extensions:
        binding = each.critical or isinstance(each.value, _RESTRICTIONS)
        if binding and not isinstance(each.value, _UNDERSTOOD):
            return str(each.oid.dotted_string)
    return None


def ca_fault(ca: x509.Certificate, now: datetime, intermediates_below: int = 0) -> str | None:
    """The end of a sentence that says why this CA cannot vouch for a login."""
    basic, usage = extension(ca, x509.BasicConstraints), extension(ca, x509.KeyUsage)
    purposes = extension(ca, x509.ExtendedKeyUsage)
    if not basic or not basic.ca or (usage and not usage.key_cert_sign):
        return "may not issue certificates"
    if basic.path_length is not None and intermediates_below > basic.path_length:
        return "may not have so many CAs below it"
    if purposes is not None and _FOR_LOGINS.isdisjoint(purposes):
        return "may not issue certificates for logging in"
    if oid := unknown_extension(ca):
        return f"has the extension {oid}, which this validator cannot obey"
    if now < ca.not_valid_before_utc:
        return f"is not valid until {ca.not_valid_before_utc:%Y-%m-%d}"
    if now > ca.not_valid_after_utc:
        return f"expired on {ca.not_valid_after_utc:%Y-%m-%d}"
    return None


def _signed(ca: x509.Certificate, certificate: x509.Certificate) -> bool:
    try:
        certificate.verify_directly_issued_by(ca)
        return not isinstance(certificate.signature_hash_algorithm, hashes.SHA1 | hashes.MD5)
    except (ValueError, TypeError, InvalidSignature, UnsupportedAlgorithm):
        return False


def check_chain(
    certificate: x509.Certificate,
    trusted: Sequence[x509.Certificate],
    intermediates: Sequence[x509.Certificate],
    now: datetime,
) -> None:
    """Tries every path, since a renewed CA has two certificates."""
    refusal = LoginRefusedError("untrusted-certificate", "no trusted CA issued the certificate")
    level = [certificate]
    for below in range(_MOST_INTERMEDIATES + 1):
        issuers = []
        for ca in (*trusted, *intermediates):
            if ca in level or not any(_signed(ca, each) for each in level):
                continue
            if fault := ca_fault(ca, now, below):
                refusal = LoginRefusedError("unfit-ca", f"the CA {shown(ca.subject)!r} {fault}")
            elif ca in trusted:
                return
            else:
                issuers.append(ca)
        level = issuers
    raise refusal
