"""Peaks of stack and heap, whether they fit the board, and the sizes of images."""

from collections.abc import Mapping, Sequence

from qrig.core.cell import Cell
from qrig.report.description import holdings
from qrig.report.results import CellResult, Results
from qrig.report.section import Exhibit
from qrig.report.table import TextTable
from qrig.report.tables import cell_table
from qrig.report.wording import whole
from qrig.store.manifest import BoardRecord

PEAKS = {"stack_peak": "Stack", "heap_peak": "Heap in use", "heap_needed": "Heap needed"}


def own_heap(record: BoardRecord, cell: Cell) -> int | None:
    """None where it says nothing about a microcontroller."""
    # Unless the rig limits it, an emulator's heap is larger than a chip's whole RAM.
    if not record.is_32_bit or (record.emulated and not record.heap):
        return None
    return record.heap_of(cell)


def _fit(result: CellResult, room: int | None) -> str:
    """`room` is no more than the heap that the cell ran in."""
    if result.count_of("out-of-memory"):
        return "no"
    needed, in_use = result.peak("heap_needed"), result.peak("heap_peak")
    if not room or needed is None or in_use is None:
        return "unknown"
    if needed <= room:
        return "yes"
    return "no, once fragmented" if in_use <= room else "no"


def memory_table(
    results: Results, cells: Sequence[CellResult], rooms: Mapping[str, int] | None = None
) -> TextTable:
    """For one board and trial. `rooms` are smaller heaps to judge by too, under their headings."""
    board, trial, rooms = cells[0].cell.board, cells[0].cell.trial, rooms or {}
    record = results.manifest.boards[board]
    heaps = {own_heap(record, result.cell) or 0 for result in cells}
    says_need = record.is_bare_metal or (record.is_32_bit and not record.imported)
    metrics = list(PEAKS)[: 2 + says_need]

    def fit(result: CellResult) -> str:
        return _fit(result, own_heap(record, result.cell))

    def fields(result: CellResult) -> list[str]:
        found = [whole(result.peak(metric)) for metric in metrics]
        found += [whole(own_heap(record, result.cell))] * (len(heaps) > 1)
        return found + [fit(result)] * any(heaps) + [_fit(result, room) for room in rooms.values()]

    columns = [PEAKS[metric] for metric in metrics]
    if any(heaps):
        columns += ["Image's heap", "Fits"] if len(heaps) > 1 else [f"Fits in {max(heaps):,}"]
    note = (
        "Heap needed is the smallest heap in which the board's best-fit allocator serves the "
        f"{trial}, with its headers and fragmentation. Another allocator will differ."
    )
    is_unmetered = record.imported and not any("heap_peak" in r.estimates for r in cells)
    return cell_table(
        f"{results.origin(board)}: the highest peak of any valid {trial}, in bytes",
        [] if is_unmetered else cells,
        [*columns, *rooms],
        fields,
        note * says_need,
        is_flagged=lambda result: any(heaps) and fit(result) != "yes",
    )


def size_exhibit(results: Results, board: str) -> Exhibit:
    record = results.manifest.boards[board]
    has_heaps = any(image.heap for image in record.images.values()) and not record.heap
    columns = ["Image", "Flash", "Static RAM", *["Heap"] * has_heaps]
    table = TextTable(f"{results.origin(board)}: image sizes, in bytes", columns)
    # A Linux program's size says nothing, unless it is set beside others of its kind.
    is_telling = record.is_per_config or not record.runs_linux
    for contents, image in record.images_by_contents.items():
        if is_telling and image.flash_bytes is not None:
            sizes = image.flash_bytes, image.ram_bytes, *[image.heap] * has_heaps
            held = holdings(results, board, contents)
            table.add(f"{contents.profile} profile", held, *map(whole, sizes))
    return Exhibit("sizes", board, "", table, terminal_columns=None if record.is_per_config else 0)
