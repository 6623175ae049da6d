"""Verifying tokens' signatures, with other libraries than those that made them."""

import ctypes
import functools
from collections.abc import Iterable

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, mldsa, padding, rsa
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from cryptography.hazmat.primitives.serialization import load_der_public_key

from qrig.core.errors import QrigError
from qrig.workloads.token.firmware import verifier_image
from qrig.workloads.token.webeid.schemes import RSA, SCHEMES

_FALCON = "falcon-1024"
_ML_DSA_KEY_BYTES, _FALCON_KEY_BYTES = 2592, 1793
_FALCON_KEY_HEADER = 10  # the logarithm of the degree
_CURVES = {"ecdsa-p256": ec.SECP256R1(), "ecdsa-p384": ec.SECP384R1(), "ecdsa-p521": ec.SECP521R1()}
_HASHES = {each.name: each for each in (hashes.SHA256(), hashes.SHA384(), hashes.SHA512())}
_RSA_BITS = range(2048, 8193)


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


def _classical_key(kind: str, raw: bytes) -> ec.EllipticCurvePublicKey | rsa.RSAPublicKey:
    if kind != RSA:
        if not raw.startswith(b"\x04"):
            raise ValueError("not an uncompressed point")
        return ec.EllipticCurvePublicKey.from_encoded_point(_CURVES[kind], raw)
    key = load_der_public_key(raw)
    if not isinstance(key, rsa.RSAPublicKey) or key.key_size not in _RSA_BITS:
        raise ValueError("not an RSA key of a size that counts")
    return key


def is_public_key(kind: str, public_key: bytes) -> bool:
    if kind == _FALCON:
        return len(public_key) == _FALCON_KEY_BYTES and public_key[0] == _FALCON_KEY_HEADER
    if kind == "ml-dsa-87":
        return len(public_key) == _ML_DSA_KEY_BYTES
    try:
        _classical_key(kind, public_key)
    except ValueError:
        return False
    return True


def _verify_classical(algorithm: str, public_key: bytes, message: bytes, signature: bytes) -> None:
    scheme = SCHEMES[algorithm]
    key, digest = _classical_key(scheme.key, public_key), _HASHES[scheme.hash]
    if isinstance(key, rsa.RSAPublicKey):
        pss = padding.PSS(padding.MGF1(digest), digest.digest_size)
        key.verify(signature, message, pss if algorithm[0] == "p" else padding.PKCS1v15(), digest)
        return
    half = (key.key_size + 7) // 8
    if len(signature) != 2 * half:
        raise InvalidSignature
    r, s = map(int.from_bytes, (signature[:half], signature[half:]))
    key.verify(encode_dss_signature(r, s), message, ec.ECDSA(digest))


def verify_signature(algorithm: str, public_key: bytes, message: bytes, signature: bytes) -> bool:
    # liboqs takes the key without its length.
    if not is_public_key(SCHEMES[algorithm].key, public_key):
        return False
    if algorithm == _FALCON:
        verify = liboqs().OQS_SIG_falcon_1024_verify
        return not verify(message, len(message), signature, len(signature), public_key)
    try:
        if algorithm == "ml-dsa-87":
            mldsa.MLDSA87PublicKey.from_public_bytes(public_key).verify(signature, message)
        else:
            _verify_classical(algorithm, public_key, message, signature)
    except InvalidSignature:
        return False
    return True
