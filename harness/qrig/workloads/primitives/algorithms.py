"""The algorithms that the primitive and leakage trials can name, and who implements each."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from qrig.core.names import matching, name_or_glob
from qrig.core.operations import OPS

WOLFSSL, TUNED, PQCLEAN, LIBOQS = "wolfssl", "tuned", "pqclean", "liboqs"
MLKEM_NATIVE, MLDSA_NATIVE = PEERS = ("mlkem-native", "mldsa-native")
CONTROL = "control"  # the leakage trial's, which no campaign names
IMPLEMENTATION_LABELS = {
    WOLFSSL: "wolfSSL",
    TUNED: "wolfSSL with qrig's arithmetic",
    PQCLEAN: "PQClean",
    LIBOQS: "liboqs",
    MLKEM_NATIVE: "mlkem-native",
    MLDSA_NATIVE: "mldsa-native",
}
LEAKY_CONTROL, CONSTANT_CONTROL = CONTROLS = ("leaky-control", "constant-control")


@dataclass(frozen=True)
class Primitive:
    label: str  # as liboqs spells it, if liboqs has it
    kind: Literal["kem", "sig"]
    family: str
    post_quantum: bool = True

    @property
    def ops(self) -> tuple[str, ...]:
        return OPS[self.kind]


def _family(
    kind: Literal["kem", "sig"], family: str, pattern: str, *parts: Iterable[object]
) -> Iterator[tuple[str, Primitive]]:
    for values in itertools.product(*parts):
        label = pattern.format(*values)
        name = label.lower().replace("+", "").replace("kyber", "kyber-")
        yield name, Primitive(label, kind, family)


_BITS = (128, 192, 256)
_MCELIECE = (348864, 460896, 6688128, 6960119, 8192128)
_UOV = ("Is", "Ip", "III", "V")
_CROSS = ("balanced", "fast", "small")
PRIMITIVES: dict[str, Primitive] = dict(
    [
        *_family("kem", "ml-kem", "ML-KEM-{}", (512, 768, 1024)),
        *_family("kem", "kyber", "Kyber{}", (512, 768, 1024)),
        *_family("kem", "saber", "LightSaber"),
        *_family("kem", "bike", "BIKE-L{}", (1, 3, 5)),
        *_family("kem", "classic-mceliece", "Classic-McEliece-{}{}", _MCELIECE, ("", "f")),
        *_family("kem", "frodokem", "FrodoKEM-{}-{}", (640, 976, 1344), ("AES", "SHAKE")),
        *_family("kem", "ntruprime", "sntrup761"),
        ("p256", Primitive("P-256", "kem", "p256", post_quantum=False)),
        ("x25519", Primitive("X25519", "kem", "x25519", post_quantum=False)),
        *_family("sig", "ml-dsa", "ML-DSA-{}", (44, 65, 87)),
        *_family("sig", "dilithium", "Dilithium{}", (2, 3, 5)),
        *_family("sig", "falcon", "Falcon-{}{}", ("", "padded-"), (512, 1024)),
        *_family("sig", "slh-dsa", "SLH-DSA-{}-{}{}", ("SHA2", "SHAKE"), _BITS, "fs"),
        *_family("sig", "sphincs", "SPHINCS+-{}-{}{}-simple", ("SHA2", "SHAKE"), _BITS, "fs"),
        *_family("sig", "mayo", "MAYO-{}", (1, 2, 3, 5)),
        *_family("sig", "cross", "cross-{}-{}-{}", ("rsdp", "rsdpg"), _BITS, _CROSS),
        *_family("sig", "uov", "OV-{}{}", _UOV, ("", "-pkc", "-pkc-skc")),
        ("ecdsa-p256", Primitive("ECDSA P-256", "sig", "p256", post_quantum=False)),
        ("ecdsa-p384", Primitive("ECDSA P-384", "sig", "p384", post_quantum=False)),  # the token's
        ("ed25519", Primitive("Ed25519", "sig", "ed25519", post_quantum=False)),
        (LEAKY_CONTROL, Primitive("Leaky control", "kem", "control", post_quantum=False)),
        (CONSTANT_CONTROL, Primitive("Constant-time control", "kem", "control", False)),
    ]
)


def _in_families(*families: str) -> tuple[str, ...]:
    return tuple(name for name, each in PRIMITIVES.items() if each.family in families)


_IN_HANDSHAKES = _in_families("ml-kem", "ml-dsa", "p256", "x25519", "ed25519")
IMPLEMENTATIONS: dict[str, tuple[str, ...]] = {
    WOLFSSL: (*_IN_HANDSHAKES, "falcon-512", "falcon-1024", *_in_families("slh-dsa")),
    TUNED: _IN_HANDSHAKES,
    PQCLEAN: ("kyber-512", "lightsaber", "dilithium2"),
    # What the pinned version enables by default.
    LIBOQS: _in_families(
        *("ml-kem", "kyber", "bike", "classic-mceliece", "frodokem", "ntruprime"),
        *("ml-dsa", "dilithium", "falcon", "sphincs", "mayo", "cross", "uov"),
    ),
    MLKEM_NATIVE: _in_families("ml-kem"),
    MLDSA_NATIVE: _in_families("ml-dsa"),
}
_ALIASES = {
    **dict.fromkeys(("secp256r1", "prime256v1", "ecdh-p256"), "p256"),
    "curve25519": "x25519",
    "ecdsa": "ecdsa-p256",
    "dilithium-ii": "dilithium2",
}
_MEASURABLE = [
    name for name in PRIMITIVES if any(name in each for each in IMPLEMENTATIONS.values())
]


def algorithm_name(typed: str) -> str:
    return name_or_glob(typed, _MEASURABLE, "algorithm", _ALIASES)


def implemented(patterns: Sequence[str], implementations: Sequence[str]) -> list[tuple[str, str]]:
    """Each algorithm with each of these implementations that has it."""
    names = matching(patterns, _MEASURABLE)
    return [
        (name, each) for name in names for each in implementations if name in IMPLEMENTATIONS[each]
    ]


def application(implementation: str, algorithm: str) -> str:
    """Names the image. liboqs takes minutes to build whole, so each family has its own."""
    if implementation != LIBOQS:
        return f"primitives-{implementation}"
    return f"primitives-{LIBOQS}-{PRIMITIVES[algorithm].family}"


def label(algorithm: str) -> str:
    """An imported run may name one that we do not know."""
    return PRIMITIVES[algorithm].label if algorithm in PRIMITIVES else algorithm
