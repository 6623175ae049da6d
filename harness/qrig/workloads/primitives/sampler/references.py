"""Other implementations to check a board's against, most of them in `cryptography`."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, mldsa, x25519
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from qrig.workloads.primitives.sampler import known_answers


class Signed(NamedTuple):
    public: bytes
    message: bytes
    output: bytes


@dataclass(frozen=True)
class Reference:
    generate: Callable[[], Any]
    load_public: Callable[[bytes], Any]
    options: tuple[Any, ...] = ()  # what its key's calls take besides the data

    def public_of(self, key: Any) -> bytes:
        if isinstance(key, ec.EllipticCurvePrivateKey):
            return key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        return bytes(key.public_key().public_bytes_raw())

    def agree(self, key: Any, public: bytes) -> bytes | None:
        try:
            return bytes(key.exchange(*self.options, self.load_public(public)))
        except ValueError:
            return None

    def accepts(self, signed: Signed) -> bool:
        try:
            self.load_public(signed.public).verify(signed.output, signed.message, *self.options)
        except (InvalidSignature, ValueError):
            return False
        return True


def _on_p256(option: object) -> Reference:
    curve = ec.SECP256R1()
    return Reference(
        lambda: ec.generate_private_key(curve),
        lambda point: ec.EllipticCurvePublicKey.from_encoded_point(curve, point),
        (option,),
    )


def _with_raw_keys(module: object, name: str) -> Reference:
    private, public = (getattr(module, f"{name}{half}Key") for half in ("Private", "Public"))
    return Reference(private.generate, public.from_public_bytes)


REFERENCES = {
    "p256": _on_p256(ec.ECDH()),
    "ecdsa-p256": _on_p256(ec.ECDSA(hashes.SHA256())),
    "x25519": _with_raw_keys(x25519, "X25519"),
    "ed25519": _with_raw_keys(ed25519, "Ed25519"),
    **{f"ml-dsa-{level}": _with_raw_keys(mldsa, f"MLDSA{level}") for level in (44, 65, 87)},
}


def foreign_signature(algorithm: str) -> tuple[Signed, str] | None:
    """One that the board did not make, and who did."""
    if reference := REFERENCES.get(algorithm):
        key, message = reference.generate(), os.urandom(len(known_answers.MESSAGE))
        signature = key.sign(message, *reference.options)
        return Signed(reference.public_of(key), message, signature), "cryptography"
    if entry := known_answers.stored()["signatures"].get(algorithm):
        public, signature = (bytes.fromhex(entry[part]) for part in ("public", "signature"))
        return Signed(public, known_answers.MESSAGE, signature), entry["from"]
    return None
