"""Verifying the token's signatures, with other libraries than those that made them."""

import ctypes
import functools
from collections.abc import Iterable

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec, mldsa
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from cryptography.hazmat.primitives.hashes import SHA512

from qrig.core.errors import QrigError
from qrig.workloads.token.firmware import verifier_image

_FALCON = "falcon-1024"
_PUBLIC_KEY_BYTES = {"ml-dsa-87": 2592, _FALCON: 1793, "ecdsa-p384": 97}
_FALCON_KEY_HEADER = 10  # the logarithm of the degree
_P384_BYTES = 48


@functools.cache
def liboqs() -> ctypes.CDLL:
    """Builds it, unless the cache has it."""
    path = verifier_image().build()
    try:
        library = ctypes.CDLL(str(path))
    except OSError as error:
        raise QrigError(f"cannot load liboqs: {error}. Delete {path.parent}.") from None
    data, size = ctypes.c_char_p, ctypes.c_size_t
    library.OQS_SIG_falcon_1024_verify.argtypes = [data, size, data, size, data]
    # It looks at the processor once, which is not safe among threads.
    library.OQS_init()
    return library


def prepare(algorithms: Iterable[str]) -> None:
    """Builds and loads what these algorithms need, so that no verification waits for it."""
    if _FALCON in algorithms:
        liboqs()


def _p384_key(point: bytes) -> ec.EllipticCurvePublicKey:
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP384R1(), point)


def is_public_key(algorithm: str, public_key: bytes) -> bool:
    if len(public_key) != _PUBLIC_KEY_BYTES[algorithm]:
        return False
    if algorithm == "ecdsa-p384":
        try:
            _p384_key(public_key)
        except ValueError:
            return False
    return algorithm != _FALCON or public_key[0] == _FALCON_KEY_HEADER


def verify_signature(algorithm: str, public_key: bytes, message: bytes, signature: bytes) -> bool:
    # liboqs takes the key without its length.
    if not is_public_key(algorithm, public_key):
        return False
    if algorithm == _FALCON:
        verify = liboqs().OQS_SIG_falcon_1024_verify
        return not verify(message, len(message), signature, len(signature), public_key)
    try:
        if algorithm == "ml-dsa-87":
            mldsa.MLDSA87PublicKey.from_public_bytes(public_key).verify(signature, message)
        elif len(signature) == 2 * _P384_BYTES:
            r, s = map(int.from_bytes, (signature[:_P384_BYTES], signature[_P384_BYTES:]))
            _p384_key(public_key).verify(encode_dss_signature(r, s), message, ec.ECDSA(SHA512()))
        else:
            return False
    except InvalidSignature:
        return False
    return True
