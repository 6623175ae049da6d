"""The names of a cell's key exchange and signature, for the workloads that have both."""

from qrig.core.algorithms import KEY_EXCHANGES, TLS_SIGNATURES, Algorithm, draft, is_draft


def _known(name: str | None) -> Algorithm | None:
    """An imported run can name algorithms that the rig does not have."""
    if name and is_draft(name):
        return draft(name)
    return KEY_EXCHANGES.get(name or "") or TLS_SIGNATURES.get(name or "")


def label(*names: str | None) -> str:
    """Such as "ML-KEM-512 + ML-DSA-44"."""
    return " + ".join(known.label if (known := _known(name)) else name for name in names if name)


def post_quantum_parts(kex: str | None, sig: str | None) -> int | None:
    first, second = _known(kex), _known(sig)
    return first.post_quantum + second.post_quantum if first and second else None
