"""Tables as Markdown and LaTeX. Whatever a user named stays text in both."""

import re

from qrig.analysis.table import Table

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
        "−": "$-$",
        "–": r"\textendash{}",
        "†": r"\dag{}",
        "…": r"\ldots{}",
    }
)


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def markdown_text(text: str) -> str:
    return _LINK_OR_EMOJI.sub(r"\g<0>&#8203;", _one_line(text).translate(_MARKDOWN))


def latex_text(text: str) -> str:
    # Two hyphens would become a dash.
    return re.sub("-(?=-)", "-{}", _one_line(text).translate(_LATEX))


def markdown(table: Table) -> str:
    def line(fields: list[str]) -> str:
        return f"| {' | '.join(fields)} |"

    count = len(table.columns)
    lines = [f"**{markdown_text(table.caption)}**", "", line([*map(markdown_text, table.columns)])]
    lines.append(line([":--" if at < table.text_columns else "--:" for at in range(count)]))
    for heading, rows in table.groups.items():
        if heading and rows:
            lines.append(line([f"*{markdown_text(heading)}*", *[""] * (count - 1)]))
        lines += [line([*map(markdown_text, row.fields)]) for row in rows]
    return "\n".join([*lines, *(["", markdown_text(table.note)] if table.note else [])]) + "\n"


def latex(table: Table, label: str) -> str:
    """A float that shrinks to the line's width if it must."""

    def line(fields: list[str]) -> str:
        return " & ".join(map(latex_text, fields)) + r" \\"

    count = len(table.columns)
    alignment = "l" * table.text_columns + "r" * (count - table.text_columns)
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{latex_text(f'{table.caption}. {table.note}'.strip())}}}",
        rf"\label{{tab:{label}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        line(table.columns),
    ]
    for heading, rows in table.groups.items():
        if rows:
            lines.append(r"\midrule")
        if heading and rows:
            lines.append(rf"\multicolumn{{{count}}}{{l}}{{\emph{{{latex_text(heading)}}}}} \\")
        lines += [line(row.fields) for row in rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}", r"\end{table}", ""])
