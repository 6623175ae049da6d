"""The names of a cell's key exchange and signature, for the workloads that have both."""

from qrig.core.algorithms import (
    CA_SIGNATURES,
    KEY_EXCHANGES,
    TLS_SIGNATURES,
    Algorithm,
    draft,
    is_draft,
)

_ALL = {**CA_SIGNATURES, **TLS_SIGNATURES, **KEY_EXCHANGES}


def known(name: str | None) -> Algorithm | None:
    """An imported run can name algorithms that the rig does not have."""
    if name and is_draft(name):
        return draft(name)
    return _ALL.get(name or "")


def label(*names: str | None) -> str:
    """Such as "ML-KEM-512 + ML-DSA-44"."""
    return " + ".join(found.label if (found := known(name)) else name for name in names if name)


def post_quantum_parts(kex: str | None, sig: str | None) -> int | None:
    first, second = known(kex), known(sig)
    return first.post_quantum + second.post_quantum if first and second else None
