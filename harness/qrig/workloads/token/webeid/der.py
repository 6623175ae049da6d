"""Putting a raw public key into a certificate, and reading it back.
The X.509 classes of `cryptography` know no Falcon key, but its ASN.1 module can carry one."""

import dataclasses
from collections.abc import Callable
from typing import Annotated

from cryptography import x509
from cryptography.hazmat import asn1
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.x509 import ObjectIdentifier

# The key's type, and its parameter.
_KEY_TYPES = {
    "ml-dsa-87": (ObjectIdentifier("2.16.840.1.101.3.4.3.19"), None),
    # Open Quantum Safe's experimental number: Falcon has no standard one.
    "falcon-1024": (ObjectIdentifier("1.3.9999.3.14"), None),
    "ecdsa-p384": (ObjectIdentifier("1.2.840.10045.2.1"), ObjectIdentifier("1.3.132.0.34")),
}


@asn1.sequence
class _KeyType:
    algorithm: ObjectIdentifier
    parameter: ObjectIdentifier | None


@asn1.sequence
class _KeyInfo:
    kind: _KeyType
    key: asn1.BitString


@asn1.sequence
class _ToBeSigned:
    version: Annotated[int, asn1.Explicit(0)]
    serial_number: asn1.TLV
    signature_algorithm: asn1.TLV
    issuer: asn1.TLV
    validity: asn1.TLV
    subject: asn1.TLV
    key_info: _KeyInfo
    extensions: asn1.TLV


@asn1.sequence
class _Certificate:
    body: _ToBeSigned
    signature_algorithm: asn1.TLV
    signature: asn1.BitString


def with_key(
    model: x509.Certificate, algorithm: str, public_key: bytes, sign: Callable[[bytes], bytes]
) -> bytes:
    """`model` with another key, signed again. `sign` must use the algorithm that signed `model`."""
    certificate = asn1.decode_der(_Certificate, model.public_bytes(Encoding.DER))
    oid, parameter = _KEY_TYPES[algorithm]
    kind = _KeyType(algorithm=oid, parameter=parameter)
    key_info = _KeyInfo(kind=kind, key=asn1.BitString(public_key, 0))
    body = dataclasses.replace(certificate.body, key_info=key_info)
    signature = asn1.BitString(sign(asn1.encode_der(body)), 0)
    return asn1.encode_der(dataclasses.replace(certificate, body=body, signature=signature))


def key_in(certificate: x509.Certificate) -> tuple[str, bytes] | None:
    """The algorithm and the raw key, or None for a kind of key that no token has."""
    try:
        info = asn1.decode_der(_ToBeSigned, certificate.tbs_certificate_bytes).key_info
    except ValueError:
        return None
    for algorithm, kind in _KEY_TYPES.items():
        if kind == (info.kind.algorithm, info.kind.parameter) and not info.key.padding_bits():
            return algorithm, info.key.as_bytes()
    return None
