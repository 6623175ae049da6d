"""Estimates and their intervals, a row for each."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qrig.report.plots import canvas
from qrig.stats.quantity import Interval, Quantity

PUBLISHED = "published"
Style = tuple[str, str]  # colour and marker
STYLES = ((canvas.BLUE, "o"), (canvas.VERMILION, "s"), (canvas.GREEN, "^"), (canvas.PURPLE, "v"))
# One hopeless interval must not squeeze every other row into a line.
_MOST_REACH = 3


class Point(NamedTuple):
    value: float
    interval: Interval | None
    series: str = "mean"

    @classmethod
    def of(cls, found: Quantity, scale: float, series: str = "mean") -> Self:
        ends = found.interval()
        return cls(found.value / scale, ends and (ends[0] / scale, ends[1] / scale), series)


class Panel(NamedTuple):
    heading: str
    rows: list[tuple[str, list[Point]]]

    @property
    def points(self) -> list[Point]:
        return [point for _, points in self.rows for point in points]

    @property
    def inches(self) -> float:
        return sum(0.12 + 0.12 * len(points) for _, points in self.rows)


@dataclass(frozen=True)
class Forest:
    title: str
    axis: str
    panels: list[Panel]
    line_at: float
    starts_at: float | None = None
    band: Interval | None = None
    styles: Mapping[str, Style] = field(default_factory=dict)
    legend_columns: int = canvas.LEGEND_COLUMNS

    def _limits(self, panel: Panel) -> Interval:
        values = [self.line_at, *(self.band or ()), *(point.value for point in panel.points)]
        ends = [*values, *(end for point in panel.points for end in point.interval or ())]
        reach = _MOST_REACH * (max(values) - min(values)) or 1
        low, high = max(min(ends), min(values) - reach), min(max(ends), max(values) + reach)
        pad = 0.04 * (high - low) or 1
        return low - pad if self.starts_at is None else self.starts_at, high + pad

    def _fill(self, axes: Axes, panel: Panel, styles: Mapping[str, Style]) -> None:
        if self.band:
            axes.axvspan(*self.band, color="#000000", alpha=0.06, linewidth=0)
        axes.axvline(self.line_at, color="black", linewidth=0.8)
        for row, (_, points) in enumerate(panel.rows):
            offsets = np.linspace(-0.42, 0.42, len(points) + 2)[1:-1]
            for point, height in zip(points, row + offsets, strict=True):
                colour, marker = styles[point.series]
                if point.interval:
                    axes.plot(point.interval, [height, height], color=colour, linewidth=1.3)
                face = "white" if point.series == PUBLISHED else colour
                axes.plot(point.value, height, marker, color=colour, mfc=face, markersize=5)
        axes.set_xlim(self._limits(panel))
        canvas.label_rows(axes, [label for label, _ in panel.rows], self.axis)

    def halves(self) -> list["Forest"]:
        halves = canvas.halved_panels(dict(self.panels))
        return [replace(self, panels=[*itertools.starmap(Panel, h.items())]) for h in halves]

    def draw(self) -> Figure:
        figure, column = canvas.stacked(self.title, [(p.heading, p.inches) for p in self.panels])
        points = [point for panel in self.panels for point in panel.points]
        fixed, spare = {PUBLISHED: ("black", "D"), **self.styles}, itertools.cycle(STYLES)
        styles = {
            series: fixed.get(series) or next(spare)
            for series in dict.fromkeys(point.series for point in points)
        }
        for axes, panel in zip(column, self.panels, strict=True):
            self._fill(axes, panel, styles)
        keys = [canvas.key(name, *s, hollow=name == PUBLISHED) for name, s in styles.items()]
        if any(point.interval for point in points):
            keys.append(canvas.key("95% interval", canvas.GREY, "_"))
        canvas.add_legend(figure, keys, self.legend_columns)
        return figure
