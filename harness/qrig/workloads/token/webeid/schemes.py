"""The algorithms that an authentication token may name."""

from typing import NamedTuple

from qrig.core.names import choose
from qrig.workloads.token.algorithms import ALIASES

RSA = "rsa"


class Scheme(NamedTuple):
    web_eid: str  # the name in an authentication token
    key: str
    hash: str  # of the origin and the challenge, and then for ECDSA and RSA of those two


# The first three are our token's. RFC 7518 has the others.
SCHEMES = {
    "ml-dsa-87": Scheme("ML-DSA-87", "ml-dsa-87", "sha512"),
    "falcon-1024": Scheme("Falcon-1024", "falcon-1024", "sha512"),
    "ecdsa-p384": Scheme("ES384", "ecdsa-p384", "sha384"),
    "es256": Scheme("ES256", "ecdsa-p256", "sha256"),
    "es512": Scheme("ES512", "ecdsa-p521", "sha512"),
    **{
        f"{padding}{bits}": Scheme(f"{padding.upper()}{bits}", RSA, f"sha{bits}")
        for padding in ("rs", "ps")
        for bits in (256, 384, 512)
    },
}


def scheme_name(typed: str) -> str:
    return choose(typed, SCHEMES, "algorithm", {**dict(ALIASES), "es384": "ecdsa-p384"})
