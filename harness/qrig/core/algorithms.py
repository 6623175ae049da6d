"""The algorithms that a campaign can name. targets/core/algorithms.c has the firmware's side."""

from dataclasses import dataclass

from qrig.core.names import choose, normalize

PLAIN = "none"


@dataclass(frozen=True)
class Algorithm:
    label: str
    post_quantum: bool
    aliases: tuple[str, ...] = ()


KEY_EXCHANGES = {
    "p256": Algorithm("P-256", False, ("secp256r1", "prime256v1", "nistp256", "ecdhe-p256")),
    "x25519": Algorithm("X25519", False, ("curve25519",)),
    "ml-kem-512": Algorithm("ML-KEM-512", True),
    "ml-kem-768": Algorithm("ML-KEM-768", True),
    "ml-kem-1024": Algorithm("ML-KEM-1024", True),
    "x25519-ml-kem-768": Algorithm("X25519MLKEM768", True),
    PLAIN: Algorithm("plain CoAP", False, ("plain",)),
}

SIGNATURES = {
    "ecdsa-p256": Algorithm(
        "ECDSA P-256", False, ("ecdsa", "p256", "secp256r1", "prime256v1", "ecdsa-secp256r1")
    ),
    "ed25519": Algorithm("Ed25519", False),
    "ml-dsa-44": Algorithm("ML-DSA-44", True),
    "ml-dsa-65": Algorithm("ML-DSA-65", True),
    "ml-dsa-87": Algorithm("ML-DSA-87", True),
}

# The hybrid trial has these too, as controls.
TLS_SIGNATURES = {
    **SIGNATURES,
    "ecdsa-p384": Algorithm("ECDSA P-384", False, ("p384", "secp384r1")),
    **{f"rsa-{bits}": Algorithm(f"RSA-{bits}", False) for bits in (2048, 3072, 4096)},
}

# Drafts that are often mistaken for the standards that replaced them.
_PREDECESSORS = {
    "kyber": (
        "ML-KEM",
        "FIPS 203",
        {"512": "ml-kem-512", "768": "ml-kem-768", "1024": "ml-kem-1024"},
    ),
    "dilithium": ("ML-DSA", "FIPS 204", {"2": "ml-dsa-44", "3": "ml-dsa-65", "5": "ml-dsa-87"}),
}


def is_draft(name: str) -> bool:
    return name.startswith(tuple(_PREDECESSORS))


def _refuse_predecessor(typed: str) -> None:
    for draft, (family, standard, successors) in _PREDECESSORS.items():
        if draft in normalize(typed):
            nearest = [name for level, name in successors.items() if typed.endswith(level)]
            raise ValueError(
                f"{typed[:80]!r} is {draft.title()}, a different algorithm from {family} "
                f"({standard}): they do not interoperate, and their figures differ. To measure "
                f"the standard, write {' or '.join(map(repr, nearest or successors.values()))}."
            )


def _proper_name(typed: str, table: dict[str, Algorithm], what: str) -> str:
    _refuse_predecessor(typed)
    aliases = {alias: name for name, entry in table.items() for alias in entry.aliases}
    return choose(typed, table, what, aliases)


def kex_name(typed: str) -> str:
    return _proper_name(typed, KEY_EXCHANGES, "key exchange")


def sig_name(typed: str) -> str:
    return _proper_name(typed, SIGNATURES, "signature")


def tls_sig_name(typed: str) -> str:
    return _proper_name(typed, TLS_SIGNATURES, "signature")
