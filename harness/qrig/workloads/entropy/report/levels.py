"""NIST's security levels: of each algorithm, and of a whole session."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qrig.core.configuration import PLAIN
from qrig.report import algorithms
from qrig.report.results import CellResult, Results
from qrig.report.section import Exhibit
from qrig.report.table import TextTable
from qrig.report.wording import listed
from qrig.workloads.entropy.deployments import is_mutual
from qrig.workloads.entropy.sessions import AES, CHACHA, CIPHER_LABELS, FULL, PSK, RESUMED

# Levels 1, 3 and 5 are defined by searching for a key of these lengths.
_KEY_BITS = {256: 5, 192: 3, 128: 1}
_CIPHER_BITS = {AES: 128, CHACHA: 256}


class Part(NamedTuple):
    role: str
    label: str
    level: int | None  # 0 if it is classical, and None if the run does not say

    @property
    def rating(self) -> str:
        return {None: "unknown", 0: "not post-quantum"}.get(self.level, str(self.level))


def _algorithm(role: str, name: str | None) -> Part:
    known = algorithms.known(name)
    return Part(
        role, algorithms.label(name) or "not stated", (known.nist_level or 0) if known else None
    )


def _of_key(bits: int | None) -> int | None:
    return next((level for least, level in _KEY_BITS.items() if bits and bits >= least), None)


def parts(results: Results, result: CellResult) -> Iterator[Part]:
    """All that a session's security rests on. A resumed one rests on the full one before it."""
    cell = result.cell
    if cell.kex in (None, PLAIN):
        return
    yield _algorithm("key exchange", cell.kex)
    if cell.session == PSK:
        bits = results.manifest.server.psk_bits if results.manifest.server else None
        yield Part("pre-shared key", f"A key of {bits} bits" if bits else "A key", _of_key(bits))
    else:
        yield _algorithm("server's signature", cell.sig)
    if cell.verify and cell.session in (FULL, RESUMED, None):
        # Before chains were a dimension, the run's own server had a CA of its own algorithm.
        is_own = results.manifest.server and not results.manifest.server.url
        stated = (
            [cell.ca_sig or cell.sig]
            if cell.ca_sig or is_own
            else result.labels["negotiated_ca_sig"]
        )
        names = dict.fromkeys(name for each in sorted(stated) for name in each.split(","))
        yield from (_algorithm("CA's signature", name) for name in names or [None])
    if is_mutual(cell):
        yield _algorithm("client's signature", cell.client_sig)
    if cell.cipher:
        label = CIPHER_LABELS.get(cell.cipher, cell.cipher)
        yield Part("cipher", label, _of_key(_CIPHER_BITS.get(cell.cipher)))


def weakest(results: Results, result: CellResult) -> Part | None:
    return min(parts(results, result), key=lambda part: part.level or 0, default=None)


def level_exhibit(results: Results, cells: Sequence[CellResult]) -> Exhibit:
    uses: dict[tuple[str, str], dict[str, None]] = {}
    for part in (part for result in cells for part in parts(results, result)):
        if part.level is not None:
            uses.setdefault((part.label, part.rating), {})[part.role] = None
    table = TextTable(
        "NIST's security level of each algorithm", ["Algorithm", "Used as", "Level"], text_columns=2
    )
    for (label, rating), roles in uses.items():
        table.add("", label, listed(*roles), rating)
    table.notes.append(
        "Levels 1, 3 and 5 are as hard to break as AES-128, -192 and -256, and level 2 as a "
        "collision of SHA-256. A hybrid has the level of its ML-KEM. A cipher and a pre-shared key "
        "are rated by the length of the key. A session is as strong as its weakest part. The hash "
        "of every session here is SHA-256, which is not rated."
    )
    return Exhibit("levels", "", "", table)
