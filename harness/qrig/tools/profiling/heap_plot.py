"""The heap over the span, coloured by the phase that is running."""

import itertools
from dataclasses import dataclass

from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from qrig.report.plots import canvas
from qrig.report.wording import Unit
from qrig.tools.profiling.colours import COLOURS
from qrig.tools.profiling.heap import Heap
from qrig.tools.profiling.phases import Phase


@dataclass(frozen=True)
class HeapPlot:
    title: str
    heap: Heap

    def _outlines(self, scale: float) -> dict[Phase, list[list[tuple[float, int]]]]:
        """For each phase, the shape under the curve of every stretch that it runs for."""
        outlines: dict[Phase, list[list[tuple[float, int]]]] = {}
        steps = itertools.pairwise(self.heap.levels)
        for phase, stretch in itertools.groupby(steps, lambda step: step[0].phase):
            top = [
                (edge.instructions / scale, level.live_bytes)
                for level, following in stretch
                for edge in (level, following)
            ]
            outlines.setdefault(phase, []).append([(top[0][0], 0), *top, (top[-1][0], 0)])
        return outlines

    def draw(self) -> Figure:
        levels, peak = self.heap.levels, self.heap.peak
        unit = Unit.suiting("instructions", [levels[-1].instructions])
        figure, (axes,) = canvas.stacked(self.title, [("", 3.4)])
        outlines = self._outlines(unit.scale)
        for phase in filter(outlines.__contains__, Phase):
            shapes = PolyCollection(outlines[phase], fc=COLOURS[phase], lw=0, label=phase.value)
            axes.add_collection(shapes)
        clocks = [level.instructions / unit.scale for level in levels]
        axes.step(clocks, [level.live_bytes for level in levels], "k", where="post", lw=0.6)

        at = peak.instructions / unit.scale
        axes.plot(at, peak.live_bytes, "kv", ms=4, clip_on=False)
        axes.annotate(
            f"Peak: {peak.live_bytes:,} bytes",
            (at, peak.live_bytes),
            (0, 6),
            textcoords="offset points",
            ha="right" if at > clocks[-1] / 2 else "left",
        )
        axes.set(xlim=(0, clocks[-1]), ylim=(0, 1.1 * max(peak.live_bytes, 1)))
        axes.set(xlabel=f"{unit.name.capitalize()} since the start", ylabel="Live heap, bytes")
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.spines[["top", "right"]].set_visible(False)
        figure.legend(loc="outside lower center", ncols=4, frameon=False)
        return figure
