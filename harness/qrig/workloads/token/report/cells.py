"""One board's cells of the token trial, by algorithm and operation."""

from dataclasses import dataclass
from functools import cached_property

from qrig.core.cell import Cell
from qrig.core.contents import Contents
from qrig.report import wording
from qrig.report.results import CellResult, Results, grouped
from qrig.report.wording import Unit
from qrig.store.manifest import BoardRecord, ImageRecord
from qrig.workloads.primitives.report.figures import why_blank
from qrig.workloads.token import algorithms as tokens

ByOp = dict[str, CellResult]
MS = Unit(1e3, "ms")
_MILLIONS = Unit(1e6, "million instructions")
_IMAGE = Contents("fast", application=tokens.APPLICATION)
_PLACES = {name: place for place, name in enumerate(tokens.ALGORITHMS)}


def name(cell: Cell) -> str:
    """The algorithm, with whatever else sets an imported cell apart."""
    profile = f", {cell.profile} profile" if cell.profile != _IMAGE.profile else ""
    return wording.variant(cell.but(op=None)) + profile


def _unit(metric: str) -> Unit:
    """The same for every algorithm and operation, so that figures can be read side by side."""
    return MS if metric == "time_us" else _MILLIONS


def cost_words(result: CellResult | None) -> str:
    """The mean, with the unit's name between it and its interval."""
    if result is None or (cost := result.cost) is None:
        return why_blank(result)
    unit = _unit(result.cost_metric)
    if cost.interval is None or cost.interval[0] == cost.interval[1]:
        return f"{unit.number(cost.mean)} {unit.name}"
    # No more digits than the interval has.
    mean, *_ = unit.within(cost.quantity).split()
    return f"{mean} {unit.name} ({unit.between(cost.interval)})" + wording.ONE_BOOT * (
        cost.boots == 1
    )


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
        return _unit(self.record.cost)

    @property
    def image(self) -> ImageRecord | None:
        return self.record.images.get(_IMAGE.key)

    @property
    def heap(self) -> int | None:
        """What the board gave the token, which may be more than its other images get."""
        return (self.image and self.image.heap) or self.record.heap

    @cached_property
    def cells(self) -> list[CellResult]:
        found = self.results.of(self.board, tokens.TRIAL)
        return sorted(found, key=lambda r: _PLACES.get(r.cell.algorithm or "", len(_PLACES)))

    @cached_property
    def algorithms(self) -> dict[str, ByOp]:
        """By name."""
        groups = grouped(self.cells, name).items()
        return {label: {str(r.cell.op): r for r in cells} for label, cells in groups}

    @property
    def ops(self) -> list[str]:
        return [op for op in tokens.OPS if self.doing(op)]

    def doing(self, op: str) -> dict[str, CellResult]:
        """By the algorithm's name."""
        return {label: ops[op] for label, ops in self.algorithms.items() if op in ops}

    def title(self, what: str) -> str:
        return f"{self.results.origin(self.board)}: {what}"


def tokens_of(results: Results) -> list[Token]:
    return [token for board in results.manifest.boards if (token := Token(results, board)).cells]
