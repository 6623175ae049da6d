"""What the tables about primitives share: their rows, and how a figure is written."""

from collections.abc import Iterable, Mapping

import numpy as np

from qrig.core.cell import Cell
from qrig.report import wording
from qrig.report.results import CellResult, Results, grouped
from qrig.report.wording import MISSING, Unit
from qrig.workloads.primitives.algorithms import IMPLEMENTATIONS, PRIMITIVES
from qrig.workloads.primitives.report.absences import absent

TRIAL = "primitive"
_DEFAULT_BUDGET_MS = 500
_MILLIONS = Unit(1e6, "M")
_PLACES = {name: place for place, name in enumerate([*PRIMITIVES, *IMPLEMENTATIONS])}


def budget_us(results: Results) -> float:
    return 1000 * float(results.manifest.campaign.get("time_budget_ms", _DEFAULT_BUDGET_MS))


def budget_words(results: Results) -> str:
    return f"{budget_us(results) / 1000:,.10g} ms"


def is_timed(results: Results, board: str) -> bool:
    return results.manifest.boards[board].cost == "time_us"


def boards(results: Results) -> list[str]:
    return [board for board in results.manifest.boards if results.of(board, TRIAL)]


def board_column(results: Results, board: str) -> str:
    return results.origin(board) + (
        "" if is_timed(results, board) else ", instructions (M: million)"
    )


def in_order(cells: Iterable[CellResult]) -> list[CellResult]:
    """The catalogue's, which puts an algorithm's implementations side by side."""

    def place(result: CellResult) -> list[int]:
        names = result.cell.algorithm, result.cell.implementation
        return [_PLACES.get(name or "", len(_PLACES)) for name in names]

    return sorted(cells, key=place)


def by_contender(cells: Iterable[CellResult]) -> Mapping[str, list[CellResult]]:
    """By algorithm, implementation and profile, such as "ML-KEM-512 (wolfSSL), fast"."""
    return grouped(in_order(cells), lambda cell: f"{wording.primitive(cell)}, {cell.profile}")


def family(cell: Cell) -> str:
    known = PRIMITIVES.get(cell.algorithm or "")
    return known.family if known else str(cell.algorithm)


def short(metric: str, value: float) -> str:
    unit = Unit.suiting(metric, [value]) if metric == "time_us" else _MILLIONS
    return unit.amount(value)


def why_blank(result: CellResult | None) -> str:
    if result is None:
        return MISSING
    return absent(result) or ("failed" if result.failed else "not run yet")


def bursts(result: CellResult) -> tuple[int, float] | None:
    """The number of operations in the valid samples' bursts, and their mean time."""
    counts, means = (result.estimates.get(each) for each in ("operations", "mean_time_us"))
    if not counts or not means or not counts.n == means.n == result.valid or not counts.maximum:
        return None
    return int(counts.values.sum()), float(np.average(means.values, weights=counts.values))
