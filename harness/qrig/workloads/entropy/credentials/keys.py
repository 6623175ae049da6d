"""Private keys in the forms that OpenSSL writes, and that wolfSSL reads."""

import base64
import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat import asn1
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_der_private_key,
)

from qrig.core.algorithms import SIGNATURES
from qrig.core.errors import InputError
from qrig.core.processes import exchange
from qrig.core.saved_text import as_text, read_bytes
from qrig.services import certificate_der
from qrig.services.certificate_der import Kind
from qrig.workloads.entropy.firmware import server_image

_PEM = re.compile(r"-----BEGIN ((?:\w+ )?PRIVATE KEY)-----(.*?)-----END \1-----", re.DOTALL)
_ML_DSA = {each.oid: name for name, each in SIGNATURES.items() if name.startswith("ml-dsa")}
# RFC 9881, section 6: an ML-DSA key holds its seed, its expanded form or both.
_SEED_TAG, _EXPANDED_TAG = b"\x80", b"\x04"
# FIPS 204, algorithm 24: where an expanded key has the hash of its public key.
_PUBLIC_HASH = slice(64, 128)


@asn1.sequence
class _KeyFile:
    """PKCS #8."""

    version: int
    kind: Kind
    key: bytes


@asn1.sequence
class _Both:
    seed: bytes
    expanded: bytes


def key_tool(verb: str, algorithm: str, given: bytes = b"") -> bytes:
    """See targets/server/keys.c. This builds it, unless the cache has it."""
    program = server_image().build().with_name("qrig-keys")
    return exchange([program, verb, algorithm], given, seconds=600)


def _key_file(kind: Kind, key: bytes) -> bytes:
    return asn1.encode_der(_KeyFile(version=0, kind=kind, key=key))


@dataclass(frozen=True)
class PrivateKey:
    # `cryptography` reads an ML-DSA key only as its seed, so some keys have only the second.
    key: PrivateKeyTypes | None = field(repr=False)
    expanded: bytes | None = field(default=None, repr=False)  # PKCS #8

    @classmethod
    def from_der(cls, der: bytes) -> Self:
        try:
            return cls(load_der_private_key(der, None))
        except ValueError:
            found = asn1.decode_der(_KeyFile, der)
        if found.kind.algorithm.dotted_string not in _ML_DSA:
            raise ValueError("no ML-DSA key")
        if found.key.startswith(_EXPANDED_TAG):
            return cls(None, der)
        both = asn1.decode_der(_Both, found.key)
        seed = _key_file(found.kind, _SEED_TAG + asn1.encode_der(both.seed)[1:])
        expanded = _key_file(found.kind, asn1.encode_der(both.expanded))
        return cls(load_der_private_key(seed, None), expanded)

    def fits(self, certificate: x509.Certificate) -> bool:
        if self.key is not None:
            return self.key.public_key() == certificate.public_key()
        expanded = asn1.decode_der(bytes, asn1.decode_der(_KeyFile, self.expanded or b"").key)
        info = certificate_der.key_info(certificate)
        public = info.key.as_bytes() if info else b""
        return expanded[_PUBLIC_HASH] == hashlib.shake_256(public).digest(64)

    def _der(self, form: PrivateFormat = PrivateFormat.PKCS8) -> bytes:
        if self.expanded or self.key is None:
            return self.expanded or b""
        return self.key.private_bytes(Encoding.DER, form, NoEncryption())

    def as_pem(self) -> bytes:
        text = base64.encodebytes(self._der())
        return b"-----BEGIN PRIVATE KEY-----\n" + text + b"-----END PRIVATE KEY-----\n"

    def for_a_client(self, *, expand: bool = True) -> bytes:
        """As DER. From a seed, a board would generate its key anew in every handshake."""
        if isinstance(self.key, ec.EllipticCurvePrivateKey):
            return self._der(PrivateFormat.TraditionalOpenSSL)
        found = asn1.decode_der(_KeyFile, der := self._der())
        sig = _ML_DSA.get(found.kind.algorithm.dotted_string)
        if sig is None or self.expanded or not expand:
            return der
        return _key_file(found.kind, asn1.encode_der(key_tool("expand", sig, found.key[2:])))


def read_key(path: Path, what: str) -> PrivateKey:
    """PEM or DER. `what` is the setting that gave the path."""
    try:
        data = read_bytes(path)
    except InputError as error:
        raise InputError(f"{what}: cannot read {error}") from None
    try:
        if found := _PEM.search(as_text(data, errors="replace")):
            if "ENCRYPTED" in found[0]:
                raise TypeError
            data = base64.b64decode(found[2])
        return PrivateKey.from_der(data)
    except TypeError:
        raise InputError(
            f"{what}: {path} is encrypted. Make a plain copy with `openssl pkey`."
        ) from None
    except (ValueError, UnsupportedAlgorithm):
        raise InputError(f"{what}: {path} holds no ECDSA, Ed25519 or ML-DSA private key.") from None
