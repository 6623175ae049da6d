"""Reading and replacing the parts of a certificate that X.509 classes offer only for the algorithms
that `cryptography` has. Its ASN.1 module can carry any."""

import dataclasses
from collections.abc import Callable
from typing import Annotated

from cryptography import x509
from cryptography.hazmat import asn1
from cryptography.hazmat.primitives.serialization import Encoding


@asn1.sequence
class Kind:
    """Of a key or a signature."""

    algorithm: x509.ObjectIdentifier
    curve: x509.ObjectIdentifier | None


@asn1.sequence
class KeyInfo:
    kind: Kind
    key: asn1.BitString


@asn1.sequence
class _ToBeSigned:
    version: Annotated[int, asn1.Explicit(0), asn1.Default(0)]
    serial_number: asn1.TLV
    signature_kind: asn1.TLV
    issuer: asn1.TLV
    validity: asn1.TLV
    subject: asn1.TLV
    key_info: KeyInfo
    extensions: Annotated[list[asn1.TLV] | None, asn1.Explicit(3)]


@asn1.sequence
class _Certificate:
    body: _ToBeSigned
    signature_kind: asn1.TLV
    signature: asn1.BitString


def key_info(certificate: x509.Certificate) -> KeyInfo | None:
    """None if its key has parameters other than a curve, as RSA's has."""
    try:
        return asn1.decode_der(_ToBeSigned, certificate.tbs_certificate_bytes).key_info
    except ValueError:
        return None


def rebuilt(
    model: x509.Certificate,
    sign: Callable[[bytes], bytes],
    *,
    key: KeyInfo | None = None,
    signature_kind: Kind | None = None,
) -> bytes:
    """`model` with another key or another kind of signature, signed again."""
    old = asn1.decode_der(_Certificate, model.public_bytes(Encoding.DER))
    kind = old.signature_kind
    if signature_kind:
        kind = asn1.decode_der(asn1.TLV, asn1.encode_der(signature_kind))
    body = dataclasses.replace(old.body, key_info=key or old.body.key_info, signature_kind=kind)
    signature = asn1.BitString(sign(asn1.encode_der(body)), 0)
    return asn1.encode_der(_Certificate(body=body, signature_kind=kind, signature=signature))
