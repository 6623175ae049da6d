"""Peaks of stack and heap, and whether a handshake fits beside Wi-Fi."""

from qrig.analysis import tables, wording
from qrig.analysis.results import CellResult, Results
from qrig.analysis.table import Row, Table
from qrig.analysis.wording import MISSING

# Wi-Fi takes 51,200 of the study's 107,520 bytes of heap on a real board.
HEAP_BESIDE_WIFI = 107_520 - 51_200


def peak(result: CellResult, metric: str) -> str:
    found = result.estimates.get(metric)
    return f"{found.maximum:,.0f}" if found else MISSING


def _fit(result: CellResult, heap: int | None) -> str:
    if any(status == "out-of-memory" for status, _ in result.failures):
        return "no" if heap is not None and heap >= HEAP_BESIDE_WIFI else "unknown"
    needed = result.estimates.get("heap_needed")
    if needed is None or "heap_peak" not in result.estimates:
        return "unknown"
    if needed.maximum <= HEAP_BESIDE_WIFI:
        return "yes"
    return (
        "no, once fragmented" if result.estimates["heap_peak"].maximum <= HEAP_BESIDE_WIFI else "no"
    )


def memory_table(results: Results, board: str) -> Table | None:
    cells = results.of(board, "handshake")
    record = results.manifest.boards[board]
    if record.imported and not any("heap_peak" in result.estimates for result in cells):
        return None
    # Only a 32-bit image says anything about a microcontroller's heap.
    judges_fit = record.target == "rv32"
    says_need = judges_fit or (record.is_32_bit and not record.imported)

    def row(result: CellResult) -> Row:
        fields = [
            wording.variant(result.cell),
            peak(result, "stack_peak"),
            peak(result, "heap_peak"),
        ]
        fields += [peak(result, "heap_needed")] * says_need
        if not judges_fit:
            return Row(fields)
        fit = _fit(result, record.heap)
        return Row([*fields, fit], fit != "yes")

    columns = ["Configuration", "Stack", "Heap in use"]
    columns += ["Heap needed"] * says_need + [f"Fits in {HEAP_BESIDE_WIFI:,}"] * judges_fit
    caption = f"{results.origin(board)}: the highest peak of any valid handshake, in bytes"
    return Table(caption, columns, tables.rows_by_heading(cells, row)) if cells else None
