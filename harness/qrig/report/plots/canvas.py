"""What every figure shares: style, colours and file formats."""

import base64
import io
import textwrap
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter

from qrig.core.errors import InputError
from qrig.report.plots import fonts

Format = Literal["svg", "pdf"]
# Okabe and Ito's colour-blind-safe palette. Each goes with its own marker, for print in grey.
BLUE, GREEN, VERMILION, PURPLE, ORANGE = "#0072b2", "#009e73", "#d55e00", "#cc79a7", "#e69f00"
COLOURS = BLUE, VERMILION, GREEN, PURPLE, ORANGE
GREY = "#767676"
LEGEND_COLUMNS = 6
_WIDTH_INCHES = 9
_TITLE_LETTERS = 110
_DPI = 170
_MOST_PIXELS_HIGH = 12_000
_STYLE: dict[Any, object] = {
    "font.size": 8.5,
    "text.parse_math": False,  # or a dollar sign in a name would start a formula
    "svg.hashsalt": "qrig",
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
}


class Plot(Protocol):
    @property
    def title(self) -> str: ...

    def draw(self) -> Figure: ...


def _entitle(figure: Figure, *lines: str) -> None:
    title = "\n".join(textwrap.fill(line, _TITLE_LETTERS) for line in lines)
    figure.suptitle(title, x=0.005, ha="left", fontsize=10.5)


@dataclass(frozen=True)
class Remarked:
    """A plot with a sentence under its title."""

    plot: Plot
    remark: str

    @property
    def title(self) -> str:
        return self.plot.title

    def draw(self) -> Figure:
        figure = self.plot.draw()
        _entitle(figure, self.title, self.remark)
        return figure


def stacked(title: str, panels: Sequence[tuple[str, float]]) -> tuple[Figure, list[Axes]]:
    """From each panel's heading and height in inches."""
    heights = [height + 0.1 for _, height in panels]
    size = _WIDTH_INCHES, sum(heights) + 0.7 * len(panels) + 0.6
    figure = Figure(figsize=size, layout="constrained")
    _entitle(figure, title)
    column = list(figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0])
    for axes, (heading, _) in zip(column, panels, strict=True):
        axes.set_title(heading, loc="left", fontweight="bold", fontsize=9)
    return figure, column


def _wrapped(label: str) -> str:
    return "\n".join(textwrap.fill(line, 70) for line in label.splitlines())


def label_rows(axes: Axes, labels: Sequence[str], axis_name: str) -> None:
    axes.set_yticks(range(len(labels)), [*map(_wrapped, labels)])
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda value, _: f"{round(value, 9) + 0:,.10g}".replace("-", "−"))
    )
    axes.set_xlabel(axis_name)
    axes.grid(axis="x", color="#e4e4e4")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)


def key(label: str, colour: str, marker: str, *, hollow: bool = False) -> Line2D:
    face = "none" if hollow else colour
    return Line2D([], [], marker=marker, linestyle="", color=colour, mfc=face, label=label)


def add_legend(figure: Figure, keys: Sequence[Line2D], columns: int = LEGEND_COLUMNS) -> None:
    columns = min(columns, len(keys))
    figure.legend(handles=keys, loc="outside lower center", ncols=columns, frameon=False)


def _drawn(plot: Plot, kind: Format) -> Figure:
    """Changes the style and the warnings' filters, if the figure needs more than the usual font."""
    figure = plot.draw()
    if not (letters := fonts.lacking_in(figure)):
        return figure
    families, lacking = fonts.fallbacks(letters)
    if lacking and kind == "pdf":
        raise InputError(
            f"no font on this machine has {''.join(sorted(lacking))[:20]!r}, which a figure needs. "
            "Install one that does. On Debian, fonts-droid-fallback has Chinese and Japanese, "
            "fonts-nanum Korean, and fonts-noto-core most other scripts."
        )
    if lacking:
        # The text stays text, so the reader's browser draws it with a font of its own.
        matplotlib.rcParams["svg.fonttype"] = "none"
        warnings.filterwarnings("ignore", "Glyph .* missing from")
    matplotlib.rcParams["font.family"] = [fonts.USUAL, *(["sans-serif"] if lacking else families)]
    return plot.draw()


def render(plot: Plot, kind: Format) -> bytes:
    out = io.BytesIO()
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()  # a user's own style must not change the report
        matplotlib.rcParams.update(_STYLE)
        figure = _drawn(plot, kind)
        dpi = min(_DPI, _MOST_PIXELS_HIGH / figure.get_figheight())
        # Undated, so that the same run gives the same file.
        metadata = {"Date" if kind == "svg" else "CreationDate": None}
        figure.savefig(out, format=kind, dpi=dpi, metadata=metadata)
    return out.getvalue()


def data_url(plot: Plot) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(render(plot, 'svg')).decode()}"
