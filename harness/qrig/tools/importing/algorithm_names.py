"""Other tools' names for algorithms, spelt as campaigns spell them."""

from collections.abc import Callable

from qrig.core import algorithms
from qrig.core.names import normalize

# Kyber and Dilithium keep names of their own: they are not ML-KEM and ML-DSA.
_KEY_EXCHANGES = {
    spelling: f"kyber-{size}"
    for level, size in ((1, 512), (3, 768), (5, 1024))
    for spelling in (f"kyber{size}", f"kyberlevel{level}")
}
_SIGNATURES = {
    spelling: f"dilithium{level}"
    for level in (2, 3, 5)
    for spelling in (f"dilithium{level}", f"dilithiumlevel{level}")
} | {"ecp256": "ecdsa-p256", "eced25519": "ed25519"}


def _spell(text: str, others: dict[str, str], ours: Callable[[str], str]) -> str:
    try:
        return others.get(normalize(text)) or ours(text)
    except ValueError:
        return text.lower()


def kex_name(text: str) -> str:
    return _spell(text, _KEY_EXCHANGES, algorithms.kex_name)


def sig_name(text: str) -> str:
    return _spell(text, _SIGNATURES, algorithms.sig_name)


SPELLERS = {"kex": kex_name, "sig": sig_name}
