"""The algorithms that the primitive and leakage trials can name, and who implements each."""

import fnmatch
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from qrig.core.names import choose
from qrig.workloads.token import algorithms as tokens

WOLFSSL, TUNED, PQCLEAN, LIBOQS = "wolfssl", "tuned", "pqclean", "liboqs"
CONTROL = "control"  # the leakage trial's, which no campaign names
IMPLEMENTATION_LABELS = {
    WOLFSSL: "wolfSSL",
    TUNED: "wolfSSL with qrig's arithmetic",
    PQCLEAN: "PQClean",
    LIBOQS: "liboqs",
}
OPS = {"kem": ("keygen", "encaps", "decaps"), "sig": ("keygen", "sign", "verify")}
EVERY_OP = ("keygen", "encaps", "decaps", "sign", "verify")
LEAKY_CONTROL, CONSTANT_CONTROL = CONTROLS = ("leaky-control", "constant-control")
# Why a board has no figure for an operation. These are findings, and do not fail a run.
DOES_NOT_FIT, CHECK_DOES_NOT_FIT, NOT_ENABLED = ABSENCES = (
    "does-not-fit",
    "check-does-not-fit",
    "not-enabled",
)
# What a microcontroller gives them, unless its rig file says otherwise: the ESP32 study's most.
DEFAULT_STACK = 65_536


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
_MEASURABLE = [name for name in PRIMITIVES if name not in CONTROLS]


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
}
_ALIASES = {
    **dict.fromkeys(("secp256r1", "prime256v1", "ecdh-p256"), "p256"),
    "curve25519": "x25519",
    "ecdsa": "ecdsa-p256",
    "dilithium-ii": "dilithium2",
}


def _is_glob(text: str) -> bool:
    return any(mark in text for mark in "*?[")


def _matching(pattern: str) -> list[str]:
    return fnmatch.filter(_MEASURABLE, pattern)


def algorithm_name(typed: str) -> str:
    """A name in its proper spelling, or a glob that matches some."""
    if not _is_glob(typed):
        return choose(typed, _MEASURABLE, "algorithm", _ALIASES)
    glob = typed.strip().lower().replace("+", "").replace("_", "-")
    if not _matching(glob):
        raise ValueError(f"{typed[:80]!r} matches no algorithm. Names are like 'ml-kem-512'.")
    return glob


def op_name(typed: str) -> str:
    aliases = {"keypair": "keygen", "encapsulate": "encaps", "decapsulate": "decaps"}
    return choose(typed, (*EVERY_OP, *tokens.OPS), "operation", aliases)


def implementation_name(typed: str) -> str:
    return choose(typed, IMPLEMENTATIONS, "implementation")


def implemented(patterns: Sequence[str], implementations: Sequence[str]) -> list[tuple[str, str]]:
    """Each algorithm with each of these implementations that has it."""
    names = dict.fromkeys(name for pattern in patterns for name in _matching(pattern))
    return [
        (name, each) for name in names for each in implementations if name in IMPLEMENTATIONS[each]
    ]


def of_token(patterns: Sequence[str]) -> list[str]:
    names = dict.fromkeys(name for pattern in patterns for name in _matching(pattern))
    return [name for name in names if name in tokens.ALGORITHMS]


def check_is_measured(pattern: str, implementations: Sequence[str], *, by_token: bool) -> None:
    """Raises ValueError if none of these has an algorithm that matches."""
    if implemented([pattern], implementations) or (by_token and of_token([pattern])):
        return
    if not implementations:
        raise ValueError(f"the token has {', '.join(tokens.ALGORITHMS)}, and not {pattern!r}.")
    having = [each for each in IMPLEMENTATIONS if implemented([pattern], [each])]
    remedy = f"Add {' or '.join(map(repr, having))} to `implementation`."
    raise ValueError(
        f"{pattern!r} is not in {' or '.join(implementations)}. "
        + (remedy if having else "Only the token trial has it.")
    )


def why_not(implementation: str | None, profile: str, target: str) -> str | None:
    """None if such an image can be built."""
    if implementation == LIBOQS and target != "host":
        return "liboqs is for Linux boards"
    if implementation == TUNED and profile != "fast":
        return "the implementation tuned has only the fast profile"
    if implementation == LIBOQS and profile == "paper":
        return "the implementation liboqs has no paper profile"
    return None


def application(implementation: str, algorithm: str) -> str:
    """Names the image. liboqs takes minutes to build whole, so each family has its own."""
    if implementation != LIBOQS:
        return f"primitives-{implementation}"
    return f"primitives-{LIBOQS}-{PRIMITIVES[algorithm].family}"


def label(algorithm: str) -> str:
    """An imported run may name one that we do not know."""
    return PRIMITIVES[algorithm].label if algorithm in PRIMITIVES else algorithm
