"""One table with each cell's cost, bytes and memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from qrig.core.errors import InputError
from qrig.core.names import choose
from qrig.report import tables, wording
from qrig.report.description import origin
from qrig.report.results import CellResult, Results
from qrig.report.section import Exhibit
from qrig.report.wording import MISSING, Unit
from qrig.stats.estimates import Estimate
from qrig.store.manifest import Manifest

_HEADINGS = {
    "n": "Valid",
    "failed": "Failed",
    "cost": "Mean",
    "ci": "95% CI",
    "sd": "SD",
    "median": "Median",
    "p95": "95th pct.",
    "tx_bytes": "Sent",
    "rx_bytes": "Received",
    "heap_peak": "Heap",
    "heap_needed": "Heap needed",
    "stack_peak": "Stack",
    "flash_bytes": "Flash",
    "ram_bytes": "Static RAM",
}
_SHORT_NAMES = {"mean": "cost", "sent": "tx_bytes", "received": "rx_bytes", "heap": "heap_peak"}
_SHORT_NAMES |= {"stack": "stack_peak", "flash": "flash_bytes", "ram": "ram_bytes"}
_SIZES = ("heap_peak", "heap_needed", "stack_peak", "flash_bytes", "ram_bytes")
_USUAL = ("cost", "ci", "failed", "tx_bytes", "rx_bytes", "heap_peak", "stack_peak")
_MOST_DECIMALS = 4
_NOTE = "Traffic is a mean and memory the highest peak, both in bytes."


def chosen_columns(manifest: Manifest, typed: Sequence[str]) -> list[str]:
    known = [*_HEADINGS, *manifest.schema.metrics]
    try:
        words = (word for each in typed for word in each.split(",") if word.strip())
        return list(dict.fromkeys(choose(word, known, "column", _SHORT_NAMES) for word in words))
    except ValueError as error:
        raise InputError(f"--columns: {error}") from None


@dataclass(frozen=True)
class Even:
    """Writes a column's figures with the same decimals."""

    unit: Unit
    decimals: int

    @classmethod
    def suiting(cls, unit: Unit, means: Sequence[float]) -> Self:
        """With enough for three digits of the least, or for two if the most would get over five."""
        scaled = [mean / unit.scale for mean in means if mean] or [1]
        least, most = (math.floor(math.log10(each(scaled))) for each in (min, max))
        decimals = min(_MOST_DECIMALS, max(0, min(2 - least, max(1 - least, 4 - most))))
        are_counts = unit.scale == 1 and all(mean == round(mean) for mean in means)
        return cls(unit, 0 if are_counts else decimals)

    def __call__(self, value: float | None) -> str:
        return MISSING if value is None else f"{value / self.unit.scale:,.{self.decimals}f}"

    def reach(self, found: Estimate) -> str:
        """Rounded up, so that it claims no precision that was not measured."""
        if found.n > 1 and found.all_equal:
            return "all equal"
        if found.interval is None:
            return "too few"
        step = self.unit.scale / 10**self.decimals
        reach = math.ceil((found.interval[1] - found.mean) / step) * step
        return f"±{self(reach)}" + wording.ONE_BOOT * (found.boots == 1)


def _of_cost(cells: Sequence[CellResult], column: str) -> list[str]:
    written = Even.suiting(tables.cost_unit(cells), [r.cost.mean for r in cells if r.cost])

    def field(result: CellResult) -> str:
        if not (cost := result.cost):
            return result.why_blank if column == "cost" else MISSING
        if column == "ci":
            return written.reach(cost)
        return written(getattr(cost, "mean" if column == "cost" else column))

    return [*map(field, cells)]


def _column(results: Results, cells: Sequence[CellResult], name: str) -> tuple[str, list[str]]:
    heading = _HEADINGS.get(name, "")
    if name in ("n", "failed"):
        counts = (r.valid if name == "n" else r.true_failures.total() for r in cells)
        return heading, [*map(wording.whole, counts)]
    if name in _SIZES:
        return heading, [wording.whole(results.size_of(result, name)) for result in cells]
    if name not in results.manifest.schema.metrics:
        return heading, _of_cost(cells, name)
    means = [found.mean if (found := r.estimates.get(name)) else None for r in cells]
    if heading:
        return heading, [*map(wording.whole, means)]
    unit = results.unit(name, known := [mean for mean in means if mean is not None])
    heading = wording.listed(results.manifest.schema.metrics[name].label, unit.name)
    return heading, [*map(Even.suiting(unit, known), means)]


def exhibit(results: Results, cells: Sequence[CellResult], chosen: Sequence[str] = ()) -> Exhibit:
    """For one board and trial. The usual columns are left out where they would say nothing."""
    first, cells = cells[0].cell, tables.cheapest_first(cells)
    has_own_images = results.manifest.boards[first.board].is_per_config
    names = chosen or [*_USUAL, *["flash_bytes"] * has_own_images]
    columns = {name: _column(results, cells, name) for name in names}
    if not chosen:
        columns = {name: each for name, each in columns.items() if set(each[1]) - {MISSING, "0"}}
    rows = {r: [fields[at] for _, fields in columns.values()] for at, r in enumerate(cells)}
    caption = f"{origin(results, cells)}: {cells[0].span}, in {tables.cost_unit(cells).name}"
    headings = [heading for heading, _ in columns.values()]
    has_bytes = not columns.keys().isdisjoint([*_SIZES, "tx_bytes", "rx_bytes"])
    table = tables.cell_table(caption, cells, headings, rows.__getitem__, _NOTE * has_bytes)
    return Exhibit("table", first.board, first.trial, table)


def exhibits(results: Results, chosen: Sequence[str] = ()) -> list[Exhibit]:
    groups = (cells for trial in results.trials for cells in results.by_board(trial).values())
    return [exhibit(results, cells, chosen) for cells in groups]
