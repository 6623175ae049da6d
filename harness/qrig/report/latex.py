"""Tables and figures as LaTeX floats that need no scaling. Whatever a user named stays text."""

import itertools
import math
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from qrig.core.widths import PAGE
from qrig.report.markup import one_line
from qrig.report.table import Row, TextTable

_LATEX = {ord(letter): f"\\{letter}" for letter in "&%$#_{}"} | str.maketrans(
    {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\symbol{34}",
        # After the end of a row, these would be read as its options.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "µ": r"\textmu{}",
        "±": r"$\pm$",
        "×": r"$\times$",
        "−": "$-$",
        "–": r"\textendash{}",
        "†": r"\dag{}",
        "≥": r"$\geq$",
        "…": r"\ldots{}",
        "“": "``",
        "”": "''",
    }
)
_MOST_LINES_IN_A_FLOAT = 48
_SHADE_GREYS = dict(enumerate((0.92, 0.82, 0.72, 0.62), 1))
_WIDEST_COLUMN = 4.5  # inches. Anything wider spans both columns of a page
_PADDING = 3  # points, on either side of a field
# Widths in points, in Computer Modern at \footnotesize. Times is narrower.
_WIDTHS = dict.fromkeys(" .,:;'!|ijl", 2.6) | dict.fromkeys("()-frt", 3.3)
_WIDTHS |= dict.fromkeys("mw%+−±×=<>", 6.9) | dict.fromkeys("MW", 8.2)


def text(words: str) -> str:
    # Two hyphens would become a dash.
    return re.sub("-(?=-)", "-{}", one_line(words).translate(_LATEX))


def _points(words: str) -> float:
    return sum(_WIDTHS.get(letter, 6.1 if letter.isupper() else 4.3) for letter in words)


class _Column(NamedTuple):
    """Widths in points."""

    least: float  # that of its longest word
    natural: float

    @classmethod
    def of(cls, heading: str, fields: Sequence[str]) -> "_Column":
        words = [word for each in (heading, *fields) for word in each.split()]
        least = max(map(_points, words), default=0)
        return cls(least, max([least, *map(_points, fields)]))


def _shared_out(columns: Sequence[_Column], room: float) -> list[float]:
    """The widest columns give way first, since a short figure reads badly on two lines."""

    def widths(cap: float) -> list[float]:
        return [max(each.least, min(each.natural, cap)) for each in columns]

    caps = range(math.ceil(min(room, max(each.natural for each in columns))), 0, -1)
    return next((widths(cap) for cap in caps if sum(widths(cap)) <= room), widths(0))


class _Layout(NamedTuple):
    kind: str  # table or table*
    columns: list[_Column]
    widths: list[float]
    whole: float

    @classmethod
    def of(cls, shown: TextTable, inches: float) -> "_Layout":
        """In the width asked for, unless it would be cramped there and the page is wider."""
        by_column = zip(shown.columns, *(row.fields for row in shown.rows), strict=False)
        columns = [_Column.of(heading, fields) for heading, *fields in by_column]
        for width in (inches, PAGE if inches < _WIDEST_COLUMN else inches):
            room = 72.27 * width - 2 * _PADDING * (len(columns) - 1)
            widths = _shared_out(columns, room)
            is_cramped = any(
                1.9 * w < each.natural for w, each in zip(widths, columns, strict=True)
            )
            if sum(widths) <= room and not is_cramped:
                break
        return cls("table" + "*" * (width > _WIDEST_COLUMN), columns, widths, 72.27 * width)

    def wraps(self, at: int) -> bool:
        return self.widths[at] < self.columns[at].natural

    def lines(self, row: Row) -> int:
        shares = (
            _points(field) / (w or 1) for field, w in zip(row.fields, self.widths, strict=False)
        )
        return max(math.ceil(1.2 * share) if share > 1 else 1 for share in shares)


def _heading(words: str, points: float, side: str) -> str:
    if _points(words) <= points:
        return text(words)
    letters = max(1, int(len(words) * points / _points(words)))
    lines = textwrap.wrap(words, letters, break_long_words=False, break_on_hyphens=False)
    stacked = r"\\".join(map(text, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"


def _float(
    shown: TextTable, layout: _Layout, caption: str, label: str, rows: Sequence[tuple[str, Row]]
) -> list[str]:
    """Each row comes with its heading."""
    sides = ["l" if at < shown.text_columns else "r" for at in range(len(layout.widths))]

    def line(fields: Iterable[str], shades: Mapping[int, int]) -> str:
        cells = []
        for at, field in enumerate(fields):
            shade = rf"\cellcolor[gray]{{{_SHADE_GREYS[shades[at]]}}}" if at in shades else ""
            ragged = r"\raggedright " if sides[at] == "l" else r"\raggedleft "
            cells.append(shade + ragged * layout.wraps(at) + field)
        return " & ".join(cells) + r" \tabularnewline"

    kinds = [
        f"p{{{width:.0f}pt}}" if layout.wraps(at) else sides[at]
        for at, width in enumerate(layout.widths)
    ]
    lines = [
        rf"\begin{{{layout.kind}}}",
        r"\centering",
        rf"\caption{{{text(caption)}}}",
        rf"\label{{tab:{label}}}",
        rf"\footnotesize\setlength{{\tabcolsep}}{{{_PADDING}pt}}",
        rf"\begin{{tabular}}{{@{{}}{''.join(kinds)}@{{}}}}",
        r"\toprule",
        line(map(_heading, shown.columns, layout.widths, sides), {}),
    ]
    for heading, group in itertools.groupby(rows, key=lambda each: each[0]):
        lines.append(r"\midrule")
        letters = int(layout.whole / 4.6)
        for part in textwrap.wrap(heading, letters, break_on_hyphens=False):
            lines.append(
                rf"\multicolumn{{{len(kinds)}}}{{@{{}}l@{{}}}}{{\emph{{{text(part)}}}}} \\"
            )
        lines += [line(map(text, row.fields), row.shades) for _, row in group]
    return [*lines, r"\bottomrule", r"\end{tabular}", rf"\end{{{layout.kind}}}"]


def table(shown: TextTable, label: str, inches: float) -> str:
    """A long table becomes several floats, because LaTeX drops what runs off a float's page."""
    rows = [(heading, row) for heading, group in shown.groups.items() for row in group]
    layout, is_shaded = _Layout.of(shown, inches), any(row.shades for _, row in rows)
    lines = [rf"% Needs \usepackage{{booktabs{',colortbl' * is_shaded}}}"]
    height = sum(layout.lines(row) for _, row in rows) + 1.5 * len(shown.groups)
    parts = min(len(rows), math.ceil(height / _MOST_LINES_IN_A_FLOAT)) or 1
    length = math.ceil(len(rows) / parts) or 1
    for part, start in enumerate(range(0, len(rows), length)):
        caption = f"{shown.caption}{', continued' * bool(part)}. {shown.note}".strip()
        name = f"{label}-{part + 1}" if part else label
        lines += _float(shown, layout, caption, name, rows[start : start + length])
    return "\n".join([*lines, ""])


def figures(captions: Mapping[str, str], inches: float) -> str:
    """The captions are by the names of their PDF files."""
    kind, lines = "figure" + "*" * (inches > _WIDEST_COLUMN), [r"% Needs \usepackage{graphicx}"]
    for name, caption in captions.items():
        lines += [rf"\begin{{{kind}}}", r"\centering", rf"\includegraphics{{{name}.pdf}}"]
        lines += [rf"\caption{{{text(caption)}}}", rf"\label{{fig:{name}}}", rf"\end{{{kind}}}"]
    return "\n".join([*lines, ""])
