"""Keeping apart the files that may have been measured under different conditions. Few files state
their machine or network, so the folder that each lies in has to stand for those."""

import itertools
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from qrig.core.cell import Cell
from qrig.tools.importing.source import Source

# libcoap-pqc-bench gives each repeat of a session a folder: SESSION/iter_N, or SESSION-N.
_REPEAT = re.compile(r"/iter_\d+$|(?P<session>_\d{4}_(?:[a-z-]+_)?[a-z0-9]{2})-\d+$")


def _folder(source: Source) -> Path:
    return Path(_REPEAT.sub(r"\g<session>", str(source.path.parent.resolve())) or "/")


def _folder_label(folder: Path, among: Sequence[Path]) -> str:
    parts = folder.relative_to(os.path.commonpath(among)).parts or [folder.name]
    return "-".join(part.removeprefix("bench-data-") for part in parts)


class _File:
    def __init__(self, source: Source) -> None:
        self.source, self.folder, self.cells = source, _folder(source), source.read_ahead()
        self.boards = sorted({cell.board for cell in self.cells})

    def contradicts(self, other: "_File", cell: Cell) -> bool:
        ours, theirs = (each.source.conditions.get(cell, {}) for each in (self, other))
        return any(theirs.get(key, value) != value for key, value in ours.items())


def _clashes(files: Sequence[_File]) -> Iterator[tuple[Cell, _File, _File]]:
    holders = defaultdict(list)
    for file in files:
        for cell in file.cells:
            holders[cell].append(file)
    for cell, sharing in holders.items():
        for one, other in itertools.permutations(sharing, 2):
            yield cell, one, other


def new_board_names(sources: Sequence[Source]) -> list[dict[str, str]]:
    """For each file, the boards that need another name if no cell is to mix conditions."""
    if len(sources) == 1:
        return [{}]
    files = [_File(source) for source in sources]
    by_folder, by_file = set(), set()
    for cell, one, other in _clashes(files):
        if one.folder != other.folder:
            by_folder.add(cell.board)
        elif one.contradicts(other, cell):
            by_file.add((cell.board, one))

    taken = {board for file in files for board in file.boards}
    given: dict[tuple[str, Path, _File | None], str] = {}

    def new_name(board: str, file: _File) -> str:
        is_alone = (board, file) in by_file
        if (key := (board, file.folder, file if is_alone else None)) not in given:
            folders = [each.folder for each in files if board in each.boards]
            parts = [board, _folder_label(file.folder, folders) * (board in by_folder)]
            wanted = "-".join(filter(None, [*parts, file.source.path.stem * is_alone]))
            wanted = wanted.encode(errors="replace").decode()
            names = itertools.chain([wanted], (f"{wanted}-{n}" for n in itertools.count(2)))
            given[key] = next(name for name in names if name not in taken)
            taken.add(given[key])
        return given[key]

    return [
        {b: new_name(b, file) for b in file.boards if b in by_folder or (b, file) in by_file}
        for file in files
    ]
