"""The certificates of a handshake: the server's chain, and the board's own."""

import itertools
from typing import NamedTuple, Self

from qrig.core import algorithms
from qrig.core.algorithms import CA_SIGNATURES, KEY_EXCHANGES
from qrig.core.cell import Cell
from qrig.core.names import normalize
from qrig.workloads.entropy.sessions import AES, KNOWN, PSK

NO_CLIENT, SAME = "none", "same"  # the second stands for the cell's `sig`
MOST_INTERMEDIATES = 3
# Their roots are larger than the room that a board has for a CA.
_TOO_LARGE = ("192f", "256f")


class Deployment(NamedTuple):
    """The chain's values are None for a known key, and for a running server whose chain nobody
    has described."""

    sig: str
    intermediates: int | None
    ca_sig: str | None
    client_sig: str = NO_CLIENT

    @classmethod
    def usual(cls, sig: str) -> Self:
        return cls(sig, 0, sig)

    @classmethod
    def of(cls, cell: Cell) -> Self:
        return cls(cell.sig, cell.intermediates, cell.ca_sig, cell.client_sig or NO_CLIENT)

    @property
    def is_mutual(self) -> bool:
        return self.client_sig != NO_CLIENT


def ca_sig_name(typed: str) -> str:
    """Several, with commas, go from the server's own CA up to the root."""
    if normalize(typed) == SAME:
        return SAME
    names = (algorithms.ca_sig_name(part) for part in typed.split(","))
    return ",".join(name for name, _ in itertools.groupby(names))


def client_sig_name(typed: str) -> str:
    return word if (word := normalize(typed)) in (NO_CLIENT, SAME) else algorithms.sig_name(typed)


def signers(cell: Cell) -> list[str]:
    return str(cell.ca_sig).split(",") if cell.ca_sig else []


def is_mutual(cell: Cell) -> bool:
    return cell.client_sig not in (None, NO_CLIENT)


def exclusion(cell: Cell) -> str | None:
    """None if there can be such a chain."""
    if cell.intermediates is not None and len(signers(cell)) > cell.intermediates + 1:
        return "a ca_sig of several algorithms needs a CA for each"
    if any(name.endswith(_TOO_LARGE) for name in signers(cell)):
        return "a board has no room for a certificate of SLH-DSA-192f or -256f"
    return None


def extras(cell: Cell, *, per_config: bool) -> tuple[str, ...]:
    """What the cell's image needs besides the usual, so that no other image pays for it."""
    found = {"mutual"} if is_mutual(cell) else {"psk"} if cell.session == PSK else set()
    found |= {KNOWN} if cell.session == KNOWN else set()
    found |= {"aes"} if per_config and cell.departures.get("cipher") == AES else set()
    for name in (*signers(cell), *[cell.client_sig] * is_mutual(cell)):
        wolfssl = CA_SIGNATURES[name].wolfssl if name in CA_SIGNATURES else None
        if wolfssl and (wolfssl.extra or (per_config and name != cell.sig)):
            found.add(wolfssl.extra or name)
    wolfssl = KEY_EXCHANGES[cell.kex].wolfssl if cell.kex in KEY_EXCHANGES else None
    if wolfssl and wolfssl.extra and not per_config:
        found.add(wolfssl.extra)
    return tuple(sorted(found))
