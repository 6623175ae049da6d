"""The sizes of keys, ciphertexts and signatures, and what they add to a payload."""

from collections.abc import Callable, Sequence

from qrig.report.results import CellResult, Results, grouped
from qrig.report.table import TextTable
from qrig.report.tables import Size
from qrig.report.wording import MISSING, PLAIN
from qrig.workloads.primitives.report.description import in_order, kind, name

_DEFAULT_PAYLOADS = (64, 1024, 102_400)
OUTPUTS = {"kem": "ciphertext", "sig": "signature"}
_HEADINGS = {"kem": "KEMs", "sig": "Signatures"}


def _sizes(cells: Sequence[CellResult]) -> list[Size | None]:
    """Of one algorithm and implementation, since a profile changes no format."""
    parts = "public_key", "secret_key", OUTPUTS[kind(cells[0].cell)]
    return [Size.over(cells, f"{part}_bytes") for part in parts]


def bytes_sent(cells: Sequence[CellResult]) -> tuple[float, float] | None:
    """The ciphertext or the signature alone, and with the public key."""
    public_key, _, output = _sizes(cells)
    return (output.mean, output.mean + public_key.mean) if output and public_key else None


def _filled(
    table: TextTable, cells: Sequence[CellResult], fields: Callable[[list[CellResult]], list[str]]
) -> TextTable:
    valid = in_order(result for result in cells if result.valid)
    for label, group in grouped(valid, name).items():
        if shown := fields(group):
            table.add(_HEADINGS[kind(group[0].cell)], label, *shown)
    if any(result.cell.algorithm in ("p256", "x25519") for result in valid):
        table.notes.append(
            "For a key exchange on a curve, the ciphertext is the ephemeral public key."
        )
    return table


def key_table(origin: str, cells: Sequence[CellResult]) -> TextTable:
    table = TextTable(
        f"{origin}: keys, ciphertexts and signatures, in bytes",
        ["Algorithm", "Public key", "Secret key", "Ciphertext or signature"],
    )
    table.notes.append(
        "As each implementation encodes them. A length that varies is the mean, with the least "
        "and the most."
    )
    return _filled(table, cells, lambda group: [str(size or MISSING) for size in _sizes(group)])


def overhead(added: float, payload: int) -> str:
    percent = 100 * added / payload
    return f"{percent:,.0f}%" if percent >= 100 else f"{PLAIN.number(percent, 3)}%"


def overhead_table(results: Results, cells: Sequence[CellResult]) -> TextTable:
    payloads = results.manifest.campaign.get("payloads", _DEFAULT_PAYLOADS)

    def fields(group: list[CellResult]) -> list[str]:
        return [
            field
            for added in bytes_sent(group) or ()
            for field in (f"{added:,.0f}", *(overhead(added, payload) for payload in payloads))
        ]

    caption = f"{results.origin(cells[0].cell.board)}: network overhead, from the measured sizes"
    table = TextTable(caption, ["Algorithm"])
    for way in ("Alone", "With key"):
        table.columns += [f"{way}, bytes", *(f"{way}, on {payload:,} B" for payload in payloads)]
    table.notes.append(
        "Overhead is the bytes added, as a share of the payload. Alone counts one ciphertext or "
        "signature, of the mean length. With key adds one public key. Neither counts "
        "certificates, headers, or a cipher's nonce and tag."
    )
    return _filled(table, cells, fields)
