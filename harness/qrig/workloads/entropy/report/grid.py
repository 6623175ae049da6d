"""A handshake's cost, with a row for each key exchange and a column for each signature."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qrig.report import algorithms, tables
from qrig.report.combined import Even
from qrig.report.description import describe, origin
from qrig.report.plots import canvas
from qrig.report.results import CellResult, Results, grouped
from qrig.report.section import Exhibit
from qrig.report.table import TextTable
from qrig.report.wording import MISSING

_DARKEST = 1.7  # times the dearest cell, so that black text stays legible


class _Square(NamedTuple):
    mean: float
    text: str


@dataclass(frozen=True)
class _Grids:
    title: str
    unit: str
    kexes: list[str]
    sigs: list[str]
    panels: dict[str, list[list[_Square]]]

    def halves(self) -> list["_Grids"]:
        return [replace(self, panels=dict(h)) for h in canvas.halved(list(self.panels.items()))]

    def _fill(self, axes: Axes, squares: list[list[_Square]]) -> None:
        means = np.ma.masked_invalid([[square.mean for square in row] for row in squares])
        edges = [np.arange(len(names) + 1) - 0.5 for names in (self.sigs, self.kexes)]
        darkest = _DARKEST * means.max() or 1
        axes.pcolormesh(*edges, means, cmap="Blues", edgecolors="white", vmin=0, vmax=darkest)
        for (row, column), _ in np.ndenumerate(means):
            axes.text(column, row, squares[row][column].text, ha="center", va="center")
        canvas.name_rows(axes, self.kexes)
        share = 0.6 / len(self.sigs)
        names = [canvas.sheet().wrapped(name.replace("-", "- "), share) for name in self.sigs]
        axes.set_xticks(range(len(names)), [name.replace("- ", "-") for name in names])
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        canvas.name_axis(axes, f"mean and its 95% interval, {self.unit}")

    def draw(self) -> Figure:
        inches = 0.36 * len(self.kexes) + 0.1
        figure, column = canvas.stacked(self.title, [(heading, inches) for heading in self.panels])
        for axes, squares in zip(column, self.panels.values(), strict=True):
            self._fill(axes, squares)
        return figure


def grid_exhibit(results: Results, handshakes: Sequence[CellResult]) -> Exhibit:
    cells = [result for result in handshakes if result.cell.sig]
    kexes, sigs = ([*dict.fromkeys(r.cell.get(key) for r in cells)] for key in ("kex", "sig"))
    rows, columns = [*map(algorithms.label, kexes)], [*map(algorithms.label, sigs)]
    unit = tables.cost_unit(handshakes)
    written = Even.suiting(unit, [result.cost.mean for result in cells if result.cost])

    def square(result: CellResult | None) -> _Square:
        if result is None or result.cost is None:
            return _Square(np.nan, result.why_blank if result else MISSING)
        return _Square(
            result.cost.mean, f"{written(result.cost.mean)}\n{written.reach(result.cost)}"
        )

    title = f"{origin(results, handshakes)}: {handshakes[0].span} by key exchange and signature"
    table = TextTable(f"{title}, in {unit.name}", ["Key exchange", *columns])
    table.notes.append("Means, with their 95% intervals.")
    panels = {}
    for heading, group in grouped(cells, lambda cell: describe(cell).ranking_name).items():
        found = {(result.cell.kex, result.cell.sig): result for result in group}
        if len(found) > 1 and any(result.cost for result in group):
            panels[heading] = [[square(found.get((kex, sig))) for sig in sigs] for kex in kexes]
            for name, squares in zip(rows, panels[heading], strict=True):
                table.add(heading, name, *(each.text.replace("\n", " ") for each in squares))
    plot = _Grids(title, unit.name, rows, columns, panels) if panels else None
    return Exhibit("grid", handshakes[0].cell.board, "handshake", table, plot)
