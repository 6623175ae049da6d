"""Every valid sample of some cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from qrig.report import wording
from qrig.report.description import describe
from qrig.report.plots import canvas
from qrig.report.results import CellResult
from qrig.report.wording import Unit
from qrig.stats.estimates import Estimate

# By the number of post-quantum parts.
_KINDS = {
    2: ("post-quantum", canvas.BLUE, "o"),
    1: ("partly post-quantum", canvas.GREEN, "^"),
    0: ("classical", canvas.VERMILION, "s"),
    None: ("other", canvas.GREY, "d"),
}
# Beyond this ratio of the largest sample to the largest mean, a linear axis shows only outliers.
_LONG_TAIL = 3
# Beyond this ratio between means that share no unit, a linear axis shows only the dearest.
_WIDE_RANGE = 20
_ROW_INCHES = 0.235
_MOST_FOR_MINOR_TICKS = 1000  # they are slow to draw, and crowd over many decades
_MOST_VECTOR_DOTS = 3000


def _dots(
    axes: Axes,
    rows: Sequence[tuple[int, Estimate]],
    kind: int | None,
    unit: Unit,
    *,
    as_pixels: bool,
) -> None:
    _, colour, marker = _KINDS[kind]
    values = np.concatenate([cost.values for _, cost in rows]) / unit.scale
    # In the order taken, top to bottom, so that drift and slow boots can be seen.
    heights = np.concatenate([row + np.linspace(-0.3, 0.3, c.n + 2)[1:-1] for row, c in rows])
    far = np.concatenate([cost.is_outlier for _, cost in rows])
    plot = partial(axes.plot, color=colour, rasterized=as_pixels, linestyle="", marker=marker)
    plot(values[~far], heights[~far], markersize=2, alpha=0.55, mew=0)
    plot(values[far], heights[far], markersize=3.6, mfc="none", mew=0.6)


def _means(axes: Axes, costs: Mapping[int, Estimate], unit: Unit) -> None:
    places, means = np.array(list(costs)), [cost.mean / unit.scale for cost in costs.values()]
    axes.vlines(means, places - 0.38, places + 0.38, color="black", linewidth=0.9, zorder=3)
    for row, cost in costs.items():
        if cost.interval:
            ends = np.array(cost.interval) / unit.scale
            axes.plot(ends, [row, row], color="black", linewidth=0.9, zorder=3)


def log_ticks(spread: float, share: float = 1) -> LogLocator:
    """For an axis whose ends have this ratio, and that takes this share of a narrow figure."""
    room = canvas.sheet().inches * (share if canvas.sheet().is_print else 1)
    is_fine = spread < min(500, max(12, 2**room))
    return LogLocator(
        subs=(1, 2, 5) if is_fine else (1,), numticks=None if is_fine else int(1.6 * room + 1)
    )


def _scale(axes: Axes, costs: Sequence[Estimate], unit: Unit, *, may_be_wide: bool) -> bool:
    """Returns whether it is logarithmic."""
    largest = max((cost.maximum for cost in costs), default=0) or unit.scale
    smallest = min((float(cost.values.min()) for cost in costs), default=0)
    means = [cost.mean for cost in costs]
    is_wide = may_be_wide and max(means, default=0) > _WIDE_RANGE * min(means, default=0)
    if smallest <= 0 or (largest <= _LONG_TAIL * max(means) and not is_wide):
        axes.set_xlim(0, 1.04 * largest / unit.scale)
        return False
    axes.set_xscale("log")
    axes.set_xlim(0.8 * smallest / unit.scale, 1.2 * largest / unit.scale)
    axes.xaxis.set_major_locator(log_ticks(largest / smallest, 0.4))
    axes.xaxis.set_minor_formatter(NullFormatter())
    if largest > _MOST_FOR_MINOR_TICKS * smallest:
        axes.minorticks_off()
    return True


def _panel(axes: Axes, cells: Sequence[CellResult], unit: Unit, *, as_pixels: bool) -> None:
    costs = {row: result.cost for row, result in enumerate(cells) if result.cost}
    may_be_wide = describe(cells[0].cell).has_own_unit
    is_log = _scale(axes, list(costs.values()), unit, may_be_wide=may_be_wide)
    for kind, (_, colour, _) in _KINDS.items():
        rows = [
            (r, c) for r, c in costs.items() if describe(cells[r].cell).post_quantum_parts == kind
        ]
        if rows:
            _dots(axes, rows, kind, unit, as_pixels=as_pixels)
        if rows and not is_log:
            means = [cost.mean / unit.scale for _, cost in rows]
            axes.barh([row for row, _ in rows], means, 0.72, color=colour, alpha=0.16, linewidth=0)
    _means(axes, costs, unit)
    beside = axes.get_yaxis_transform()
    for row, result in enumerate(cells):
        if result.cost is None:
            axes.text(0.01, row, "no valid sample", transform=beside, va="center", style="italic")
            continue
        failures = f"  ({result.failed:,} failed)" if result.failed else ""
        mean = result.cost.mean
        text = wording.short(result.cost_metric, mean) if may_be_wide else unit.number(mean, 3)
        axes.text(1.01, row, text + failures, transform=beside, va="center")
    axes.text(1.01, 1.01, " mean", transform=axes.transAxes, va="bottom", color="#555555")
    labels = [describe(result.cell).row_name for result in cells]
    canvas.label_rows(axes, labels, unit.name + " (logarithmic)" * is_log)


@dataclass(frozen=True)
class Distribution:
    title: str
    panels: Mapping[str, Sequence[CellResult]]  # by heading
    unit: Unit

    def halves(self) -> list["Distribution"]:
        return [replace(self, panels=half) for half in canvas.halved_panels(self.panels)]

    def draw(self) -> Figure:
        sizes = [(heading, _ROW_INCHES * len(cells)) for heading, cells in self.panels.items()]
        figure, column = canvas.stacked(self.title, sizes)
        cells = [result for panel in self.panels.values() for result in panel if result.cost]
        as_pixels = sum(result.valid for result in cells) > _MOST_VECTOR_DOTS
        for axes, panel in zip(column, self.panels.values(), strict=True):
            _panel(axes, panel, self.unit, as_pixels=as_pixels)
        kinds = {describe(result.cell).post_quantum_parts for result in cells}
        keys = [canvas.key(*_KINDS[kind]) for kind in _KINDS if kind in kinds and kinds != {None}]
        costs = [result.cost for result in cells if result.cost]
        if any(cost.outliers for cost in costs):
            keys.append(canvas.key("outlier, included", canvas.GREY, "o", hollow=True))
        if costs:
            boots = [cost.boots for cost in costs if cost.interval and not cost.all_equal]
            label = "mean" + " and its 95% interval" * bool(boots) + " (one boot)" * (1 in boots)
            keys.append(canvas.key(label, "black", "|"))
            canvas.add_legend(figure, keys)
        return figure
