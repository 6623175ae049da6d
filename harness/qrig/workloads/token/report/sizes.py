"""The sizes of the token's objects, and what its APDUs would take on a serial link."""

from qrig.report.results import CellResult
from qrig.report.table import TextTable
from qrig.report.tables import Size
from qrig.report.wording import MISSING
from qrig.workloads.token.report.cells import Token
from qrig.workloads.token.report.description import OPERATIONS

_OBJECTS = {
    "public_key": "Public key",
    "secret_key": "Private key",
    "signature": "Signature",
    "certificate": "Certificate",
    "token": "Web eID token",
}
BAUD = 115_200
_BITS_A_BYTE = 10  # with a start bit and a stop bit


def object_table(token: Token) -> TextTable:
    table = TextTable(
        token.title("the token's objects, in bytes"), ["Algorithm", *_OBJECTS.values()]
    )
    for name, ops in token.algorithms.items():
        if any(sizes := [Size.over(list(ops.values()), f"{part}_bytes") for part in _OBJECTS]):
            table.add("", name, *(str(size or MISSING) for size in sizes))
    table.notes.append(
        "A size that varies is a mean with its range. The Web eID token is the JSON posted."
    )
    if not token.record.imported:
        table.notes.append(
            "The CA signs with ML-DSA-87 for the post-quantum tokens, and with ECDSA P-384 for "
            "the baseline."
        )
    return table


def apdu_bytes(result: CellResult) -> float | None:
    """The mean, of both directions."""
    sent, received = (result.estimates.get(each) for each in ("tx_bytes", "rx_bytes"))
    return sent.mean + received.mean if sent and received else None


def serial_ms(size: float) -> float:
    return 1000 * size * _BITS_A_BYTE / BAUD


def serial_table(token: Token) -> TextTable:
    table = TextTable(
        token.title(f"the APDUs on a serial link at {BAUD:,} baud: calculated, not measured"),
        ["Algorithm", "APDUs", "Bytes, both ways", "As bytes, ms", "As hex, ms"],
    )
    for op in ("transfer", "login"):
        for name, result in token.doing(op).items():
            if (size := apdu_bytes(result)) is not None:
                apdus = result.estimates.get("apdus")
                fields = (f"{each:,.0f}" for each in (size, serial_ms(size), serial_ms(2 * size)))
                table.add(OPERATIONS[op], name, f"{apdus.mean:,.3g}" if apdus else MISSING, *fields)
    table.notes.append(
        f"The counts are this run's means. A byte takes {_BITS_A_BYTE} bits, and the two "
        "directions take turns. Framing, turning round and computing are left out, so both times "
        "are lower bounds. The rig's console sends hex, and adds words to every line."
    )
    return table
