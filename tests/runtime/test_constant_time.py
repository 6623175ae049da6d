"""The fast profile's rv32 code must run the same instructions on the same addresses for any secret.

To add an operation, write an OPERATION in tests/c/secret_operations.c and a line in CASES.
"""

import random
import struct
from dataclasses import dataclass, field

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from unicorn import riscv_const

from runtime.tracer import Tracer

pytestmark = pytest.mark.builds

Q = 3329
P256_ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
CIPHERTEXT_BYTES = {2: 768, 3: 1088, 4: 1568}


@dataclass(frozen=True)
class Case:
    operation: str
    secrets: list[bytes]
    reaches: str  # a function that the trace must hold, or it is of the wrong code
    public: bytes = b""
    options: dict = field(default_factory=dict)


def drawn(length, seed=0):
    return random.Random(seed).randbytes(length)


def any_bytes(length):
    edges = [bytes(length), b"\xff" * length, b"\1".ljust(length, b"\0"), b"\x80" * length]
    return [*(drawn(length, seed) for seed in range(4)), *edges]


def transform(name, lowest, highest):
    seeded = random.Random(1)
    polys = [[seeded.randint(lowest, highest) for _ in range(256)] for _ in range(4)]
    edges = [[0] * 256, [highest] * 256, [lowest] * 256, [lowest, highest] * 128]
    # The bounds can be equal modulo q, so the first coefficient tells the results apart.
    polys += [[first, *edge[1:]] for first, edge in enumerate(edges)]
    secrets = [struct.pack("<256h", *poly) for poly in polys]
    return Case("ml_kem_transform", secrets, name, options={"transform": name})


def fix_matrix_seed(machine):
    """The matrix is sampled by rejection from a seed that is derived from the secret one, and then
    published. This replaces that seed, the fourth argument."""
    machine.mem_write(machine.reg_read(riscv_const.UC_RISCV_REG_A3), drawn(32))


def ml_kem(rank):
    length, public = CIPHERTEXT_BYTES[rank], bytes([rank]) + drawn(64)
    intact = [secret + bytes(length) for secret in any_bytes(96)]
    masks = [b"\1".ljust(length, b"\0"), b"\x80".rjust(length, b"\0"), drawn(length)]
    rejected = [drawn(96) + mask for mask in masks]
    fixed = {"on_entry": {"mlkem_gen_matrix": fix_matrix_seed}}
    cases = [
        Case("ml_kem_key_generation", any_bytes(64), "qr_mlkem_keygen_c", public, fixed),
        Case("ml_kem_encapsulation", any_bytes(32), "qr_mlkem_invntt", public),
        Case("ml_kem_decapsulation", intact + rejected, "qr_mlkem_invntt", public),
    ]
    return {f"{case.operation}_{256 * rank}": case for case in cases}


def p256_scalars():
    # No scalar here is another's negative, which would give the same shared secret.
    edges = [2, 32, 33, 2**200, 2**255, 2**255 - 1, P256_ORDER - 1, P256_ORDER - 3]
    return [*(drawn(32, seed) for seed in range(4)), *(each.to_bytes(32) for each in edges)]


def p256_signers():
    return [scalar + drawn(4, seed) for seed, scalar in enumerate(p256_scalars()[::2])]


def x25519_secrets():
    def clamped(scalar):
        return (int.from_bytes(scalar, "little") & 2**254 - 8 | 2**254).to_bytes(32, "little")

    scalars = dict.fromkeys(map(clamped, any_bytes(32)))  # clamping makes two of them equal
    return [scalar + drawn(4, seed) for seed, scalar in enumerate(scalars)]


P256_PEER = (
    ec.derive_private_key(int.from_bytes(drawn(31)), ec.SECP256R1())
    .public_key()
    .public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
)
CASES = {
    "sha256": Case("sha256", any_bytes(200), "qr_sha256_compress"),
    "sha256_with_a_block_of_padding": Case("sha256", any_bytes(60), "qr_sha256_compress"),
    "keccak": Case("shake256", any_bytes(300), "BlockSha3"),
    "hkdf": Case("hkdf", any_bytes(32), "qr_hkdf_forget", drawn(20)),
    "blake2s": Case("blake2s", any_bytes(200), "compress"),
    "pool": Case("pool", any_bytes(96), "qr_pool_extract"),
    "chacha20_poly1305": Case("chacha20_poly1305", any_bytes(235), "poly1305_c_blocks", drawn(13)),
    "ml_kem_ntt": transform("qr_mlkem_ntt", -Q, Q),
    "ml_kem_inverse_ntt": transform("qr_mlkem_invntt", 0, Q - 1),
    **ml_kem(2),
    **ml_kem(3),
    **ml_kem(4),
    "p256_key_generation": Case("p256_key_generation", any_bytes(4), "p256_multiply"),
    "p256_public_key": Case("p256_public_key", p256_scalars(), "p256_multiply"),
    "p256_shared_secret": Case("p256_shared_secret", p256_scalars(), "p256_multiply", P256_PEER),
    "p256_signing": Case("p256_signing", p256_signers(), "p256_multiply", drawn(32)),
    "x25519_public_key": Case("x25519", x25519_secrets(), "x25519_multiply", b"\x09"),
    "x25519_shared_secret": Case("x25519", x25519_secrets(), "x25519_multiply", drawn(31)),
}


@pytest.fixture(scope="module")
def tracer(tmp_path_factory):
    return Tracer(tmp_path_factory.mktemp("tracer"))


def leaks(tracer, case):
    """Where each secret's trace parts from the first's."""
    runs = (tracer.run(case.operation, each, case.public, **case.options) for each in case.secrets)
    first = next(runs)
    assert case.reaches in tracer.functions_in(first)
    results, found = {first.result}, []
    for run in runs:
        results.add(run.result)
        found += filter(None, [tracer.difference(first, run)])
    assert len(results) == len(case.secrets) > 1, "each secret must give a result of its own"
    return found


@pytest.mark.parametrize("name", CASES)
def test_the_trace_is_the_same_for_every_secret(tracer, name):
    assert leaks(tracer, CASES[name]) == []


@pytest.mark.parametrize(
    ("control", "event"),
    [("leaky_branch", "instruction"), ("leaky_load", "load"), ("leaky_store", "store")],
)
def test_a_leaky_control_is_caught(tracer, control, event):
    (leak,) = leaks(tracer, Case(control, [b"\0", b"\1"], f"op_{control}"))
    assert f"in op_{control}: {event} at" in leak


def test_the_public_matrix_shows_unless_it_is_held_fixed(tracer):
    case = Case("ml_kem_key_generation", any_bytes(64)[:2], "mlkem_gen_matrix", b"\2")
    (leak,) = leaks(tracer, case)
    assert "in mlkem_rej_uniform_c:" in leak


@pytest.mark.parametrize(
    ("scalar", "public", "function"),
    [
        pytest.param(
            (2**200).to_bytes(32), P256_PEER + b"\0", "sp_256_from_mp", id="a top word of zero"
        ),
        pytest.param(
            (P256_ORDER - 34).to_bytes(32), P256_PEER, "sp_256_proj_point_add_9", id="equal points"
        ),
    ],
)
def test_wolfssl_shows_some_rare_p256_scalars(tracer, scalar, public, function):
    """The known exceptions. A random scalar is one of them about once in 2^32."""
    (leak,) = leaks(tracer, Case("p256_shared_secret", [drawn(32), scalar], function, public))
    assert f"in {function}:" in leak
