"""Each session and cipher against the original study's: a full handshake, built as `paper`."""

from qrig.core.cell import Cell
from qrig.report import wording
from qrig.report.memory import peak
from qrig.report.results import CellResult, Results, grouped, one_boot_remark
from qrig.report.table import Row, Table
from qrig.report.tables import cost_unit
from qrig.report.wording import MISSING, Unit
from qrig.workloads.entropy.sessions import CIPHER_LABELS, PINNED, RESUMED

_WHAT_IS_LEFT_OUT = {
    PINNED: "A pinned session checks the certificate's hash in place of the CA's signature.",
    RESUMED: (
        "A resumed session has a fresh key exchange but no certificate or signature, and its "
        "figures leave out the full handshake that earned its ticket."
    ),
}


def _original(cell: Cell) -> Cell:
    return cell.but(profile="paper", base_profile=None, session=None, cipher=None)


def _static_ram(results: Results, cell: Cell) -> str:
    image = results.manifest.boards[cell.board].image_of(cell)
    return f"{image.ram_bytes:,}" if image and image.ram_bytes is not None else MISSING


def _row(results: Results, result: CellResult, base: CellResult | None, unit: Unit) -> Row:
    cell, cost = result.cell, result.cost
    ratio = base.cost.over(cost) if base and base.cost and cost else None
    cipher = CIPHER_LABELS.get(cell.cipher or "", cell.cipher)
    fields = [f"{cell.profile}, {cell.session}, {cipher}", f"{result.failed:,}"]
    fields.append(unit.number(cost.mean if cost else None))
    fields.append("1" if result is base and cost else wording.times(ratio))
    fields += [peak(result, metric) for metric in ("heap_peak", "heap_needed", "stack_peak")]
    return Row([*fields, _static_ram(results, cell)], result.failed > 0)


def session_table(results: Results, board: str, trial: str) -> Table | None:
    """None unless the campaign chose a session or a cipher."""
    cells = [result for result in results.of(board, trial) if result.cell.session]
    if not any(result.cell.departures for result in cells):
        return None
    unit, groups = cost_unit(cells), {}
    for original, group in grouped(cells, _original).items():
        base = next((result for result in group if result.cell == original), None)
        in_order = sorted(group, key=lambda result: result is not base)
        groups[wording.variant(original)] = [_row(results, r, base, unit) for r in in_order]
    is_count = cells[0].cost_metric.endswith("instructions")
    columns = ["Profile, session, cipher", "Failed", "Mean"]
    columns.append(f"Times {'fewer' if is_count else 'faster'} than paper, full (95% CI)")
    present = {result.cell.session for result in cells}
    notes = ["Memory is in bytes: the highest of any valid sample, and the image's static RAM."]
    if trial == "handshake":
        notes += [note for session, note in _WHAT_IS_LEFT_OUT.items() if session in present]
    return Table(
        f"{results.origin(board)}: {trial}{wording.span(cells[0].cost_metric)} by session and "
        f"cipher, in {unit.name}",
        [*columns, "Heap peak", "Heap needed", "Stack peak", "Static RAM"],
        groups,
        note=" ".join([*notes, one_boot_remark(cells)]).strip(),
    )
