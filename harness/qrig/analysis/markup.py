"""Tables as Markdown and LaTeX. Whatever a user named stays text in both."""

import re

from qrig.analysis.table import Row, Table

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
    }
)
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


def markdown(table: Table) -> str:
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


def latex(table: Table, label: str) -> str:
    """A float that shrinks to the line's width if it must."""

    def line(fields: list[str]) -> str:
        return " & ".join(fields) + r" \\"

    count = len(table.columns)
    alignment = "l" * table.text_columns + "r" * (count - table.text_columns)
    is_shaded = any(row.shades for rows in table.groups.values() for row in rows)
    lines = [
        rf"% Needs \usepackage{{booktabs,graphicx{',colortbl' * is_shaded}}}",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{latex_text(f'{table.caption}. {table.note}'.strip())}}}",
        rf"\label{{tab:{label}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        line([*map(latex_text, table.columns)]),
    ]
    for heading, rows in table.groups.items():
        if rows:
            lines.append(r"\midrule")
        if heading and rows:
            lines.append(rf"\multicolumn{{{count}}}{{l}}{{\emph{{{latex_text(heading)}}}}} \\")
        lines += [line(_latex_fields(row)) for row in rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}", r"\end{table}", ""])
