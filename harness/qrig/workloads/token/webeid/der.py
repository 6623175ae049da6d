"""Putting a token's raw public key into a certificate, and reading it back."""

from collections.abc import Callable

from cryptography import x509
from cryptography.hazmat import asn1
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from cryptography.x509 import ObjectIdentifier
from cryptography.x509.oid import PublicKeyAlgorithmOID

from qrig.services import certificate_der
from qrig.services.certificate_der import KeyInfo, Kind
from qrig.workloads.token.webeid.schemes import RSA

# The key's type, and its parameter.
_KEY_TYPES = {
    "ml-dsa-87": (ObjectIdentifier("2.16.840.1.101.3.4.3.19"), None),
    # Open Quantum Safe's experimental number: Falcon has no standard one.
    "falcon-1024": (ObjectIdentifier("1.3.9999.3.14"), None),
    "ecdsa-p384": (PublicKeyAlgorithmOID.EC_PUBLIC_KEY, ObjectIdentifier("1.3.132.0.34")),
    "ecdsa-p256": (PublicKeyAlgorithmOID.EC_PUBLIC_KEY, ObjectIdentifier("1.2.840.10045.3.1.7")),
    "ecdsa-p521": (PublicKeyAlgorithmOID.EC_PUBLIC_KEY, ObjectIdentifier("1.3.132.0.35")),
}


def with_key(
    model: x509.Certificate, algorithm: str, public_key: bytes, sign: Callable[[bytes], bytes]
) -> bytes:
    """`model` with another key, signed again. `sign` must use the algorithm that signed `model`."""
    oid, curve = _KEY_TYPES[algorithm]
    key = KeyInfo(kind=Kind(algorithm=oid, curve=curve), key=asn1.BitString(public_key, 0))
    return certificate_der.rebuilt(model, sign, key=key)


def key_in(certificate: x509.Certificate) -> tuple[str, bytes] | None:
    """The key's kind and its raw bytes, or None for a kind of key that no token has."""
    if certificate.public_key_algorithm_oid == PublicKeyAlgorithmOID.RSAES_PKCS1_v1_5:
        try:
            return RSA, certificate.public_key().public_bytes(Encoding.DER, PublicFormat.PKCS1)
        except ValueError:
            return RSA, b""
    if (info := certificate_der.key_info(certificate)) is None:
        return None
    for algorithm, kind in _KEY_TYPES.items():
        if kind == (info.kind.algorithm, info.kind.curve) and not info.key.padding_bits():
            return algorithm, info.key.as_bytes()
    return None
