"""Making CAs and their certificates."""

import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.asymmetric.types import CertificateIssuerPrivateKeyTypes as Key
from cryptography.hazmat.primitives.asymmetric.types import CertificatePublicKeyTypes
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from qrig.core.algorithms import CA_SIGNATURES, TLS_SIGNATURES
from qrig.services import certificate_der

# Starting yesterday allows for a board whose clock is a little behind.
_STARTS, _ENDS = timedelta(days=-1), timedelta(days=365)


@dataclass(frozen=True)
class Credential:
    certificate: x509.Certificate
    key: Key


def _new_key(sig: str) -> Key:
    generate = TLS_SIGNATURES[sig].new_key
    assert generate, f"{sig} has no key generator"
    return generate()


def signature_of(certificate: x509.Certificate) -> str | None:
    """The rig's name for the algorithm of a certificate's key."""
    info = certificate_der.key_info(certificate)
    oid = info and (info.kind.curve or info.kind.algorithm).dotted_string
    return next((sig for sig, each in CA_SIGNATURES.items() if each.oid == oid), None)


def is_ca(certificate: x509.Certificate) -> bool:
    values = (extension.value for extension in certificate.extensions)
    return any(isinstance(value, x509.BasicConstraints) and value.ca for value in values)


def _key_usage(*, is_ca: bool) -> x509.KeyUsage:
    return x509.KeyUsage(
        digital_signature=not is_ca,
        key_cert_sign=is_ca,
        crl_sign=is_ca,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )


def _draft(
    name: str, key: CertificatePublicKeyTypes, starts: timedelta, ends: timedelta
) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
    return (
        x509.CertificateBuilder()
        .subject_name(_name(name))
        .public_key(key)
        .serial_number(x509.random_serial_number())
        .not_valid_before(now + starts)
        .not_valid_after(now + ends)
    )


def _name(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])


def _hash_for(key: Key) -> hashes.SHA256 | hashes.SHA384 | None:
    if isinstance(key, ec.EllipticCurvePrivateKey):
        return hashes.SHA384() if key.key_size > 256 else hashes.SHA256()
    return hashes.SHA256() if isinstance(key, rsa.RSAPrivateKey) else None


def signature_by(key: Key, message: bytes) -> bytes:
    """As a CA with this key signs. It must not be RSA."""
    hashing = _hash_for(key)
    return key.sign(message, *[ec.ECDSA(hashing)] if hashing else [])  # type: ignore[arg-type]


def new_ca(
    sig: str,
    purpose: str = "",
    issuer: Credential | None = None,
    cas_below: int = 0,
    *,
    label: str = "",
) -> Credential:
    """Without an issuer it is a root. Its name has the label, or else its algorithm."""
    key, name = _new_key(sig), f"qrig {label or sig} {purpose}CA"
    draft = (
        _draft(name, key.public_key(), _STARTS, 10 * _ENDS)
        .issuer_name(issuer.certificate.subject if issuer else _name(name))
        .add_extension(x509.BasicConstraints(ca=True, path_length=cas_below), critical=True)
        .add_extension(_key_usage(is_ca=True), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )
    if issuer:
        draft = draft.add_extension(_authority(issuer), critical=False)
    signer = issuer.key if issuer else key
    return Credential(draft.sign(signer, _hash_for(signer)), key)


def _authority(ca: Credential) -> x509.AuthorityKeyIdentifier:
    return x509.AuthorityKeyIdentifier.from_issuer_public_key(ca.key.public_key())


def _issue(
    draft: x509.CertificateBuilder, ca: Credential, use: x509.ObjectIdentifier
) -> x509.Certificate:
    draft = (
        draft.issuer_name(ca.certificate.subject)
        .add_extension(_key_usage(is_ca=False), critical=True)
        .add_extension(x509.ExtendedKeyUsage([use]), critical=False)
        .add_extension(_authority(ca), critical=False)
    )
    return draft.sign(ca.key, _hash_for(ca.key))


def _alternative_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def for_server(
    key: Key,
    name: str,
    ca: Credential,
    hosts: Sequence[str] = (),
    starts: timedelta = _STARTS,
    ends: timedelta = _ENDS,
) -> Credential:
    names = x509.SubjectAlternativeName(map(_alternative_name, dict.fromkeys([name, *hosts])))
    draft = _draft(name, key.public_key(), starts, ends).add_extension(names, critical=False)
    return Credential(_issue(draft, ca, ExtendedKeyUsageOID.SERVER_AUTH), key)


def new_server_certificate(
    sig: str,
    name: str,
    ca: Credential,
    starts: timedelta = _STARTS,
    ends: timedelta = _ENDS,
    hosts: Sequence[str] = (),
) -> Credential:
    return for_server(_new_key(sig), name, ca, hosts, starts, ends)


def new_client_certificate(sig: str, name: str, ca: Credential, ends: timedelta) -> Credential:
    key = _new_key(sig)
    draft = _draft(name, key.public_key(), _STARTS, ends)
    return Credential(_issue(draft, ca, ExtendedKeyUsageOID.CLIENT_AUTH), key)


def extended(client: x509.Certificate, ca: Credential, ends: timedelta) -> x509.Certificate:
    """Needs no private key of the client's, which may have been handed over."""
    (name,) = client.subject.get_attributes_for_oid(NameOID.COMMON_NAME)
    draft = _draft(str(name.value), client.public_key(), _STARTS, ends)
    return _issue(draft, ca, ExtendedKeyUsageOID.CLIENT_AUTH)
