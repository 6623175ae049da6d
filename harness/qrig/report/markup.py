"""Tables as Markdown. Whatever a user named stays text."""

import re

from qrig.report.table import Row, TextTable

# Entities, because a backslash does not stop GitHub from making a mention or an issue link.
_MARKDOWN = {ord(letter): f"\\{letter}" for letter in "\\`*_[]<>|~&$"} | {
    ord("@"): "@&#8203;",
    ord("#"): "#&#8203;",
}
_LINK_OR_EMOJI = re.compile(r"(?<=\S):(?=\S)|(?<=www)\.|(?<!\S):(?=\w)", re.IGNORECASE)
_SHADE_BLOCKS = dict(enumerate("░▒▓█", 1))


def one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def markdown_text(text: str) -> str:
    return _LINK_OR_EMOJI.sub(r"\g<0>&#8203;", one_line(text).translate(_MARKDOWN))


def _markdown_fields(row: Row) -> list[str]:
    return [
        f"{_SHADE_BLOCKS[row.shades[at]]} **{text}**" if at in row.shades else text
        for at, text in enumerate(map(markdown_text, row.fields))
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
