"""The algorithms that a campaign can name. After a change here, run `make algorithms`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

from cryptography.hazmat.primitives.asymmetric import ec, ed25519, mldsa, rsa
from cryptography.hazmat.primitives.asymmetric.types import CertificateIssuerPrivateKeyTypes as Key

from qrig.core.configuration import PLAIN
from qrig.core.names import choose, normalize


@dataclass(frozen=True)
class WolfSsl:
    constant: str  # of the TLS group, or of the signature as a session reports it, if one can
    settings: tuple[str, ...]  # macros that build it in, its family's first
    opt_out: str | None = None  # the macro that leaves this parameter set out of its family
    group_name: str | None = None  # as wolfSSL_get_curve_name gives it
    scheme: int | None = None  # TLS's code, for a signature that a handshake can have
    # An image of every algorithm lacks this one unless it is given the extra of this name.
    extra: str | None = None


@dataclass(frozen=True)
class Algorithm:
    label: str
    nist_level: int | None  # None if it is classical
    aliases: tuple[str, ...] = ()
    wolfssl: WolfSsl | None = None
    openssl_name: str | None = None  # of a key exchange, for nginx, unless it is the label
    preference: int = 0  # among key exchanges, a server takes the highest that is offered
    new_key: Callable[[], Key] | None = None  # of a signature, if `cryptography` has it
    oid: str | None = None  # of a signature's keys, or of their curve

    @property
    def post_quantum(self) -> bool:
        return self.nist_level is not None


_P256 = (
    *("HAVE_ECC", "ECC_USER_CURVES", "ECC_TIMING_RESISTANT"),
    *("WOLFSSL_HAVE_SP_ECC", "WOLFSSL_SP_MATH"),
)
_P384 = (*_P256, "HAVE_ECC384", "WOLFSSL_SP_384")
_SHA3 = ("WOLFSSL_SHA3", "WOLFSSL_SHAKE128", "WOLFSSL_SHAKE256")
_NIST_SIGNATURES = "2.16.840.1.101.3.4.3"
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


def _hybrid(
    label: str, size: int, curve: tuple[str, ...], preference: int, extra: str | None = None
) -> Algorithm:
    settings = ("WOLFSSL_PQC_HYBRIDS", *curve, *_ML_KEM)
    wolfssl = WolfSsl(
        f"WOLFSSL_{label.upper()}", settings, f"WOLFSSL_NO_ML_KEM_{size}", label, extra=extra
    )
    return Algorithm(label, {768: 3, 1024: 5}[size], wolfssl=wolfssl, preference=preference)


def _ml_dsa(size: int, nist_level: int, new_key: Callable[[], Key]) -> Algorithm:
    name, place = f"ML_DSA_{size}", (44, 65, 87).index(size)
    settings = ("WOLFSSL_HAVE_MLDSA", *_SHA3)
    wolfssl = WolfSsl(f"CTC_{name}", settings, f"WOLFSSL_NO_{name}", scheme=0x0904 + place)
    oid = f"{_NIST_SIGNATURES}.{17 + place}"
    return Algorithm(f"ML-DSA-{size}", nist_level, wolfssl=wolfssl, new_key=new_key, oid=oid)


def _falcon(size: int, nist_level: int, number: int) -> Algorithm:
    """Falcon has no standard identifier. These are Open Quantum Safe's, which wolfSSL uses."""
    settings = ("HAVE_FALCON", "WOLFSSL_EXPERIMENTAL_SETTINGS", *_SHA3)
    wolfssl = WolfSsl("", settings, extra="falcon")
    return Algorithm(f"Falcon-{size}", nist_level, wolfssl=wolfssl, oid=f"1.3.9999.3.{number}")


def _slh_dsa() -> Iterator[tuple[str, Algorithm]]:
    settings = ("WOLFSSL_HAVE_SLHDSA", "WOLFSSL_SLHDSA_SHA2", "WOLFSSL_SHA512", *_SHA3)
    wolfssl, levels = WolfSsl("", settings, extra="slh-dsa"), {128: 1, 192: 3, 256: 5}
    for number, (hashing, bits, aim) in enumerate(product(("SHA2", "SHAKE"), levels, "sf"), 20):
        label, oid = f"SLH-DSA-{hashing}-{bits}{aim}", f"{_NIST_SIGNATURES}.{number}"
        yield label.lower(), Algorithm(label, levels[bits], wolfssl=wolfssl, oid=oid)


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
    "x25519-ml-kem-768": _hybrid("X25519MLKEM768", 768, ("HAVE_CURVE25519",), preference=8),
    "secp256r1-ml-kem-768": _hybrid("SecP256r1MLKEM768", 768, _P256, preference=7),
    "secp384r1-ml-kem-1024": _hybrid(
        "SecP384r1MLKEM1024", 1024, _P384, preference=6, extra="secp384r1-ml-kem-1024"
    ),
    PLAIN: Algorithm("plain CoAP", None, ("plain",)),
}

SIGNATURES = {
    "ecdsa-p256": Algorithm(
        "ECDSA P-256",
        None,
        ("ecdsa", "p256", "secp256r1", "prime256v1", "ecdsa-secp256r1"),
        # This constant names no curve. The client tells P-384 by its hash.
        WolfSsl("WC_NID_X9_62_id_ecPublicKey", _P256, scheme=0x0403),
        new_key=partial(ec.generate_private_key, ec.SECP256R1()),
        oid="1.2.840.10045.3.1.7",
    ),
    "ed25519": Algorithm(
        "Ed25519",
        None,
        wolfssl=WolfSsl("WC_NID_ED25519", ("HAVE_ED25519", "WOLFSSL_SHA512"), scheme=0x0807),
        new_key=ed25519.Ed25519PrivateKey.generate,
        oid="1.3.101.112",
    ),
    "ml-dsa-44": _ml_dsa(44, nist_level=2, new_key=mldsa.MLDSA44PrivateKey.generate),
    "ml-dsa-65": _ml_dsa(65, nist_level=3, new_key=mldsa.MLDSA65PrivateKey.generate),
    "ml-dsa-87": _ml_dsa(87, nist_level=5, new_key=mldsa.MLDSA87PrivateKey.generate),
}

_ECDSA_P384 = Algorithm(
    "ECDSA P-384",
    None,
    ("p384", "secp384r1"),
    WolfSsl("", (*_P384, "WOLFSSL_SHA384", "WOLFSSL_SHA512"), extra="ecdsa-p384"),
    new_key=partial(ec.generate_private_key, ec.SECP384R1()),
    oid="1.3.132.0.34",
)

# What may sign the certificates of a DTLS server's chain.
CA_SIGNATURES = {
    **SIGNATURES,
    "ecdsa-p384": _ECDSA_P384,
    "falcon-512": _falcon(512, nist_level=1, number=11),
    "falcon-1024": _falcon(1024, nist_level=5, number=14),
    **dict(_slh_dsa()),
}

# A server's certificate can have these too, as controls for TLS on Linux.
TLS_SIGNATURES = {
    **SIGNATURES,
    "ecdsa-p384": _ECDSA_P384,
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


def ca_sig_name(typed: str) -> str:
    return _proper_name(typed, CA_SIGNATURES, "CA signature")


def tls_sig_name(typed: str) -> str:
    return _proper_name(typed, TLS_SIGNATURES, "signature")
