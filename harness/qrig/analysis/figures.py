"""Plots of every valid sample, as SVG."""

import io
import warnings
from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from qrig.analysis import wording
from qrig.analysis.results import CellResult
from qrig.analysis.tables import by_profile, cheapest_first, cost_unit
from qrig.analysis.wording import Unit

# Okabe and Ito's colour-blind-safe palette, by the number of post-quantum parts.
_KINDS = {
    2: ("#0072b2", "post-quantum"),
    1: ("#009e73", "partly post-quantum"),
    0: ("#d55e00", "classical"),
    None: ("#767676", "no DTLS"),
}
# Beyond this ratio of the largest sample to the largest mean, a linear axis shows only outliers.
_LONG_TAIL = 3
_ROW_INCHES = 0.235


def _distribution_row(axes: Axes, row: int, result: CellResult, unit: Unit, *, log: bool) -> None:
    beside = axes.get_yaxis_transform()
    if result.cost is None:
        axes.text(0.01, row, "no valid sample", transform=beside, va="center", style="italic")
        return
    colour = _KINDS[wording.post_quantum_parts(result.cell)][0]
    values = np.array(result.values[result.cost_metric]) / unit.scale
    mean = result.cost.mean / unit.scale
    if not log:
        axes.barh(row, mean, height=0.72, color=colour, alpha=0.16, linewidth=0)
    # In the order taken, top to bottom, so that drift and slow boots can be seen.
    heights = row + np.linspace(-0.3, 0.3, len(values))
    axes.plot(values, heights, ".", color=colour, markersize=3, alpha=0.55, mew=0, rasterized=True)
    axes.plot([mean, mean], [row - 0.38, row + 0.38], color="black", linewidth=0.9)
    if interval := result.cost.interval:
        axes.plot(np.array(interval) / unit.scale, [row, row], color="black", linewidth=0.9)
    failures = f"  ({result.failed:,} failed)" if result.failed else ""
    axes.text(1.01, row, unit.number(result.cost.mean, 3) + failures, transform=beside, va="center")


def _panel(axes: Axes, cells: Sequence[CellResult], unit: Unit) -> None:
    costs = [result.cost for result in cells if result.cost]
    largest = max((cost.maximum for cost in costs), default=unit.scale)
    log = bool(costs) and largest > _LONG_TAIL * max(cost.mean for cost in costs)
    for row, result in enumerate(cells):
        _distribution_row(axes, row, result, unit, log=log)
    if log:
        smallest = min(v for r in cells for v in r.values.get(r.cost_metric, []) if v > 0)
        axes.set_xscale("log")
        axes.set_xlim(0.8 * smallest / unit.scale, 1.2 * largest / unit.scale)
        axes.xaxis.set_major_locator(
            LogLocator(subs=(1, 2, 5) if largest < 500 * smallest else (1,))
        )
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_xlim(0, 1.04 * largest / unit.scale)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axes.set_xlabel(unit.name + (" (logarithmic)" if log else ""))
    axes.set_yticks(range(len(cells)), [wording.variant(result.cell) for result in cells])
    axes.set_ylim(len(cells) - 0.4, -0.6)
    axes.text(1.01, 1.01, "mean", transform=axes.transAxes, va="bottom", color="#555555")
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color="#e4e4e4")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)


def _draw(cells: Sequence[CellResult], title: str) -> Figure:
    panels = by_profile(cheapest_first(cells))
    heights = [_ROW_INCHES * len(panel) + 0.1 for panel in panels.values()]
    figure = Figure(figsize=(9, sum(heights) + 0.7 * len(panels) + 0.6), layout="constrained")
    grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
    for axes, (heading, panel) in zip(grid[:, 0], panels.items(), strict=True):
        axes.set_title(heading, loc="left", fontweight="bold", fontsize=9)
        _panel(axes, panel, cost_unit(cells))
    figure.suptitle(title, x=0.005, ha="left", fontsize=10.5)
    kinds = {wording.post_quantum_parts(result.cell) for result in cells if result.cell.kex}
    keys = [
        Line2D([], [], marker="o", linestyle="", color=colour, label=label)
        for kind, (colour, label) in _KINDS.items()
        if kind in kinds
    ]
    keys.append(
        Line2D([], [], marker="|", markersize=9, color="black", label="mean and its 95% interval")
    )
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    return figure


def distribution_svg(cells: Sequence[CellResult], title: str) -> bytes:
    """The cells of one trial on one board, a panel for each profile."""
    out = io.BytesIO()
    # A user's own style must not change the report, nor a dollar sign in a name start a formula.
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(
            {"font.size": 8.5, "text.parse_math": False, "svg.hashsalt": "qrig"}
        )
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        _draw(cells, title).savefig(out, format="svg", dpi=170, metadata={"Date": None})
    return out.getvalue()
