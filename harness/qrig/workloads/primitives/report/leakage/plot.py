"""Each cell's largest |t| against the threshold, and the two distributions where they differ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qrig.report.plots import canvas
from qrig.report.wording import Unit
from qrig.workloads.primitives.report.leakage import dudect
from qrig.workloads.primitives.report.leakage.verdicts import Assessment, LeakVerdict

_MARKS = {
    LeakVerdict.LEAK: (canvas.VERMILION, "s"),
    LeakVerdict.PUBLIC: (canvas.ORANGE, "D"),
    LeakVerdict.NONE_FOUND: (canvas.BLUE, "o"),
    LeakVerdict.TOO_FEW: (canvas.GREY, "^"),
    LeakVerdict.WITHHELD: (canvas.GREY, "x"),
}
_MOST_T = 1000
_MOST_DISTRIBUTIONS = 4
_SHARES = np.linspace(0, 0.95, 191)  # the slowest would squeeze the rest into a line


def _draw_t(axes: Axes, cells: Sequence[Assessment]) -> None:
    axes.set_xscale("symlog", linthresh=1, linscale=0.4)
    for row, each in enumerate(cells):
        colour, marker = _MARKS[each.verdict]
        t = each.largest.t if each.largest else 0
        axes.plot(min(t, _MOST_T), row, marker, color=colour, markersize=5, clip_on=False)
    axes.axvline(dudect.THRESHOLD, color="black", linewidth=0.8)
    name = f"largest |t|; the line is the threshold, {dudect.THRESHOLD}"
    canvas.label_rows(axes, [each.name for each in cells], name)
    axes.set_xticks([0, 1, 10, 100, _MOST_T], ["0", "1", "10", "100", f"≥{_MOST_T:,}"])
    axes.set_xlim(-0.1, 1.5 * _MOST_T)


def _draw_distributions(axes: Axes, each: Assessment) -> None:
    inputs = each.inputs
    reach = np.abs(np.quantile(np.concatenate([inputs.valid, inputs.corrupted]), _SHARES)).max()
    unit = Unit.suiting(each.result.cost_metric, [float(reach)])
    for name, values, colour, line in (
        ("valid", inputs.valid, canvas.GREEN, "-"),
        ("corrupted", inputs.corrupted, canvas.PURPLE, "--"),
    ):
        costs = np.quantile(values, _SHARES, method="lower") / unit.scale
        axes.step(costs, 100 * _SHARES, line, where="post", color=colour, label=name)
    axes.ticklabel_format(axis="x", useOffset=False, style="plain")
    canvas.name_axis(axes, f"{unit.name} from the lower quartile of the sample's block")
    axes.set(ylabel="% at or below", ylim=(0, 100))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)


@dataclass(frozen=True)
class LeakagePlot:
    title: str
    cells: Sequence[Assessment]  # each has a |t|

    def halves(self) -> list["LeakagePlot"]:
        return [replace(self, cells=half) for half in canvas.halved(self.cells)]

    def draw(self) -> Figure:
        profiles: dict[str, list[Assessment]] = {}
        for each in self.cells:
            profiles.setdefault(each.cell.profile, []).append(each)
        differing = [
            each for each in self.cells if each.verdict in (LeakVerdict.LEAK, LeakVerdict.PUBLIC)
        ]
        differing.sort(key=lambda each: (each.verdict is LeakVerdict.PUBLIC, each.is_control))
        del differing[_MOST_DISTRIBUTIONS:]
        panels = [(f"{name} profile", 0.22 * len(cells)) for name, cells in profiles.items()]
        panels += [(f"{e.name}, {e.cell.profile} profile", 0.9) for e in differing]
        figure, column = canvas.stacked(self.title, panels)
        for axes, cells in zip(column, profiles.values(), strict=False):
            _draw_t(axes, cells)
        for axes, each in zip(column[len(profiles) :], differing, strict=True):
            _draw_distributions(axes, each)
        shown = {each.verdict for each in self.cells}
        keys = [canvas.key(v.value, *mark) for v, mark in _MARKS.items() if v in shown]
        canvas.add_legend(figure, keys)
        return figure
