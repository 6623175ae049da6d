"""What every figure shares: style, colours, sizes and file formats."""

import base64
import contextlib
import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import AutoLocator, FuncFormatter

from qrig.core.errors import InputError
from qrig.report.plots import fonts

Format = Literal["svg", "pdf"]
# Okabe and Ito's colour-blind-safe palette. Each goes with its own marker, for print in grey.
BLUE, GREEN, VERMILION, PURPLE, ORANGE = "#0072b2", "#009e73", "#d55e00", "#cc79a7", "#e69f00"
COLOURS = BLUE, VERMILION, GREEN, PURPLE, ORANGE
GREY = "#767676"
LEGEND_COLUMNS = 6
SMALLEST_TEXT = 7  # points
_TITLE_LETTERS = 110
_DPI, _DPI_IN_PRINT = 170, 400
_MOST_PIXELS_HIGH = 12_000
_LETTER = 0.58  # the usual width of one, as a share of the font's size
_STYLE: dict[Any, object] = {
    "text.parse_math": False,  # or a dollar sign in a name would start a formula
    "svg.hashsalt": "qrig",
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
}
_Key = TypeVar("_Key")
_Row = TypeVar("_Row")


class Sheet(NamedTuple):
    """What a figure is being drawn for."""

    inches: float = 9
    is_print: bool = False

    @property
    def font(self) -> float:
        return SMALLEST_TEXT if self.is_print else 8.5

    @property
    def line(self) -> float:
        """Its height in inches."""
        return 1.2 * self.font / 72

    def wrapped(self, text: str, share: float) -> str:
        """To this share of the figure's width."""
        letters = int(share * self.inches * 72 / (_LETTER * self.font))
        return "\n".join(
            textwrap.fill(line, letters, break_on_hyphens=False) for line in text.splitlines()
        )


_SHEET: ContextVar[Sheet] = ContextVar("sheet")


def sheet() -> Sheet:
    return _SHEET.get(Sheet())


class Plot(Protocol):
    """One that can be too tall for a page also has `halves`, which gives two smaller ones."""

    @property
    def title(self) -> str: ...

    def draw(self) -> Figure: ...


def _halves(plot: Plot) -> list[Plot]:
    return list(plot.halves()) if hasattr(plot, "halves") else []


def halved(rows: Sequence[_Row]) -> list[list[_Row]]:
    middle = math.ceil(len(rows) / 2)
    return [list(rows[:middle]), list(rows[middle:])] if len(rows) > 1 else []


def halved_panels(panels: Mapping[_Key, Sequence[_Row]]) -> list[dict[_Key, list[_Row]]]:
    """Between panels, unless there is only one."""
    if len(panels) > 1:
        return [{key: list(panels[key]) for key in keys} for keys in halved(list(panels))]
    return [{key: half} for key, rows in panels.items() for half in halved(rows)]


def _grow(figure: Figure, inches: float) -> None:
    figure.set_figheight(figure.get_figheight() + inches)


def _entitle(figure: Figure, *lines: str) -> None:
    if not sheet().is_print:
        title = "\n".join(textwrap.fill(line, _TITLE_LETTERS) for line in lines if line)
        figure.suptitle(title, x=0.005, ha="left", fontsize=10.5)


@dataclass(frozen=True)
class Remarked:
    """A plot with a sentence that must not be parted from it. In print that is at its foot, after
    where the figures came from, since there the title is in the caption."""

    plot: Plot
    remark: str
    source: str = ""

    @property
    def title(self) -> str:
        return self.plot.title

    def halves(self) -> list["Remarked"]:
        return [Remarked(half, self.remark, self.source) for half in _halves(self.plot)]

    def draw(self) -> Figure:
        figure = self.plot.draw()
        _entitle(figure, self.title, self.remark)
        if sheet().is_print and (
            foot := sheet().wrapped(f"{self.source} {self.remark}".strip(), 1)
        ):
            figure.supxlabel(foot, x=0.01, ha="left", fontsize=SMALLEST_TEXT, color="#444444")
            _grow(figure, sheet().line * len(foot.splitlines()))
        return figure


def stacked(title: str, panels: Sequence[tuple[str, float]]) -> tuple[Figure, list[Axes]]:
    """From each panel's heading and height in inches."""
    paper = sheet()
    heights = [height * paper.font / Sheet().font + 0.1 for _, height in panels]
    around = 0.42 * len(panels) + 0.1 if paper.is_print else 0.7 * len(panels) + 0.6
    figure = Figure(figsize=(paper.inches, sum(heights) + around), layout="constrained")
    _entitle(figure, title)
    column = list(figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0])
    for axes, (heading, _) in zip(column, panels, strict=True):
        if paper.is_print:
            # The rows' names leave it more room to the left.
            heading_lines = paper.wrapped(heading, 0.72)
            axes.set_title(
                heading_lines, loc="right", fontweight="bold", fontsize=paper.font, pad=3
            )
            _grow(figure, paper.line * len(heading_lines.splitlines()))
        else:
            axes.set_title(heading, loc="left", fontweight="bold", fontsize=9)
    return figure, column


def name_axis(axes: Axes, name: str) -> None:
    lines = sheet().wrapped(name, 0.8)
    axes.set_xlabel(lines, loc="right" if sheet().is_print else "center")
    _grow(axes.get_figure(root=True), sheet().line * lines.count("\n"))  # type: ignore[arg-type]


def _make_room(axes: Axes, inches: float) -> None:
    """The ratios of the panels' heights are in inches."""
    place, figure = axes.get_subplotspec(), axes.get_figure(root=True)
    assert place is not None
    assert figure is not None
    heights: list[Any] = list(place.get_gridspec().get_height_ratios())  # type: ignore[arg-type]
    if (more := inches - heights[place.rowspan.start]) > 0:
        heights[place.rowspan.start] = inches
        place.get_gridspec().set_height_ratios(heights)
        _grow(figure, more)


def name_rows(axes: Axes, labels: Sequence[str]) -> None:
    names = [sheet().wrapped(label, 0.53) for label in labels]
    lines = max((len(name.splitlines()) for name in names), default=1)
    _make_room(axes, (len(names) + 0.2) * (lines * sheet().line + 0.04))
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def label_rows(axes: Axes, labels: Sequence[str], axis_name: str) -> None:
    name_rows(axes, labels)
    if sheet().is_print and isinstance(locator := axes.xaxis.get_major_locator(), AutoLocator):
        locator.set_params(nbins=max(3, int(sheet().inches)))
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda value, _: f"{round(value, 9) + 0:,.10g}".replace("-", "−"))
    )
    name_axis(axes, axis_name)
    axes.grid(axis="x", color="#e4e4e4")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)


def key(label: str, colour: str, marker: str, *, hollow: bool = False) -> Line2D:
    face = "none" if hollow else colour
    return Line2D([], [], marker=marker, linestyle="", color=colour, mfc=face, label=label)


def add_legend(figure: Figure, keys: Sequence[Artist], columns: int = LEGEND_COLUMNS) -> None:
    paper, columns = sheet(), min(columns, len(keys))
    if not paper.is_print:
        _grow(figure, 0.2 * len(keys) * (columns == 1))
        figure.legend(handles=keys, loc="outside lower center", ncols=columns, frameon=False)
        return
    labels = [paper.wrapped(str(each.get_label()), 0.85) for each in keys]
    widest = max(len(line) for label in labels for line in label.splitlines() or [""]) + 4
    columns = max(1, min(columns, int(paper.inches * 72 / (_LETTER * paper.font * widest))))
    lines = math.ceil(len(keys) / columns) + sum(label.count("\n") for label in labels)
    _grow(figure, 1.2 * paper.line * lines + 0.08)
    tight = {"handlelength": 1, "columnspacing": 0.9, "labelspacing": 0.2, "handletextpad": 0.4}
    figure.legend(keys, labels, loc="outside upper center", ncols=columns, frameon=False, **tight)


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


@contextlib.contextmanager
def _styled(width: float | None) -> Iterator[None]:
    """With a width in inches, it is for print."""
    before = _SHEET.set(Sheet() if width is None else Sheet(width, is_print=True))
    try:
        with matplotlib.rc_context(), warnings.catch_warnings():
            matplotlib.rcdefaults()  # a user's own style must not change the report
            matplotlib.rcParams.update(_STYLE | {"font.size": sheet().font})
            yield
    finally:
        _SHEET.reset(before)


def fitted(plot: Plot, width: float, tallest: float) -> list[Plot]:
    """In as many pieces as it takes, since a figure that is shrunk to fit cannot be read."""
    with _styled(width):
        is_too_tall = plot.draw().get_figheight() > tallest
    halves = _halves(plot) if is_too_tall else []
    return [piece for half in halves for piece in fitted(half, width, tallest)] or [plot]


def render(plot: Plot, kind: Format, width: float | None = None) -> bytes:
    out = io.BytesIO()
    with _styled(width):
        figure = _drawn(plot, kind)
        dpi = min(_DPI_IN_PRINT if width else _DPI, _MOST_PIXELS_HIGH / figure.get_figheight())
        # Undated, so that the same run gives the same file.
        metadata = {"Date" if kind == "svg" else "CreationDate": None}
        figure.savefig(out, format=kind, dpi=dpi, metadata=metadata)
    return out.getvalue()


class _Shown(Figure):
    """Jupyter shows a plain Figure only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        out = io.BytesIO()
        self.savefig(out, format="png", dpi=min(110, _MOST_PIXELS_HIGH / self.get_figheight()))
        return out.getvalue()


def as_figure(plot: Plot, width: float | None = None) -> Figure:
    with _styled(width):
        figure = _drawn(plot, "svg")
    figure.__class__ = _Shown
    return figure


def data_url(plot: Plot) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(render(plot, 'svg')).decode()}"
