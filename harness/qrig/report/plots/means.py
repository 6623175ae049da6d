"""Cells' means as bars, each with its interval."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from qrig.report.plots import canvas
from qrig.report.wording import Unit
from qrig.stats.estimates import Estimate

# One hopeless interval must not squeeze every bar into a line.
_MOST_REACH = 1.6
_HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\")  # for print in grey


class MeanPanel(NamedTuple):
    heading: str
    unit: Unit
    rows: Mapping[str, Mapping[str, Estimate]]  # by name, and then by series


@dataclass(frozen=True)
class Means:
    title: str
    panels: list[MeanPanel]

    def _fill(self, axes: Axes, panel: MeanPanel, keys: Mapping[str, Patch]) -> None:
        scale, every = panel.unit.scale, [e for row in panel.rows.values() for e in row.values()]
        longest = max(each.mean for each in every) or scale
        furthest = min(max((e.interval or (0, e.mean))[1] for e in every), _MOST_REACH * longest)
        for row, bars in enumerate(panel.rows.values()):
            thickness = 0.76 / len(bars)
            heights = row + thickness * (np.arange(len(bars)) - (len(bars) - 1) / 2)
            for height, (series, found) in zip(heights, bars.items(), strict=True):
                (bar,) = axes.barh(height, found.mean / scale, thickness, edgecolor="white", lw=0)
                bar.set(facecolor=keys[series].get_facecolor(), hatch=keys[series].get_hatch())
                end = found.mean
                if found.interval:
                    end = min(found.interval[1], furthest)
                    ends = found.interval[0] / scale, end / scale
                    axes.plot(ends, [height, height], color="black", linewidth=1)
                text = f" {panel.unit.number(found.mean, 3)}"
                axes.text(end / scale, height, text, va="center_baseline")
        room = 1 + 0.75 / canvas.sheet().inches ** 0.9 * (1 + canvas.sheet().is_print / 3)
        axes.set_xlim(0, room * max(furthest, longest) / scale)
        canvas.label_rows(axes, list(panel.rows), f"mean, {panel.unit.name}")

    def draw(self) -> Figure:
        rows = [row for panel in self.panels for row in panel.rows.values()]
        inches = 0.07 + 0.16 * max(map(len, rows))
        figure, column = canvas.stacked(
            self.title, [(p.heading, inches * len(p.rows)) for p in self.panels]
        )
        looks = zip(itertools.cycle(canvas.COLOURS), itertools.cycle(_HATCHES))
        keys = {
            series: Patch(facecolor=colour, hatch=hatch, edgecolor="white", label=series)
            for series, (colour, hatch) in zip(
                dict.fromkeys(itertools.chain(*rows)), looks, strict=False
            )
        }
        for axes, panel in zip(column, self.panels, strict=True):
            self._fill(axes, panel, keys)
        boots = [each.boots for row in rows for each in row.values() if each.interval]
        interval = canvas.key("95% interval" + " (one boot)" * (1 in boots), "black", "_")
        canvas.add_legend(figure, [*keys.values(), *[interval] * bool(boots)])
        return figure
