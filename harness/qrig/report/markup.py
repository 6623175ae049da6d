"""Tables as Markdown and LaTeX. Whatever a user named stays text in both."""

import itertools
import math
import re
from collections.abc import Iterable, Sequence

from qrig.report.table import Row, TextTable

# Entities, because a backslash does not stop GitHub from making a mention or an issue link.
_MARKDOWN = {ord(letter): f"\\{letter}" for letter in "\\`*_[]<>|~&$"} | {
    ord("@"): "@&#8203;",
    ord("#"): "#&#8203;",
}
_LINK_OR_EMOJI = re.compile(r"(?<=\S):(?=\S)|(?<=www)\.|(?<!\S):(?=\w)", re.IGNORECASE)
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
        "…": r"\ldots{}",
        "“": "``",
        "”": "''",
    }
)
_MOST_ROWS_IN_A_FLOAT = 32
_SHADE_BLOCKS = dict(enumerate("░▒▓█", 1))
_SHADE_GREYS = dict(enumerate((0.92, 0.82, 0.72, 0.62), 1))


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def markdown_text(text: str) -> str:
    return _LINK_OR_EMOJI.sub(r"\g<0>&#8203;", _one_line(text).translate(_MARKDOWN))


def latex_text(text: str) -> str:
    # Two hyphens would become a dash.
    return re.sub("-(?=-)", "-{}", _one_line(text).translate(_LATEX))


def _markdown_fields(row: Row) -> list[str]:
    return [
        f"{_SHADE_BLOCKS[row.shades[at]]} **{text}**" if at in row.shades else text
        for at, text in enumerate(map(markdown_text, row.fields))
    ]


def _latex_fields(row: Row) -> list[str]:
    return [
        rf"\cellcolor[gray]{{{_SHADE_GREYS[row.shades[at]]}}}{text}" if at in row.shades else text
        for at, text in enumerate(map(latex_text, row.fields))
    ]


def markdown(table: TextTable) -> str:
    def line(fields: list[str]) -> str:
        return f"| {' | '.join(fields)} |"

    count = len(table.columns)
    lines = [f"**{markdown_text(table.caption)}**", "", line([*map(markdown_text, table.columns)])]
    lines.append(line([":--" if at < table.text_columns else "--:" for at in range(count)]))
    for heading, rows in table.groups.items():
        if heading and rows:
            lines.append(line([f"*{markdown_text(heading)}*", *[""] * (count - 1)]))
        lines += [line(_markdown_fields(row)) for row in rows]
    return "\n".join([*lines, *(["", markdown_text(table.note)] if table.note else [])]) + "\n"


def _latex_line(fields: Iterable[str]) -> str:
    return " & ".join(fields) + r" \\"


def _float(
    table: TextTable, caption: str, label: str, rows: Sequence[tuple[str, Row]]
) -> list[str]:
    """It shrinks to the line's width if it must. Each row comes with its heading."""
    count = len(table.columns)
    alignment = "l" * table.text_columns + "r" * (count - table.text_columns)
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{latex_text(caption)}}}",
        rf"\label{{tab:{label}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _latex_line(map(latex_text, table.columns)),
    ]
    for heading, group in itertools.groupby(rows, key=lambda each: each[0]):
        lines.append(r"\midrule")
        if heading:
            lines.append(rf"\multicolumn{{{count}}}{{l}}{{\emph{{{latex_text(heading)}}}}} \\")
        lines += [_latex_line(_latex_fields(row)) for _, row in group]
    return [*lines, r"\bottomrule", r"\end{tabular}}", r"\end{table}"]


def latex(table: TextTable, label: str) -> str:
    """A long table becomes several floats, because LaTeX drops what runs off a float's page."""
    rows = [(heading, row) for heading, group in table.groups.items() for row in group]
    is_shaded = any(row.shades for _, row in rows)
    lines = [rf"% Needs \usepackage{{booktabs,graphicx{',colortbl' * is_shaded}}}"]
    parts = math.ceil(len(rows) / _MOST_ROWS_IN_A_FLOAT) or 1
    length = math.ceil(len(rows) / parts)
    for part in range(parts):
        caption = f"{table.caption}{', continued' * bool(part)}. {table.note}".strip()
        name = f"{label}-{part + 1}" if part else label
        lines += _float(table, caption, name, rows[part * length : (part + 1) * length])
    return "\n".join([*lines, ""])
