"""ML-DSA signatures with any z, for a public key whose t1 is zero. Follows FIPS 204."""

import hashlib
from dataclasses import dataclass

_Q, _N = 8380417, 256
_ROOTS = [pow(1753, 2 * int(f"{i:08b}"[::-1], 2) + 1, _Q) for i in range(_N)]
_POWERS = [[pow(root, j, _Q) for j in range(_N)] for root in _ROOTS]


@dataclass(frozen=True)
class Level:
    category: int
    rows: int
    columns: int
    gamma1: int
    gamma2: int
    beta: int
    omega: int
    commitment_bytes: int


LEVELS = {
    44: Level(2, 4, 4, 1 << 17, (_Q - 1) // 88, 78, 80, 32),
    65: Level(3, 6, 5, 1 << 19, (_Q - 1) // 32, 196, 55, 48),
    87: Level(5, 8, 7, 1 << 19, (_Q - 1) // 32, 120, 75, 64),
}


def _dot(left, right):
    return sum(a * b for a, b in zip(left, right, strict=True)) % _Q


def _inverse_ntt(values):
    # A root's power of -j is minus its power of 256 - j.
    sums = [sum(values), *(-_dot(values, [p[_N - j] for p in _POWERS]) for j in range(1, _N))]
    return [total * pow(_N, -1, _Q) % _Q for total in sums]


def _matrix_entry(seed, row, column):
    stream = hashlib.shake_128(seed + bytes([column, row])).digest(3 * 2 * _N)
    candidates = (int.from_bytes(stream[i : i + 3], "little") % 2**23 for i in range(0, 6 * _N, 3))
    return [value for value in candidates if value < _Q][:_N]


def _pack(values, bits):
    return sum(value << bits * i for i, value in enumerate(values)).to_bytes(32 * bits, "little")


def forge(level, seed, message, z):
    """Returns the public key and a signature without hints, valid if z is short enough."""
    public = seed + bytes(320 * level.rows)
    z_hat = [[_dot(poly, powers) for powers in _POWERS] for poly in z]
    steps = (_Q - 1) // (2 * level.gamma2)
    w1 = b""
    for row in range(level.rows):
        entries = [_matrix_entry(seed, row, column) for column in range(level.columns)]
        w_hat = map(_dot, zip(*entries, strict=True), zip(*z_hat, strict=True))
        high = [(w + level.gamma2 - 1) // (2 * level.gamma2) for w in _inverse_ntt([*w_hat])]
        w1 += _pack([value % steps for value in high], (steps - 1).bit_length())
    mu = hashlib.shake_256(hashlib.shake_256(public).digest(64) + b"\0\0" + message).digest(64)
    encoded = (_pack([level.gamma1 - v for v in poly], level.gamma1.bit_length()) for poly in z)
    commitment = hashlib.shake_256(mu + w1).digest(level.commitment_bytes)
    return public, commitment + b"".join(encoded) + bytes(level.omega + level.rows)
