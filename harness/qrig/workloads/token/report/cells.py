"""One board's cells of the token trial, by algorithm and operation."""

from dataclasses import dataclass
from functools import cached_property

from qrig.core.cell import Cell
from qrig.report.description import describe
from qrig.report.results import CellResult, Results, grouped
from qrig.report.wording import MS, Unit
from qrig.store.manifest import BoardRecord
from qrig.workloads.token import algorithms as tokens

ByOp = dict[str, CellResult]
_PLACES = {name: place for place, name in enumerate(tokens.ALGORITHMS)}


def _name(cell: Cell) -> str:
    """The algorithm, with whatever else sets an imported cell apart."""
    return describe(cell).row_name + f", {cell.profile} profile" * (cell.profile != "fast")


@dataclass(frozen=True)
class Token:
    results: Results
    board: str

    @property
    def record(self) -> BoardRecord:
        return self.results.manifest.boards[self.board]

    @property
    def is_timed(self) -> bool:
        return self.record.cost == "time_us"

    @property
    def unit(self) -> Unit:
        """The same for every algorithm and operation, so that figures read side by side."""
        return MS if self.is_timed else Unit(1e6, "million instructions")

    @property
    def heap(self) -> int | None:
        """What the board gave the token, which may be more than its other images get."""
        return self.record.heap_of(self.cells[0].cell)

    @cached_property
    def cells(self) -> list[CellResult]:
        found = self.results.of(self.board, tokens.TRIAL)
        return sorted(found, key=lambda r: _PLACES.get(r.cell.algorithm or "", len(_PLACES)))

    @cached_property
    def algorithms(self) -> dict[str, ByOp]:
        """By name."""
        groups = grouped(self.cells, _name).items()
        return {label: {str(r.cell.op): r for r in cells} for label, cells in groups}

    @property
    def ops(self) -> list[str]:
        return [op for op in tokens.OPS if self.doing(op)]

    def doing(self, op: str) -> dict[str, CellResult]:
        """By the algorithm's name."""
        return {label: ops[op] for label, ops in self.algorithms.items() if op in ops}

    def title(self, what: str) -> str:
        return f"{self.results.origin(self.board)}: {what}"
