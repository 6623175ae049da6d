"""The algorithms that a campaign can name. After a change here, run `make algorithms`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from cryptography.hazmat.primitives.asymmetric import ec, ed25519, mldsa, rsa
from cryptography.hazmat.primitives.asymmetric.types import CertificateIssuerPrivateKeyTypes as Key

from qrig.core.configuration import PLAIN
from qrig.core.names import choose, normalize


@dataclass(frozen=True)
class WolfSsl:
    constant: str  # of the TLS group, or of the signature as a session reports it
    settings: tuple[str, ...]  # macros that build it in, its family's first
    opt_out: str | None = None  # the macro that leaves this parameter set out of its family
    group_name: str | None = None  # as wolfSSL_get_curve_name gives it


@dataclass(frozen=True)
class Algorithm:
    label: str
    nist_level: int | None  # None if it is classical
    aliases: tuple[str, ...] = ()
    wolfssl: WolfSsl | None = None
    openssl_name: str | None = None  # of a key exchange, for nginx, unless it is the label
    preference: int = 0  # among key exchanges, a server takes the highest that is offered
    new_key: Callable[[], Key] | None = None  # of a signature

    @property
    def post_quantum(self) -> bool:
        return self.nist_level is not None


_P256 = (
    *("HAVE_ECC", "ECC_USER_CURVES", "ECC_TIMING_RESISTANT"),
    *("WOLFSSL_HAVE_SP_ECC", "WOLFSSL_SP_MATH"),
)
_SHA3 = ("WOLFSSL_SHA3", "WOLFSSL_SHAKE128", "WOLFSSL_SHAKE256")
_ML_KEM = ("WOLFSSL_HAVE_MLKEM", *_SHA3)


def _ml_kem(size: int, nist_level: int, preference: int) -> Algorithm:
    name = f"ML_KEM_{size}"
    return Algorithm(
        f"ML-KEM-{size}",
        nist_level,
        wolfssl=WolfSsl(f"WOLFSSL_{name}", _ML_KEM, f"WOLFSSL_NO_{name}", name),
        openssl_name=f"MLKEM{size}",
        preference=preference,
    )


def _ml_dsa(size: int, nist_level: int, new_key: Callable[[], Key]) -> Algorithm:
    name = f"ML_DSA_{size}"
    wolfssl = WolfSsl(f"CTC_{name}", ("WOLFSSL_HAVE_MLDSA", *_SHA3), f"WOLFSSL_NO_{name}")
    return Algorithm(f"ML-DSA-{size}", nist_level, wolfssl=wolfssl, new_key=new_key)


KEY_EXCHANGES = {
    "p256": Algorithm(
        "P-256",
        None,
        ("secp256r1", "prime256v1", "nistp256", "ecdhe-p256"),
        WolfSsl("WOLFSSL_ECC_SECP256R1", _P256, group_name="SECP256R1"),
        openssl_name="prime256v1",
        preference=1,
    ),
    "x25519": Algorithm(
        "X25519",
        None,
        ("curve25519",),
        WolfSsl("WOLFSSL_ECC_X25519", ("HAVE_CURVE25519",), group_name="X25519"),
        preference=2,
    ),
    "ml-kem-512": _ml_kem(512, nist_level=1, preference=3),
    "ml-kem-768": _ml_kem(768, nist_level=3, preference=5),
    "ml-kem-1024": _ml_kem(1024, nist_level=5, preference=4),
    "x25519-ml-kem-768": Algorithm(
        "X25519MLKEM768",
        3,
        wolfssl=WolfSsl(
            "WOLFSSL_X25519MLKEM768",
            ("WOLFSSL_PQC_HYBRIDS", "HAVE_CURVE25519", *_ML_KEM),
            "WOLFSSL_NO_ML_KEM_768",
            "X25519MLKEM768",
        ),
        preference=6,
    ),
    PLAIN: Algorithm("plain CoAP", None, ("plain",)),
}

SIGNATURES = {
    "ecdsa-p256": Algorithm(
        "ECDSA P-256",
        None,
        ("ecdsa", "p256", "secp256r1", "prime256v1", "ecdsa-secp256r1"),
        # This constant names no curve. It means P-256 because a DTLS image has no other.
        WolfSsl("WC_NID_X9_62_id_ecPublicKey", _P256),
        new_key=partial(ec.generate_private_key, ec.SECP256R1()),
    ),
    "ed25519": Algorithm(
        "Ed25519",
        None,
        wolfssl=WolfSsl("WC_NID_ED25519", ("HAVE_ED25519", "WOLFSSL_SHA512")),
        new_key=ed25519.Ed25519PrivateKey.generate,
    ),
    "ml-dsa-44": _ml_dsa(44, nist_level=2, new_key=mldsa.MLDSA44PrivateKey.generate),
    "ml-dsa-65": _ml_dsa(65, nist_level=3, new_key=mldsa.MLDSA65PrivateKey.generate),
    "ml-dsa-87": _ml_dsa(87, nist_level=5, new_key=mldsa.MLDSA87PrivateKey.generate),
}

# Certificates can have these too, as controls for TLS on Linux. No DTLS image holds them.
TLS_SIGNATURES = {
    **SIGNATURES,
    "ecdsa-p384": Algorithm(
        "ECDSA P-384",
        None,
        ("p384", "secp384r1"),
        new_key=partial(ec.generate_private_key, ec.SECP384R1()),
    ),
    **{
        f"rsa-{bits}": Algorithm(
            f"RSA-{bits}", None, new_key=partial(rsa.generate_private_key, 65537, bits)
        )
        for bits in (2048, 3072, 4096)
    },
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


def draft(name: str) -> Algorithm:
    """It has its successor's level, or the lowest if its name does not say which that is."""
    known = KEY_EXCHANGES | SIGNATURES
    levels = (
        known[successor].nist_level
        for family, (_, _, successors) in _PREDECESSORS.items()
        for size, successor in successors.items()
        if name.startswith(family) and name.endswith(size)
    )
    return Algorithm(name.title(), next(levels, 1))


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
