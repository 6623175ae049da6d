"""A user's chain of certificates, checked as its peer will check it, so that a mistake is named."""

import contextlib
import ipaddress
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from qrig.core.algorithms import CA_SIGNATURES, SIGNATURES
from qrig.core.errors import InputError
from qrig.services import certificates
from qrig.services.pki import read_certificates
from qrig.workloads.entropy.credentials import signers
from qrig.workloads.entropy.credentials.keys import PrivateKey, read_key

SERVER, CLIENT = ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH
_MOST_CERTIFICATES = 9  # wolfSSL follows no longer a chain
_SUPPORTED = "ECDSA P-256 with SHA-256, ECDSA P-384, Ed25519, ML-DSA, SLH-DSA and Falcon"
_Value = TypeVar("_Value", bound=x509.ExtensionType)


def _extension(certificate: x509.Certificate, kind: type[_Value]) -> _Value | None:
    return next((e.value for e in certificate.extensions if isinstance(e.value, kind)), None)


def common_names(certificate: x509.Certificate) -> list[str]:
    return [
        str(each.value) for each in certificate.subject.get_attributes_for_oid(NameOID.COMMON_NAME)
    ]


def called(name: x509.Name) -> str:
    return repr(name.rfc4514_string()[:120])


def has_signed(issuer: x509.Certificate, certificate: x509.Certificate) -> bool:
    """`cryptography` has neither SLH-DSA nor Falcon, so only a handshake checks those."""
    if (sig := certificates.signature_of(issuer)) and not CA_SIGNATURES[sig].new_key:
        return issuer.subject == certificate.issuer and sig == signers.signer_of(certificate)
    try:
        certificate.verify_directly_issued_by(issuer)
    except (ValueError, TypeError, InvalidSignature, UnsupportedAlgorithm):
        return False
    return True


def check_dates(certificate: x509.Certificate) -> None:
    now, name = datetime.now(UTC), called(certificate.subject)
    if (ended := certificate.not_valid_after_utc) < now:
        raise ValueError(f"{name} expired on {ended:%Y-%m-%d}.")
    if (starts := certificate.not_valid_before_utc) > now:
        raise ValueError(f"{name} is not valid until {starts:%Y-%m-%d %H:%M} UTC, by this clock.")


def _check_issuer(issuer: x509.Certificate, cas_below: int) -> None:
    basic, usage = _extension(issuer, x509.BasicConstraints), _extension(issuer, x509.KeyUsage)
    if not (basic and basic.ca) or (usage and not usage.key_cert_sign):
        raise ValueError(
            f"{called(issuer.subject)} has signed a certificate, but is not a CA. It needs "
            "basicConstraints CA:TRUE, and keyCertSign in any keyUsage."
        )
    if basic.path_length is not None and cas_below > basic.path_length:
        raise ValueError(
            f"{called(issuer.subject)} allows {basic.path_length} CAs below it, "
            f"and has {cas_below}."
        )


def _check_order(found: Sequence[x509.Certificate]) -> None:
    for below, (certificate, issuer) in enumerate(itertools.pairwise(found)):
        if has_signed(issuer, certificate):
            _check_issuer(issuer, below)
        elif any(has_signed(a, b) for a in found[: below + 1] for b in found[below + 1 :]) or any(
            has_signed(later, certificate) for later in found[below + 2 :]
        ):
            raise ValueError(
                "the certificates are out of order. Put the holder's own first, and after each "
                "the CA that signed it."
            )
        else:
            raise ValueError(
                f"{called(certificate.subject)} was not signed by {called(issuer.subject)}, which "
                f"comes after it. Its issuer is {called(certificate.issuer)}."
            )


def _check(found: Sequence[x509.Certificate], use: x509.ObjectIdentifier) -> None:
    if len(found) > _MOST_CERTIFICATES:
        raise ValueError(
            f"it has {len(found):,} certificates, and the limit is {_MOST_CERTIFICATES}."
        )
    for each in found:
        if not certificates.signature_of(each) or signers.signer_of(each) == signers.UNKNOWN:
            raise ValueError(
                f"the key or the signature of {called(each.subject)} is of a kind that qrig's "
                f"wolfSSL is built without, such as RSA. It has {_SUPPORTED}."
            )
        check_dates(each)
    _check_order(found)
    if (sig := certificates.signature_of(found[0])) not in (*SIGNATURES, "ecdsa-p384"):
        raise ValueError(f"{sig} can sign certificates here, but not handshakes.")
    if (uses := _extension(found[0], x509.ExtendedKeyUsage)) and use not in uses:
        wanted = "serverAuth" if use == SERVER else "clientAuth"
        raise ValueError(f"the extendedKeyUsage of {called(found[0].subject)} lacks {wanted}.")


@dataclass(frozen=True)
class Chain:
    certificates: tuple[x509.Certificate, ...]  # as they are sent: the holder's own first
    key: PrivateKey | None = None

    @property
    def own(self) -> x509.Certificate:
        return self.certificates[0]

    @property
    def sig(self) -> str:
        return certificates.signature_of(self.own) or signers.UNKNOWN

    @property
    def intermediates(self) -> int:
        return len(self.certificates) - 1

    @property
    def ca_sig(self) -> str:
        return signers.ca_sig_of(map(signers.signer_of, self.certificates))

    @property
    def hosts(self) -> list[str]:
        """Its host names and then its addresses. Without either, its common name stands for one."""
        names = _extension(self.own, x509.SubjectAlternativeName)
        if names is None:
            return common_names(self.own)
        addresses = map(str, names.get_values_for_type(x509.IPAddress))
        return [*names.get_values_for_type(x509.DNSName), *addresses]

    def is_for(self, name: str) -> bool:
        """As targets/entropy/names.c has it."""
        with contextlib.suppress(ValueError):
            address, names = (
                ipaddress.ip_address(name),
                _extension(self.own, x509.SubjectAlternativeName),
            )
            return bool(names and address in names.get_values_for_type(x509.IPAddress))
        if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
            return name in common_names(self.own)
        spellings = name.lower(), "*." + name.lower().partition(".")[2]
        return any(host.lower() in spellings for host in self.hosts)

    def anchor(self, cas: Sequence[x509.Certificate]) -> x509.Certificate:
        """The one of these that a peer must trust. Without any, a root that ends the chain will do.
        Raises ValueError."""
        last = self.certificates[-1]
        ca = next((each for each in cas or [last] if has_signed(each, last)), None)
        if ca is None:
            raise ValueError(
                f"it lacks {called(last.issuer)}, or has another key under that name. That CA "
                f"signed {called(last.subject)}, the last certificate of the chain. If it is an "
                "intermediate, add it to the chain."
            )
        check_dates(ca)
        if ca != last:
            _check_issuer(ca, self.intermediates)
        return ca


def read_chain(
    path: Path, key: Path | None, what: tuple[str, str], use: x509.ObjectIdentifier = SERVER
) -> Chain:
    """`what` has the settings that gave the two paths."""
    found = read_certificates(path, what[0])
    try:
        _check(found, use)
    except (ValueError, x509.DuplicateExtension) as error:
        raise InputError(f"{what[0]}: {path}: {error}") from None
    private = read_key(key, what[1]) if key else None
    if private and not private.fits(found[0]):
        raise InputError(
            f"{what[1]}: {key} is not the key of {called(found[0].subject)}, the first "
            f"certificate in {path}."
        )
    return Chain(tuple(found), private)
