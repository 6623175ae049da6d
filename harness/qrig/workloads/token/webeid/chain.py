"""Who may vouch for a login. `cryptography` finds the path."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TypeVar

from cryptography import x509
from cryptography.x509.oid import ExtendedKeyUsageOID, PublicKeyAlgorithmOID
from cryptography.x509.verification import (
    Criticality,
    ExtensionPolicy,
    Policy,
    PolicyBuilder,
    Store,
    VerificationError,
)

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
_EDWARDS_KEYS = (PublicKeyAlgorithmOID.ED25519, PublicKeyAlgorithmOID.ED448)
# The library has one kind of error, so only its words tell the reasons apart.
_ABOUT_A_CA = "candidates exhausted: "
_NO_PATH = re.compile("no interior errors|max depth|signature does not match|Forbidden signature")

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


def ca_fault(ca: x509.Certificate, now: datetime) -> str | None:
    """The end of a sentence that says why this CA cannot vouch for a login."""
    basic, usage = extension(ca, x509.BasicConstraints), extension(ca, x509.KeyUsage)
    purposes = extension(ca, x509.ExtendedKeyUsage)
    if not basic or not basic.ca or (usage and not usage.key_cert_sign):
        return "may not issue certificates"
    if ca.public_key_algorithm_oid in _EDWARDS_KEYS:
        return "has an EdDSA key, and only RSA, ECDSA and ML-DSA count"
    if purposes is not None and _FOR_LOGINS.isdisjoint(purposes):
        return "may not issue certificates for logging in"
    if oid := unknown_extension(ca):
        return f"has the extension {oid}, which this validator cannot obey"
    if now < ca.not_valid_before_utc:
        return f"is not valid until {ca.not_valid_before_utc:%Y-%m-%d}"
    if now > ca.not_valid_after_utc:
        return f"expired on {ca.not_valid_after_utc:%Y-%m-%d}"
    return None


def _check_ca(policy: Policy, ca: x509.Certificate, _: x509.BasicConstraints) -> None:
    if fault := ca_fault(ca, policy.validation_time.replace(tzinfo=UTC)):
        raise ValueError(f"{shown(ca.subject)!r} {fault}")


_ANY = ExtensionPolicy.permit_all().may_be_present(
    x509.CertificatePolicies, Criticality.AGNOSTIC, None
)
_POLICY = (
    PolicyBuilder()
    .max_chain_depth(_MOST_INTERMEDIATES)
    .extension_policies(
        ca_policy=_ANY.require_present(x509.BasicConstraints, Criticality.AGNOSTIC, _check_ca),
        ee_policy=_ANY,
    )
)


def check_chain(
    certificate: x509.Certificate,
    trusted: Sequence[x509.Certificate],
    intermediates: Sequence[x509.Certificate],
    now: datetime,
) -> x509.Certificate:
    """Returns the trusted CA that the chain ends in.
    Check the certificate's own dates and extensions first, for their more exact reasons."""
    untrusted = LoginRefusedError("untrusted-certificate", "no trusted CA issued the certificate")
    # The library would let in a certificate that is itself among the trusted ones.
    if not (cas := [ca for ca in trusted if ca != certificate]):
        raise untrusted
    verifier = _POLICY.store(Store(cas)).time(now).build_client_verifier()
    try:
        return verifier.verify(certificate, list(intermediates)).chain[-1]
    except VerificationError as error:
        _, is_about_a_ca, cause = str(error).rpartition(_ABOUT_A_CA)
        if not is_about_a_ca:
            raise LoginRefusedError("malformed-certificate", cause) from None
        if _NO_PATH.search(cause):
            raise untrusted from None
        cause = cause.rpartition("ValueError: ")[2]
        raise LoginRefusedError("unfit-ca", f"a CA of the chain is unfit: {cause}") from None
