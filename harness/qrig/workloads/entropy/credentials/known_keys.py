"""A server's public key, prepared for a device's flash. docs/sessions.md has the format."""

import hashlib
import struct
from collections.abc import Iterator

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

FORMAT = 1
# FIPS 204, table 1: the rows and the columns of the matrix.
_ML_DSA_SHAPES = {"ml-dsa-44": (4, 4), "ml-dsa-65": (6, 5), "ml-dsa-87": (8, 7)}
_Q, _COEFFICIENTS, _CANDIDATES = 8_380_417, 256, 512
_P256 = 2**256 - 2**224 + 2**192 + 2**96 - 1
_LIMBS, _LIMB_BITS, _TEETH = 9, 29, 8
_Point = tuple[int, int]


def _matrix(seed: bytes, rows: int, columns: int) -> Iterator[bytes]:
    """FIPS 204, algorithms 30 and 32."""
    for row in range(rows):
        for column in range(columns):
            stream = hashlib.shake_128(seed + bytes([column, row])).digest(3 * _CANDIDATES)
            drawn = (
                int.from_bytes(stream[at : at + 3], "little") for at in range(0, len(stream), 3)
            )
            kept = [each % 2**23 for each in drawn if each % 2**23 < _Q][:_COEFFICIENTS]
            yield b"".join(each.to_bytes(3, "little") for each in kept)


def _sum(one: _Point, other: _Point) -> _Point:
    """These are public, and none is another's negative."""
    (x, y), (u, v) = one, other
    rise, run = (3 * x * x - 3, 2 * y) if one == other else (v - y, u - x)
    slope = rise * pow(run, -1, _P256)
    new_x = (slope * slope - x - u) % _P256
    return new_x, (slope * (x - new_x) - y) % _P256


def _comb(point: _Point) -> Iterator[bytes]:
    """Entry i is the sum of 2^(32 j) times the point, over the bits j of i."""
    table = [(0, 0)]
    for _ in range(_TEETH):
        table += [point, *(_sum(each, point) for each in table[1:])]
        for _ in range(256 // _TEETH):
            point = _sum(point, point)
    for coordinate in (each for entry in table for each in entry):
        scaled = (coordinate << 256) % _P256
        limbs = ((scaled >> at * _LIMB_BITS) % 2**_LIMB_BITS for at in range(_LIMBS))
        yield struct.pack(f"<{_LIMBS}I", *limbs)


def _tables(certificate: x509.Certificate, sig: str) -> bytes:
    key = certificate.public_key()
    if sig in _ML_DSA_SHAPES:
        raw = key.public_bytes(Encoding.Raw, PublicFormat.Raw)
        return hashlib.shake_256(raw).digest(64) + b"".join(_matrix(raw[:32], *_ML_DSA_SHAPES[sig]))
    if sig == "ecdsa-p256" and isinstance(key, ec.EllipticCurvePublicKey):
        return b"".join(_comb((key.public_numbers().x, key.public_numbers().y)))
    return b""


def known_key(certificate: x509.Certificate, sig: str, *, is_prepared: bool = True) -> bytes:
    tables = _tables(certificate, sig) if is_prepared else b""
    info = certificate.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return struct.pack("<3sBI", b"QRK", FORMAT, len(tables)) + tables + info


def as_c(known: bytes) -> str:
    rows = (", ".join(map(str, known[at : at + 16])) for at in range(0, len(known), 16))
    lines = [
        "/* For known_key and known_key_length in a qr_client_config. */",
        *("#include <stddef.h>", "#include <stdint.h>", ""),
        "_Alignas(4) const uint8_t qrig_known_key[] = {",
        *(f"    {row}," for row in rows),
        "};",
        "const size_t qrig_known_key_length = sizeof qrig_known_key;",
    ]
    return "\n".join([*lines, ""])
