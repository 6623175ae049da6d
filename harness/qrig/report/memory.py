"""Peaks of stack and heap, and whether a handshake fits in its board's heap."""

from qrig.core.cell import Cell
from qrig.report import tables, wording
from qrig.report.results import CellResult, Results
from qrig.report.table import Row, Table
from qrig.report.wording import MISSING
from qrig.store.manifest import BoardRecord

_STUDYS_HEAP, _TAKEN_BY_WIFI = 107_520, 51_200
_BESIDE_WIFI = _STUDYS_HEAP - _TAKEN_BY_WIFI
_NOTE = (
    "Heap needed is the smallest heap in which the board's best-fit allocator serves the "
    "handshake, with its headers and fragmentation. Another allocator will differ."
)
_WIFI_NOTE = (
    f"This board has the original study's heap. Wi-Fi took {_TAKEN_BY_WIFI:,} bytes of that "
    f"there, which leaves {_BESIDE_WIFI:,}."
)


def peak(result: CellResult, metric: str) -> str:
    found = result.estimates.get(metric)
    return f"{found.maximum:,.0f}" if found else MISSING


def _own_heap(record: BoardRecord, cell: Cell) -> int | None:
    """None where it says nothing about a microcontroller."""
    # Unless the rig limits it, that emulator's heap is larger than a chip's whole RAM.
    if not record.is_32_bit or (record.target == "zephyr-qemu" and not record.heap):
        return None
    image = record.image_of(cell)
    return (image and image.heap) or record.heap


def _fit(result: CellResult, room: int | None) -> str:
    """`room` is no more than the heap that the cell ran in."""
    if any(status == "out-of-memory" for status, _ in result.failures):
        return "no"
    needed, in_use = (result.estimates.get(each) for each in ("heap_needed", "heap_peak"))
    if not (room and needed and in_use):
        return "unknown"
    if needed.maximum <= room:
        return "yes"
    return "no, once fragmented" if in_use.maximum <= room else "no"


def memory_table(results: Results, board: str) -> Table | None:
    cells = results.of(board, "handshake")
    record = results.manifest.boards[board]
    if not cells or (record.imported and not any("heap_peak" in r.estimates for r in cells)):
        return None
    heaps = {_own_heap(record, result.cell) or 0 for result in cells}
    judges_fit, heaps_differ = any(heaps), len(heaps) > 1
    says_need = record.target == "rv32" or (record.is_32_bit and not record.imported)
    # A Zephyr board's Wi-Fi has memory of its own.
    is_the_studys = record.target == "rv32" and heaps == {_STUDYS_HEAP}

    def row(result: CellResult) -> Row:
        heap = _own_heap(record, result.cell)
        fit = _fit(result, heap)
        fields = [
            wording.variant(result.cell),
            peak(result, "stack_peak"),
            peak(result, "heap_peak"),
            *[peak(result, "heap_needed")] * says_need,
            *[f"{heap:,}" if heap else MISSING] * heaps_differ,
            *[fit] * judges_fit,
            *[_fit(result, _BESIDE_WIFI)] * is_the_studys,
        ]
        return Row(fields, judges_fit and fit != "yes")

    columns = ["Configuration", "Stack", "Heap in use", *["Heap needed"] * says_need]
    if judges_fit:
        columns += ["Image's heap", "Fits"] if heaps_differ else [f"Fits in {max(heaps):,}"]
    columns += [f"Fits in {_BESIDE_WIFI:,}, beside Wi-Fi"] * is_the_studys
    caption = f"{results.origin(board)}: the highest peak of any valid handshake, in bytes"
    note = " ".join([_NOTE] * says_need + [_WIFI_NOTE] * is_the_studys)
    return Table(caption, columns, tables.rows_by_heading(cells, row), note=note)
