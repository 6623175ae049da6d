"""The fast profile's cryptography, against hashlib, `cryptography`, integers and stock wolfSSL."""

import hashlib
import itertools
import random
import struct

import pytest
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, mldsa, mlkem, utils, x25519
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from runtime import crypto_driver
from runtime.ml_dsa_forgery import LEVELS, forge

pytestmark = pytest.mark.builds

P256 = 2**256 - 2**224 + 2**192 + 2**96 - 1
P256_ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
P25519 = 2**255 - 19
LIMB = 2**29
ECDSA = ec.ECDSA(utils.Prehashed(hashes.SHA256()), deterministic_signing=True)


@pytest.fixture(scope="module", params=["host", "rv32"])
def fast(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "host":
        return crypto_driver.on_host(folder, "fast")
    return crypto_driver.on_rv32(folder)


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    """The paper profile has none of our arithmetic."""
    return crypto_driver.on_host(tmp_path_factory.mktemp("stock"), "paper")


@pytest.fixture
def seeded():
    return random.Random(1)


def flipped(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


def accepts(verify, *arguments):
    try:
        verify(*arguments)
    except InvalidSignature:
        return False
    return True


def verdicts(driver, verb, requests):
    return [result is not None for result in driver.ask(verb, requests)]


def test_known_answers(fast):
    """From FIPS 180-4's example, RFC 7693 appendix B and RFC 7748 section 5.2."""
    nine = (9).to_bytes(32, "little")
    clamped_nine = (2**254 + 8).to_bytes(32, "little")
    for verb, request, answer in [
        ("sha256", (b"abc", b"\3"), "ba7816bf8f01cfea414140de5dae2223"),
        ("pool_hash", (b"", b"abc"), "508c5e8c327c14e2e1a72ba34eeb452f"),
        ("x25519", (clamped_nine, nine), "422c8e7a6227d7bca1350b3e2bb7279f"),
    ]:
        assert fast.ask(verb, [request])[0].hex().startswith(answer)


def test_sha256_of_every_length_in_pieces(fast, seeded):
    cases = [(seeded.randbytes(n), bytes([step])) for n in range(260) for step in (1, 63, 64, 255)]
    assert fast.ask("sha256", cases) == [hashlib.sha256(data).digest() for data, _ in cases]


def test_shake256_of_every_length(fast, seeded):
    inputs = [seeded.randbytes(n) for n in (*range(1, 300), 8000)]
    expected = [hashlib.shake_256(data).digest(len(data)) for data in inputs]
    assert fast.ask("shake256", [(data,) for data in inputs]) == expected


def test_blake2s_of_every_length(fast, seeded):
    cases = [(seeded.randbytes(k), seeded.randbytes(n)) for k in (0, 32) for n in range(1, 260)]
    expected = [hashlib.blake2s(data, key=key).digest() * (2 if key else 1) for key, data in cases]
    assert fast.ask("pool_hash", cases) == expected


@pytest.mark.parametrize(
    ("verb", "cipher", "key_bytes"),
    [("aes_gcm", AESGCM, 16), ("chacha20_poly1305", ChaCha20Poly1305, 32)],
)
def test_record_ciphers(fast, seeded, verb, cipher, key_bytes):
    cases = [[*map(seeded.randbytes, (key_bytes, 12, n, n % 20))] for n in (*range(1, 140), 1400)]
    assert fast.ask(verb, cases) == [cipher(key).encrypt(*rest) for key, *rest in cases]


@pytest.mark.parametrize(
    ("rank", "kind"), [(3, mlkem.MLKEM768PrivateKey), (4, mlkem.MLKEM1024PrivateKey)]
)
def test_ml_kem_agrees_with_cryptography(fast, seeded, rank, kind):
    cases = [(bytes([rank]), seeded.randbytes(64), b"", seeded.randbytes(32)) for _ in range(40)]
    for (_, seed, *_), result in zip(cases, fast.ask("ml_kem", cases), strict=True):
        key = kind.from_seed_bytes(seed)
        public = key.public_key().public_bytes_raw()
        sealed = result[len(public) + 32 :]
        assert result == public + key.decapsulate(sealed) + sealed


@pytest.mark.parametrize("rank", [2, 3, 4])
def test_ml_kem_opens_and_rejects_as_stock_wolfssl_does(fast, stock, seeded, rank):
    """`cryptography` has no ML-KEM-512."""
    cases = [(bytes([rank]), seeded.randbytes(64), b"", seeded.randbytes(32)) for _ in range(40)]
    results = stock.ask("ml_kem", cases)
    assert fast.ask("ml_kem", cases) == results
    openings = []
    for (level, seed, *_), result in zip(cases, results, strict=True):
        sealed = result[384 * rank + 64 :]
        damaged = flipped(sealed, seeded.randrange(8 * len(sealed)))
        extremes = (bytes([fill]) * len(sealed) for fill in (0, 255))
        openings += [(level, seed, each) for each in (sealed, damaged, *extremes)]
    opened = fast.ask("ml_kem", openings)
    assert opened == stock.ask("ml_kem", openings)
    assert opened[::4] == [result[: 384 * rank + 64] for result in results]


@pytest.mark.parametrize("name", LEVELS)
def test_ml_dsa_accepts_a_signature_and_nothing_near_it(fast, seeded, name):
    level, cases = LEVELS[name], []
    for _ in range(20):
        key = getattr(mldsa, f"MLDSA{name}PrivateKey").from_seed_bytes(seeded.randbytes(32))
        public, message = key.public_key().public_bytes_raw(), seeded.randbytes(100)
        signature = key.sign(message)
        bits, commitment_bits = 8 * len(signature), 8 * level.commitment_bytes
        hints = bits - 8 * (level.omega + level.rows)
        spans = [(0, commitment_bits), (commitment_bits, hints), (hints, bits)]
        cases += [
            (public, message, signature),
            (public, message[1:], signature),
            (public, message, signature[:-1]),
            (flipped(public, seeded.randrange(8 * len(public))), message, signature),
            (public, message, flipped(signature, commitment_bits - 1)),
            *((public, message, flipped(signature, seeded.randrange(*span))) for span in spans),
        ]
    requests = [(bytes([level.category]), *case) for case in cases]
    assert verdicts(fast, "ml_dsa", requests) == [True, *[False] * 7] * 20


@pytest.mark.parametrize("name", LEVELS)
def test_ml_dsa_holds_z_to_its_bound(fast, seeded, name):
    level = LEVELS[name]
    longest = level.gamma1 - level.beta - 1
    for sign, excess in itertools.product((1, -1), (0, 1)):
        z = [[sign * longest] * 256 for _ in range(level.columns)]
        z[-1][-1] += sign * excess
        public, signature = forge(level, seeded.randbytes(32), b"m", z)
        key = getattr(mldsa, f"MLDSA{name}PublicKey").from_public_bytes(public)
        assert accepts(key.verify, signature, b"m") == (not excess)
        request = (bytes([level.category]), public, b"m", signature)
        assert verdicts(fast, "ml_dsa", [request]) == [not excess]


def p256_keys(seeded):
    edges = [1, 2, 3, 31, 32, 33, 2**255, P256_ORDER - 2, P256_ORDER - 1]
    scalars = [*edges, *(seeded.randrange(1, P256_ORDER) for _ in range(30))]
    return [ec.derive_private_key(scalar, ec.SECP256R1()) for scalar in scalars]


def point(key):
    return key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)


def test_ecdh(fast, seeded):
    keys = p256_keys(seeded)
    pairs = [*zip(keys, keys, strict=True), *zip(keys, reversed(keys), strict=True)]
    cases = [(a.private_numbers().private_value.to_bytes(32, "big"), point(b)) for a, b in pairs]
    expected = [point(a) + a.exchange(ec.ECDH(), b.public_key()) for a, b in pairs]
    assert fast.ask("ecdh", cases) == expected


def test_ecdh_with_every_window_and_carry(fast, seeded):
    """Each scalar repeats one 6-bit window, after a lowest one that does or does not carry."""
    peer = p256_keys(seeded)[-1]
    repeated = (sum(window << 6 * i for i in range(1, 42)) for window in range(64))
    scalars = [upper + lowest for upper in repeated for lowest in (1, 63)]
    keys = [ec.derive_private_key(scalar, ec.SECP256R1()) for scalar in scalars]
    expected = [point(key) + key.exchange(ec.ECDH(), peer.public_key()) for key in keys]
    assert fast.ask("ecdh", [(each.to_bytes(32), point(peer)) for each in scalars]) == expected


def test_ecdsa_accepts_a_signature_and_nothing_near_it(fast, seeded):
    cases = []
    for key in p256_keys(seeded):
        digest = seeded.randbytes(32)
        signature = key.sign(digest, ECDSA)
        cases += [
            (point(key), digest, signature),
            (point(key), flipped(digest, seeded.randrange(256)), signature),
            (point(key), digest, flipped(signature, seeded.randrange(8 * len(signature)))),
        ]
    assert verdicts(fast, "ecdsa", cases) == [True, False, False] * (len(cases) // 3)


def test_x25519(fast, seeded):
    points = [
        2,
        9,
        P25519 - 2,
        P25519 + 2,
        2**255 - 1,
        *(seeded.getrandbits(255) for _ in range(40)),
    ]
    scalars = [2**254, 2**255 - 8, *(2**254 + 8 * seeded.getrandbits(251) for _ in points[2:])]
    cases = [
        (scalar.to_bytes(32, "little"), u.to_bytes(32, "little"))
        for scalar, u in zip(scalars, points, strict=True)
    ]
    assert fast.ask("x25519", cases) == [
        x25519.X25519PrivateKey.from_private_bytes(scalar).exchange(
            x25519.X25519PublicKey.from_public_bytes(u)
        )
        for scalar, u in cases
    ]


def limbs(number):
    return struct.pack("<9I", *(number // LIMB**i % LIMB for i in range(9)))


def numbers(result):
    rows = list(struct.iter_unpack("<9I", result))
    assert all(limb < LIMB for row in rows for limb in row)
    return [sum(limb * LIMB**i for i, limb in enumerate(row)) for row in rows]


def carry_provoking_pairs(seeded, prime, largest):
    """Random numbers almost never fill a column, so most limbs here are empty or full."""

    def draw():
        choices = (0, 1, LIMB - 1, LIMB - 1, LIMB - 1, seeded.randrange(LIMB))
        number = sum(seeded.choice(choices) * LIMB**i for i in range(9))
        return number % 2 ** largest.bit_length() % (largest + 1)

    edges = [0, 1, 2**232 - 1, 2**255 - 1, 2**255, prime - 2**224, prime - 1, prime, largest]
    return [*itertools.product(edges, edges), *((draw(), draw()) for _ in range(3000))]


def test_p256_field(fast, seeded):
    pairs = carry_provoking_pairs(seeded, P256, P256)
    cases = [(limbs(a), limbs(b), limbs(LIMB**9 - 1 - a)) for a, b in pairs]
    unit = pow(2, -256, P256)
    for (a, b), result in zip(pairs, fast.ask("p256_field", cases), strict=True):
        exact = [a * b * unit, a * a * unit, a + b, a - b, ~a % 2**256 * 2**256]
        got = numbers(result)
        assert [n % P256 for n in got] == [n % P256 for n in exact]
        assert max(got) < P256 or (max(got) == P256 and P256 in (a, b))


def test_x25519_field(fast, seeded):
    largest = 2**255 + 2**250 - 1
    pairs = carry_provoking_pairs(seeded, P25519, largest)
    results = fast.ask("x25519_field", [(limbs(a), limbs(b)) for a, b in pairs])
    for (a, b), result in zip(pairs, results, strict=True):
        exact = [a * a - b * b, (a + b) ** 2, (a - b) ** 2, b + 121666 * (a - b), a]
        got = numbers(result)
        assert [n % P25519 for n in got] == [n % P25519 for n in exact]
        assert max(got) <= largest
