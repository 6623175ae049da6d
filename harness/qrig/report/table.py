"""A table of text, for a page, a terminal or a paper to draw."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Row:
    fields: list[str]
    flagged: bool = False
    # By column, from 1 to 4, the deepest. The field's text must say the same without the shade.
    shades: Mapping[int, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    caption: str
    columns: list[str]
    groups: dict[str, list[Row]] = field(default_factory=dict)  # rows under a heading
    text_columns: int = 1  # the rest are numbers
    note: str = ""  # goes wherever the table goes
