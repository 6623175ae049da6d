"""Size against time or instructions, with both axes logarithmic."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from qrig.report.description import describe
from qrig.report.plots import canvas
from qrig.report.plots.distribution import log_ticks
from qrig.report.results import CellResult, Results, grouped
from qrig.report.wording import MS, Unit, listed
from qrig.workloads.primitives import algorithms as primitives
from qrig.workloads.primitives.report.description import budget_ms, in_order, kind, name
from qrig.workloads.primitives.report.sizes import OUTPUTS, bytes_sent

_OPS = ("encaps", "decaps", "sign", "verify")  # key generation sends nothing of its own
_MARKERS = "osv^DPX<>*dp"
# Fixed, so that a family looks the same on every board. No two share both colour and marker.
_STYLES = dict(
    zip(
        dict.fromkeys(each.family for each in primitives.PRIMITIVES.values()),
        zip(itertools.cycle(canvas.COLOURS), itertools.cycle(_MARKERS)),
        strict=False,
    )
)
_FAMILY_LABELS = {
    "ml-kem": "ML-KEM",
    "ml-dsa": "ML-DSA",
    "slh-dsa": "SLH-DSA",
    "sphincs": "SPHINCS+",
    "classic-mceliece": "Classic McEliece",
    "frodokem": "FrodoKEM",
    "ntruprime": "NTRU Prime",
    "bike": "BIKE",
    "mayo": "MAYO",
    "cross": "CROSS",
    "uov": "UOV",
    "p256": "P-256",
}
# In points: about what the layout takes from a panel's width, and what a label takes.
_BESIDE = 68
_FONT, _LETTER, _GAP = canvas.SMALLEST_TEXT, 4.2, 4.5
_PANEL_INCHES = 3.2
Box = tuple[float, float, float, float]  # left, bottom, right, top


class Dot(NamedTuple):
    size: float
    cost: float
    label: str
    family: str


def _limits(values: Sequence[float], margin: float) -> tuple[float, float]:
    room = max(2, (max(values) / min(values)) ** margin)
    return min(values) / room, max(values) * room


def _share(value: float, limits: tuple[float, float]) -> float:
    return math.log(value / limits[0]) / math.log(limits[1] / limits[0])


def _overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def _name_points(axes: Axes, points: Sequence[Dot]) -> None:
    """Those that have room to their left or right, where a label can mean only one point."""
    wide = 72 * canvas.sheet().inches - _BESIDE
    high = 72 * _PANEL_INCHES * canvas.sheet().font / canvas.Sheet().font
    places = [
        (wide * _share(p.size, axes.get_xlim()), high * _share(p.cost, axes.get_ylim()))
        for p in points
    ]
    taken: list[Box] = [(x - 3, y - 3, x + 3, y + 3) for x, y in places]
    for point, (x, y) in zip(points, places, strict=True):
        width = _LETTER * len(point.label)
        for side, left in ((1, x + _GAP), (-1, x - _GAP - width)):
            box = left, y - 0.6 * _FONT, left + width, y + 0.6 * _FONT
            if 0 < left < wide - width and not any(_overlap(box, other) for other in taken):
                taken.append(box)
                axes.annotate(
                    point.label,
                    point[:2],
                    (side * _GAP, 0),
                    textcoords="offset points",
                    ha="left" if side > 0 else "right",
                    va="center",
                    fontsize=_FONT,
                    in_layout=False,
                )
                break


def _style(family: str) -> tuple[str, str]:
    return _STYLES.get(family, (canvas.GREY, "."))


@dataclass(frozen=True)
class SizeAgainstCost:
    title: str
    panels: Mapping[tuple[str, str], Sequence[Dot]]  # by heading and the kind of output
    unit: Unit
    budget: float | None  # in the unit; None for instructions

    def _fill(self, axes: Axes, output: str, points: Sequence[Dot]) -> None:
        axes.set(xscale="log", yscale="log", ylabel=f"mean, {self.unit.name} (logarithmic)")
        canvas.name_axis(axes, f"public key and {output}, bytes (logarithmic)")
        axes.set_xlim(_limits([point.size for point in points], 0.15))
        axes.set_ylim(_limits([point.cost for point in points], 0.05))
        for axis, (low, high) in ((axes.xaxis, axes.get_xlim()), (axes.yaxis, axes.get_ylim())):
            axis.set_major_locator(log_ticks(high / low))
            axis.set_minor_locator(NullLocator())
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
        axes.grid(color="#ececec")
        axes.spines[["top", "right"]].set_visible(False)
        if self.budget and self.budget < axes.get_ylim()[1]:
            axes.axhspan(self.budget, axes.get_ylim()[1], color="black", alpha=0.07, linewidth=0)
        for family in dict.fromkeys(point.family for point in points):
            colour, marker = _style(family)
            sizes, costs = zip(*(p[:2] for p in points if p.family == family), strict=True)
            axes.plot(sizes, costs, color=colour, marker=marker, linestyle="", ms=5, alpha=0.8)
        _name_points(axes, points)

    def halves(self) -> list["SizeAgainstCost"]:
        halves = canvas.halved(list(self.panels.items()))
        return [replace(self, panels=dict(half)) for half in halves]

    def draw(self) -> Figure:
        figure, column = canvas.stacked(
            self.title, [(heading, _PANEL_INCHES) for heading, _ in self.panels]
        )
        for axes, ((_, output), points) in zip(column, self.panels.items(), strict=True):
            self._fill(axes, output, points)
        families = dict.fromkeys(p.family for points in self.panels.values() for p in points)
        keys = [canvas.key(_FAMILY_LABELS.get(f, f.title()), *_style(f)) for f in families]
        if self.budget and any(self.budget < axes.get_ylim()[1] for axes in column):
            keys.append(canvas.key(f"over {self.budget:,.10g} {self.unit.name}", "#dddddd", "s"))
        canvas.add_legend(figure, keys)
        return figure


def size_plot(results: Results, cells: Sequence[CellResult]) -> SizeAgainstCost | None:
    cells, is_timed = in_order(cells), cells[0].is_timed
    sent = {label: bytes_sent(group) for label, group in grouped(cells, name).items()}
    unit = MS if is_timed else Unit(1e6, "million instructions")
    has_makers = len({result.cell.implementation for result in cells}) > 1
    has_profiles = len({result.cell.profile for result in cells}) > 1
    panels: dict[tuple[str, str], list[Dot]] = {}
    for op, result in itertools.product(_OPS, cells):
        cell, cost, size = result.cell, result.cost, sent[name(result.cell)]
        # A logarithmic axis has no place for zero.
        if cell.op == op and cost and size and cost.mean and size[1]:
            notes = listed(str(cell.implementation) * has_makers, cell.profile * has_profiles)
            label = primitives.label(cell.algorithm) + f" ({notes})" * bool(notes)
            known = primitives.PRIMITIVES.get(cell.algorithm)
            point = Dot(
                size[1], cost.mean / unit.scale, label, known.family if known else cell.algorithm
            )
            panels.setdefault((describe(cell).task, OUTPUTS[kind(cell)]), []).append(point)
    first = cells[0].cell
    what = listed(
        f"size against {'time' if is_timed else 'instructions'}",
        describe(first).implementation * (not has_makers),
        f"{first.profile} profile" * (not has_profiles),
    )
    title = f"{results.origin(first.board)}: {what}. Points are named where there is room"
    budget = budget_ms(results) if is_timed else None
    return SizeAgainstCost(title, panels, unit, budget) if panels else None
