"""Ratios along a series of steps, with a line at 1."""

import itertools
import math
import textwrap
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from qrig.report.plots import canvas
from qrig.report.plots.forest import STYLES, Style
from qrig.stats.quantity import Interval

_PANEL_INCHES = 1.9
# One hopeless interval must not squeeze every other point into a line.
_MOST_REACH = 3


class Mark(NamedTuple):
    value: float | None
    interval: Interval | None
    is_decided: bool
    remark: str


class CurvePanel(NamedTuple):
    heading: str
    steps: list[str]
    curves: dict[str, list[Mark | None]]  # by series, with a mark for each step
    joined: bool


def _scale(axes: Axes, panel: CurvePanel) -> None:
    marks = [mark for curve in panel.curves.values() for mark in curve if mark]
    values = [1, *(mark.value for mark in marks if mark.value)]
    ends = [*values, *(end for mark in marks for end in mark.interval or ())]
    low, high = max(min(ends), min(values) / _MOST_REACH), min(max(ends), max(values) * _MOST_REACH)
    pad = max(1.01, (high / low) ** 0.12)
    axes.set_yscale("log")
    axes.set_ylim(low / pad, high * pad)
    is_wide = high / low > 4
    locator = LogLocator(subs=(1, 2, 5)) if is_wide else MaxNLocator(5, steps=[1, 2, 5, 10])
    axes.yaxis.set_major_locator(locator)
    axes.yaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}×"))


def _trace(axes: Axes, marks: list[Mark | None], shift: float, style: Style, joined: bool) -> None:
    colour, marker = style
    places = np.arange(len(marks)) + shift
    if joined:
        heights = [mark.value if mark and mark.value else math.nan for mark in marks]
        axes.plot(places, heights, color=colour, linewidth=0.8, alpha=0.6)
    for place, mark in zip(places, marks, strict=True):
        if mark and mark.interval:
            axes.plot([place, place], mark.interval, color=colour, linewidth=1.3)
        if mark and mark.value:
            face = colour if mark.is_decided else "white"
            axes.plot(place, mark.value, marker, color=colour, mfc=face, markersize=5)


def _remark(axes: Axes, marks: list[Mark | None], line: int, colour: str) -> None:
    """Along the bottom, with a line for each series."""
    for place, mark in enumerate(marks):
        if mark and mark.remark:
            axes.annotate(
                mark.remark,
                (place, 0),
                (0, 3 + 9 * line),
                xycoords=axes.get_xaxis_transform(),
                textcoords="offset points",
                ha="center",
                color=colour,
                fontsize=7,
                bbox={"color": "white", "pad": 0.5},
            )


@dataclass(frozen=True)
class Curves:
    title: str
    axis: str
    panels: list[CurvePanel]

    def halves(self) -> list["Curves"]:
        return [replace(self, panels=half) for half in canvas.halved(self.panels)]

    def draw(self) -> Figure:
        figure, column = canvas.stacked(
            self.title, [(p.heading, _PANEL_INCHES) for p in self.panels]
        )
        styles = dict(zip(self.panels[0].curves, itertools.cycle(STYLES), strict=False))
        shifts = np.linspace(-0.2, 0.2, len(styles) + 2)[1:-1]
        for axes, panel in zip(column, self.panels, strict=True):
            axes.axhline(1, color="black", linewidth=0.8)
            for line, (series, style) in enumerate(styles.items()):
                _trace(axes, panel.curves[series], shifts[line], style, panel.joined)
                _remark(axes, panel.curves[series], line, style[0])
            _scale(axes, panel)
            axes.set_xticks(range(len(panel.steps)), panel.steps)
            if sum(map(len, panel.steps)) > 9 * canvas.sheet().inches:
                axes.tick_params(axis="x", labelrotation=90)
                figure.set_figheight(figure.get_figheight() + 0.06 * max(map(len, panel.steps)))
            axes.set_xlim(-0.5, len(panel.steps) - 0.5)
            axes.set_ylabel(textwrap.fill(self.axis, 34))
            axes.grid(axis="y", color="#e4e4e4")
            axes.set_axisbelow(True)
            axes.spines[["top", "right"]].set_visible(False)
        keys = [canvas.key(series, *style) for series, style in styles.items()]
        keys.append(canvas.key("hollow: no verdict", canvas.GREY, "o", hollow=True))
        keys.append(canvas.key("95% interval", canvas.GREY, "|"))
        canvas.add_legend(figure, keys, 1)
        return figure
