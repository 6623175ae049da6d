"""Each session and cipher against the QEaaS study's: a full handshake, built as `paper`."""

from qrig.core.cell import Cell
from qrig.report import wording
from qrig.report.description import describe
from qrig.report.results import CellResult, Results, grouped, one_boot_remark
from qrig.report.section import BRIEFLY, Exhibit
from qrig.report.table import TextTable
from qrig.report.tables import cost_unit
from qrig.workloads.entropy.sessions import CIPHER_LABELS, KNOWN, PINNED, PSK, RESUMED

_SIZES = ("heap_peak", "heap_needed", "stack_peak", "ram_bytes")
_WHAT_IS_LEFT_OUT = {
    PINNED: "A pinned session checks the certificate's hash in place of the CA's signature.",
    KNOWN: (
        "A known session has the server's public key beforehand, and checks only the handshake's "
        "signature: no dates and no name. Stored is that key with its tables, which a product "
        "keeps in flash and the agent in static RAM."
    ),
    PSK: "A psk session has a fresh key exchange, and a pre-shared key in place of certificates.",
    RESUMED: (
        "A resumed session has a fresh key exchange but no certificate or signature, and its "
        "figures leave out the full handshake that earned its ticket."
    ),
}


def _original(cell: Cell) -> Cell:
    usual = {"intermediates": 0, "ca_sig": cell.sig} if cell.session == KNOWN else {}
    return cell.but(profile="paper", base_profile=None, session=None, cipher=None, **usual)


def _vary(cells: list[CellResult]) -> bool:
    return any({"session", "cipher"} & result.cell.departures.keys() for result in cells)


def session_exhibit(results: Results, cells: list[CellResult], *, is_main: bool) -> Exhibit:
    """Empty unless the campaign chose a session or a cipher."""
    board, trial = cells[0].cell.board, cells[0].cell.trial
    secured = [result for result in cells if result.cell.session]
    unit, less = cost_unit(secured or cells), "faster" if cells[0].is_timed else "fewer"
    columns = [
        "Profile, session, cipher",
        "Failed",
        "Mean",
        f"Times {less} than paper, full (95% CI)",
    ]
    is_stored = any(result.cell.session == KNOWN for result in cells)
    sizes = [*_SIZES, *["stored_bytes"] * is_stored]
    table = TextTable(
        f"{results.origin(board)}: {cells[0].span} by session and cipher, in {unit.name}",
        [*columns, "Heap peak", "Heap needed", "Stack peak", "Static RAM", *["Stored"] * is_stored],
    )
    for original, group in grouped(secured if _vary(secured) else [], _original).items():
        if original.departures and not _vary(group):
            continue  # these differ only in their certificates, which have a table of their own
        base = next((result for result in group if result.cell == original), None)
        for result in sorted(group, key=lambda each: each.cell != original):
            cell, cost = result.cell, result.cost
            ratio = base.cost.over(cost) if base and base.cost and cost else None
            table.add(
                describe(original).variant,
                f"{cell.profile}, {cell.session}, {CIPHER_LABELS.get(cell.cipher, cell.cipher)}",
                f"{result.failed:,}",
                unit.number(cost.mean if cost else None),
                "1" if result is base and cost else wording.times(ratio),
                *(wording.whole(results.size_of(result, figure)) for figure in sizes),
                flagged=result.failed > 0,
            )
    present = {result.cell.session for result in secured if trial == "handshake"}
    table.notes += [
        "Memory is in bytes: the highest of any valid sample, and the image's static RAM.",
        *(note for session, note in _WHAT_IS_LEFT_OUT.items() if session in present),
        one_boot_remark(secured),
    ]
    return Exhibit("sessions", board, trial, table, terminal_columns=BRIEFLY * is_main)
