"""One board's sessions, and which of them can be set against which."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from qrig.core.cell import Cell
from qrig.report.description import describe, qualified
from qrig.report.results import CellResult, Results, grouped
from qrig.report.wording import MS, from_to
from qrig.stats.estimates import Estimate
from qrig.workloads.qkd.dimensions import NO_COMBINER
from qrig.workloads.qkd.report import key_managers
from qrig.workloads.qkd.report.description import nodelay
from qrig.workloads.qkd.report.key_managers import uses_qkd

SECURED, RESPONSE = "time_us", "first_response_time_us"
SPANS = {SECURED: "until secured", RESPONSE: "to first response"}


def _rank(cell: Cell) -> int:
    """Classical, then post-quantum alone, then hybrid."""
    return 2 if uses_qkd(cell) else int(bool(describe(cell).post_quantum_parts))


def _position(result: CellResult) -> tuple[object, ...]:
    """The same for a run and its export, whose cells are in the order in which they ran."""
    cell = result.cell
    names = [(len(each or ""), each or "") for each in (cell.kex, cell.sig)]  # 512 before 1024
    return not cell.nodelay, _rank(cell), names, str(cell.tls), str(cell.combiner)


def name(result: CellResult) -> str:
    return describe(result.cell).configuration


def step(result: CellResult, which: str, unit: str = "us") -> Estimate | None:
    return result.estimates.get(f"step_{which}_{unit}")


@dataclass(frozen=True)
class Sessions:
    results: Results
    board: str
    cells: list[CellResult]  # those with a valid sample, TCP_NODELAY on first
    planned: list[CellResult]  # those without one too

    @classmethod
    def of(cls, results: Results, cells: list[CellResult]) -> "Sessions":
        timed = sorted((result for result in cells if SECURED in result.estimates), key=_position)
        return cls(results, cells[0].cell.board, timed, cells)

    @property
    def hybrid(self) -> list[CellResult]:
        return [result for result in self.cells if uses_qkd(result.cell)]

    def by_nodelay(self) -> dict[str, "Sessions"]:
        groups = grouped(self.cells, nodelay)
        return {heading: replace(self, cells=cells) for heading, cells in groups.items()}

    def like(self, result: CellResult, **changes: object) -> CellResult | None:
        """The cell that differs from this one in nothing else."""
        wanted = result.cell.but(**changes)
        return next((each for each in self.cells if each.cell == wanted), None)

    def alone(self, result: CellResult) -> CellResult | None:
        """The same algorithms with no QKD key."""
        return self.like(result, combiner=NO_COMBINER) if uses_qkd(result.cell) else None

    def controls(self, result: CellResult) -> list[CellResult]:
        """The classical ones, for a cell that is not."""
        setting = result.cell.profile, result.cell.nodelay
        return [
            each
            for each in self.cells
            if _rank(each.cell) == 0 < _rank(result.cell)
            and (each.cell.profile, each.cell.nodelay) == setting
        ]

    def title(self, subject: str, cells: Iterable[CellResult] | None = None) -> str:
        shown = self.cells if cells is None else cells
        return f"{qualified(self.results.origin(self.board), self.results, shown)}: {subject}"

    def sentence(self, rest: str) -> str:
        return key_managers.sentence(self.results, self.cells, rest)


def ms_range(values_us: Iterable[float]) -> str:
    return f"{from_to(values_us, lambda end: MS.number(end, 3))} ms"
