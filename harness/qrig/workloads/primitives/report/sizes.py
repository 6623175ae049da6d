"""The sizes of keys, ciphertexts and signatures, and what they add to a payload."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qrig.core.cell import Cell
from qrig.report import wording
from qrig.report.results import CellResult, Results, grouped
from qrig.report.table import Row, Table
from qrig.report.wording import MISSING
from qrig.workloads.primitives.report import figures

_DEFAULT_PAYLOADS = (64, 1024, 102_400)
OUTPUTS = {"kem": "ciphertext", "sig": "signature"}
_HEADINGS = {"kem": "KEMs", "sig": "Signatures"}


class Size(NamedTuple):
    mean: float
    least: float
    most: float

    def __str__(self) -> str:
        if self.least == self.most:
            return f"{self.mean:,.0f}"
        return f"{self.mean:,.1f} ({self.least:,.0f} to {self.most:,.0f})"


def size_over(cells: Sequence[CellResult], metric: str) -> Size | None:
    parts = [result.estimates[metric].values for result in cells if metric in result.estimates]
    if not parts:
        return None
    values = np.concatenate(parts)
    return Size(float(values.mean()), float(values.min()), float(values.max()))


@dataclass(frozen=True)
class Sizes:
    cell: Cell  # any of this algorithm and implementation
    public_key: Size | None
    secret_key: Size | None
    output: Size | None  # the ciphertext or the signature

    @property
    def sent(self) -> tuple[float, float] | None:
        """The output's bytes alone, and with the public key."""
        if not self.output or not self.public_key:
            return None
        return self.output.mean, self.output.mean + self.public_key.mean


def sizes_of(results: Results, board: str) -> dict[str, Sizes]:
    """By algorithm and implementation. A profile changes no format."""
    cells = figures.in_order(result for result in results.of(board, figures.TRIAL) if result.valid)
    found = {}
    for name, group in grouped(cells, wording.primitive).items():
        parts = "public_key", "secret_key", OUTPUTS[wording.kind(group[0].cell)]
        found[name] = Sizes(group[0].cell, *(size_over(group, f"{part}_bytes") for part in parts))
    return found


def _by_kind(
    found: dict[str, Sizes], fields: Callable[[Sizes], list[str] | None]
) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for name, sizes in found.items():
        if shown := fields(sizes):
            groups.setdefault(_HEADINGS[wording.kind(sizes.cell)], []).append(Row([name, *shown]))
    return groups


def _curve_note(found: dict[str, Sizes]) -> str:
    if any(sizes.cell.algorithm in ("p256", "x25519") for sizes in found.values()):
        return " For a key exchange on a curve, the ciphertext is the ephemeral public key."
    return ""


def key_table(results: Results, board: str) -> Table | None:
    def fields(sizes: Sizes) -> list[str]:
        return [str(each or MISSING) for each in (sizes.public_key, sizes.secret_key, sizes.output)]

    if not (found := sizes_of(results, board)):
        return None
    return Table(
        f"{results.origin(board)}: keys, ciphertexts and signatures, in bytes",
        ["Algorithm", "Public key", "Secret key", "Ciphertext or signature"],
        _by_kind(found, fields),
        note="As each implementation encodes them. A length that varies is the mean, with the "
        f"least and the most.{_curve_note(found)}",
    )


def overhead(added: float, payload: int) -> str:
    percent = 100 * added / payload
    return f"{percent:,.0f}%" if percent >= 100 else f"{wording.Unit(1, '').number(percent, 3)}%"


def overhead_table(results: Results, board: str) -> Table | None:
    payloads = results.manifest.campaign.get("payloads", _DEFAULT_PAYLOADS)

    def fields(sizes: Sizes) -> list[str]:
        return [
            field
            for added in sizes.sent or ()
            for field in (f"{added:,.0f}", *(overhead(added, payload) for payload in payloads))
        ]

    found = sizes_of(results, board)
    if not (groups := _by_kind(found, fields)):
        return None
    columns = ["Algorithm"]
    for way in ("Alone", "With key"):
        columns += [f"{way}, bytes", *(f"{way}, on {payload:,} B" for payload in payloads)]
    return Table(
        f"{results.origin(board)}: network overhead, from the measured sizes",
        columns,
        groups,
        note="Overhead is the bytes added, as a share of the payload. Alone counts one ciphertext "
        "or signature, of the mean length. With key adds one public key. Neither counts "
        f"certificates, headers, or a cipher's nonce and tag.{_curve_note(found)}",
    )
