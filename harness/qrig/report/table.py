"""A table of text, for a page, a terminal or a paper to draw."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from qrig.report.wording import ONE_BOOT, joined

_ONE_BOOT_NOTE = f"{ONE_BOOT} From one boot: variation between boots is unmeasured."


def one_boot_note(*texts: str) -> str:
    """Explains the mark, if any of the texts has it."""
    return _ONE_BOOT_NOTE if any(ONE_BOOT in text for text in texts) else ""


@dataclass(frozen=True)
class Row:
    fields: list[str]
    flagged: bool = False
    # By column, from 1 to 4, the deepest. The field's text must say the same without the shade.
    shades: Mapping[int, int] = field(default_factory=dict)


@dataclass
class TextTable:
    """One with no rows is false, and is not shown."""

    caption: str
    columns: list[str]
    groups: dict[str, list[Row]] = field(default_factory=dict)  # rows under a heading
    text_columns: int = 1  # the rest are numbers
    notes: list[str] = field(default_factory=list)  # they go wherever the table goes

    def add(self, heading: str, *fields: str, flagged: bool = False) -> None:
        self.groups.setdefault(heading, []).append(Row(list(fields), flagged))

    @property
    def rows(self) -> list[Row]:
        return [row for rows in self.groups.values() for row in rows]

    @property
    def note(self) -> str:
        return joined(*self.notes, one_boot_note(*(f for row in self.rows for f in row.fields)))

    def __bool__(self) -> bool:
        return any(self.groups.values())
