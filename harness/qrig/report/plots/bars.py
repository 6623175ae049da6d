"""Stacked bars, with a segment for each step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from qrig.report.plots import canvas
from qrig.report.wording import Unit, listed

_MOST_SPREAD = 6  # of the longest bar of a panel over its shortest
_ROOM_FOR_A_FIGURE = 0.07  # of the longest bar
_ROOM_FOR_A_LETTER = 0.02


class Palette(NamedTuple):
    """Each is by step."""

    labels: Mapping[str, str]
    dark: Mapping[str, str]
    pale: Mapping[str, str]

    def colour(self, step: str) -> str:
        return self.dark.get(step) or self.pale[step]


class Bar(NamedTuple):
    name: str
    steps: dict[str, float]
    whole: float
    remark: str = ""  # goes after the whole


def by_scale(heading: str, bars: Sequence[Bar]) -> dict[str, list[Bar]]:
    """Splits a panel, so that a stall of 40 ms does not flatten a handshake of 1 ms."""
    ceilings: list[float] = []
    for whole in sorted(bar.whole for bar in bars):
        if not ceilings or whole > ceilings[-1]:
            ceilings.append(_MOST_SPREAD * whole)
    if len(ceilings) == 1:
        return {heading: list(bars)}
    return {
        f"{heading}, scale {number} of {len(ceilings)}": [b for b in bars if low < b.whole <= high]
        for number, (low, high) in enumerate(zip([-1, *ceilings], ceilings, strict=False), 1)
    }


@dataclass(frozen=True)
class StepBars:
    title: str
    panels: dict[str, list[Bar]]
    unit: Unit | None  # None for times, in the unit that suits each panel
    palette: Palette
    legend_columns: int = 5

    def _fill(self, axes: Axes, bars: Sequence[Bar]) -> None:
        unit = self.unit or Unit.suiting("time_us", [bar.whole for bar in bars])
        scale, palette = unit.scale, self.palette
        narrowing = canvas.Sheet().inches / canvas.sheet().inches
        longest = max(max(bar.whole, sum(bar.steps.values())) for bar in bars) or scale
        labels = [listed(unit.number(bar.whole, 3), bar.remark) for bar in bars]
        for row, bar in enumerate(bars):
            start = 0.0
            for step, size in bar.steps.items():
                axes.barh(row, size / scale, 0.74, start / scale, color=palette.colour(step))
                if size > _ROOM_FOR_A_FIGURE * narrowing * longest:
                    ink = "white" if step in palette.dark else "black"
                    middle = (start + size / 2) / scale
                    text = unit.number(size, 2)
                    axes.text(middle, row, text, color=ink, ha="center", va="center", size=7)
                start += size
            end = (max(start, bar.whole) + 0.01 * longest) / scale
            axes.text(end, row, labels[row], va="center", weight="bold")
        room = max(0.1, _ROOM_FOR_A_LETTER * max(map(len, labels)))
        axes.set_xlim(0, (1 + room * narrowing**1.8) * longest / scale)
        canvas.label_rows(axes, [bar.name for bar in bars], f"Mean, {unit.name}")

    def halves(self) -> list["StepBars"]:
        return [replace(self, panels=half) for half in canvas.halved_panels(self.panels)]

    def draw(self) -> Figure:
        sizes = [(heading, 0.24 * len(bars)) for heading, bars in self.panels.items()]
        figure, column = canvas.stacked(self.title, sizes)
        for axes, bars in zip(column, self.panels.values(), strict=True):
            self._fill(axes, bars)
        shown = {step for bars in self.panels.values() for bar in bars for step in bar.steps}
        keys = [
            Patch(color=self.palette.colour(step), label=label)
            for step, label in self.palette.labels.items()
            if step in shown
        ]
        canvas.add_legend(figure, keys, self.legend_columns)
        return figure
