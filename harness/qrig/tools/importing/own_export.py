"""The CSV that `qrig export` writes, or a table with the same columns."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from qrig.core.cell import Cell
from qrig.core.names import normalize
from qrig.core.schema import installed_schema
from qrig.core.trial import Column
from qrig.core.workload import trials
from qrig.store.samples import Sample, bring_up_to_date
from qrig.tools.importing.export_boards import BoardRows
from qrig.tools.importing.export_fields import Fields
from qrig.tools.importing.sheet import Sheet
from qrig.tools.importing.source import Samples, listed, quoted

FORMAT = "qrig-export"
KIND = "qrig export"
_NAMING = ("board", "target", "trial", "profile", "status")
_PLACING = ("boot", "block", "iteration")
# With the columns that trials declare as labels, these keep files apart when they differ.
_CONDITIONS = ("image", "power_save", "governor")


def is_header(keys: set[str]) -> bool:
    return len(keys.intersection(_NAMING)) >= 3


@dataclass
class _CellRows:
    cell: Cell
    # The file's own numbers, by boot and block.
    stated: dict[tuple[int, int], set[int]] = field(default_factory=lambda: defaultdict(set))
    taken: set[int] = field(default_factory=set)
    following: int = 0
    is_renumbered: bool = False

    def number(self, sample: Sample) -> None:
        """Keeps the file's iteration, unless it starts again in each boot or block."""
        iteration = sample.get("iteration", self.following)
        stated = self.stated[sample.setdefault("boot", 1), sample.setdefault("block", 0)]
        if iteration in stated:
            raise ValueError(
                f"iteration {iteration} of {self.cell.name} is there twice. Delete the copy, or "
                "if two exports were joined, give them as two files."
            )
        stated.add(iteration)
        self.is_renumbered |= iteration in self.taken
        sample["iteration"] = iteration = self.following if self.is_renumbered else iteration
        self.taken.add(iteration)
        self.following = max(self.following, iteration + 1)


def _check_columns(sheet: Sheet, names: list[str]) -> None:
    if {"metric", "mean"} <= set(sheet.keys):
        raise sheet.source.refusal(
            "this is a summary.csv, which holds statistics and no samples. Import what "
            "`qrig export RUN` writes."
        )
    if missing := [name for name in _NAMING if name not in names]:
        problem = f"the header lacks {listed(missing)}. An export needs {', '.join(_NAMING)}."
        raise sheet.source.refusal(problem, sheet.header_line)


def _check_row(sample: Sample, required: set[str], board: BoardRows | None) -> None:
    if trial := trials().get(sample.get("trial", "")):
        required = required.union(trial.required)
    if not sample.keys() >= required:
        empty = listed(sorted(required - sample.keys()))
        raise ValueError(
            f"the row has no {empty}. Fill that in, or delete a row that is no sample."
        )
    if board and board.target != sample["target"]:
        raise ValueError(
            f"board {board.name} has the target {quoted(sample['target'])} here and "
            f"{quoted(board.target)} above. Give each target a board of its own."
        )


def _check_read_back(sample: Sample, asked_in: Mapping[str, str]) -> None:
    for got, asked in asked_in.items() if sample["status"] == "ok" else ():
        if asked in sample and sample.get(got, sample[asked]) != sample[asked]:
            has_usual = installed_schema().dimensions[asked].usual
            raise ValueError(
                f"the status is ok, but {asked} is {quoted(str(sample[asked]))} and {got} is "
                f"{quoted(str(sample[got]))}. Correct the one that is wrong."
                + f" A row that leaves dimensions out has its profile's {asked}."
                * bool(has_usual)
            )


def _notes(names: list[str], cells: list[_CellRows], boards: list[str]) -> list[str]:
    notes = []
    if missing := [name for name in _PLACING if name not in names]:
        notes.append(
            f"The file has no column for {listed(missing)}. Without them, a cell's rows are "
            "taken as one boot and one block, in the order given."
        )
    if further := [name for name in names if name and name not in installed_schema().columns]:
        notes.append(f"These columns are kept, but do not tell cells apart: {listed(further)}.")
    if any(rows.is_renumbered for rows in cells):
        notes.append("Iterations started again in a new boot or block, and were numbered on.")
    keys = [normalize(name) for name in boards]
    if alike := [name for name, key in zip(boards, keys, strict=True) if keys.count(key) > 1]:
        notes.append(f"These names are alike, but were taken as different boards: {listed(alike)}.")
    return notes


def read(sheet: Sheet) -> Samples:
    source, fields = sheet.source, Fields(sheet)
    _check_columns(sheet, fields.names)
    required = {*_NAMING, *_PLACING}.intersection(fields.names)
    schema = installed_schema()
    conditions = [*_CONDITIONS, *schema.labels]
    asked_in = {
        name: each.reads_back
        for name, each in schema.declared.items()
        if isinstance(each, Column) and each.reads_back
    }
    cells: dict[tuple[object, ...], _CellRows] = {}
    boards: dict[str, BoardRows] = {}
    unnamed_at = None
    for line, row in sheet.rows():
        sample = fields.sample(line, row)
        if sample.pop("", None) is not None:
            unnamed_at = unnamed_at or line
        sample.setdefault("imported_from", FORMAT)
        try:
            _check_row(sample, required, boards.get(sample.get("board", "")))
            bring_up_to_date(sample)
            _check_read_back(sample, asked_in)
            if (key := tuple(map(sample.get, schema.cell_columns))) not in cells:
                cells[key] = _CellRows(cell := Cell.of(sample))
                boards.setdefault(cell.board, BoardRows(cell.board, cell.target))
            rows = cells[key]
            rows.number(sample)
        except ValueError as error:
            raise source.refusal(str(error), line) from None
        boards[sample["board"]].add(line, sample)
        source.note_conditions(rows.cell, sample, conditions)
        yield rows.cell, sample
    if unnamed_at:
        source.notes.append(f"A column without a name is left out (see line {unnamed_at}).")
    source.notes += _notes(fields.names, list(cells.values()), list(boards))
    source.boards = {name: board.record(source) for name, board in boards.items()}
