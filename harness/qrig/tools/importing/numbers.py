"""Numbers as spreadsheets write them, in either convention for the decimal mark."""

import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from functools import cached_property

from qrig.tools.importing.sheet import Sheet

_MOST_DIGITS = 15  # all that a spreadsheet or an export keeps
_GRAMMARS = {
    mark: re.compile(
        rf"[+-]?(?:\d+|[1-9]\d{{0,2}}(?P<group>[{other} '\u2019])\d{{3}}(?:(?P=group)\d{{3}})*)"
        rf"(?:[{mark}]\d+)?(?:[eE][+-]?\d{{1,3}})?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_PLAIN_FRACTION = re.compile(r"\d{1,15}\.\d+", re.ASCII)
# What a spreadsheet's scientific format leaves of any number.
_THREE_DIGITS = re.compile(r"[1-9][.,]\d\dE[+-]\d\d")


def reading(text: str, mark: str) -> Decimal | None:
    """The number, if the text is one with this decimal mark."""
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    if not (found := _GRAMMARS[mark].fullmatch(text)):
        return None
    if found["group"]:
        text = text.replace(found["group"], "")
    return Decimal(text.replace(mark, "."))


def check_amount(text: str, number: Decimal, *, signed: bool = False) -> None:
    """Raises ValueError, with the end of a sentence that starts with the value."""
    if number < 0 and not signed:
        raise ValueError("is negative. Correct it, or delete the row.")
    if number.adjusted() >= _MOST_DIGITS:
        raise ValueError("is too large to be a measurement. Correct it, or delete the row.")
    if number and (int(number.as_tuple().exponent) > 0 or _THREE_DIGITS.search(text)):
        raise ValueError(
            "has lost digits to scientific notation. Import the file as it was before a "
            "spreadsheet saved it, or format the column as plain numbers and save it again."
        )


class Numbers:
    """Reads a table's numbers with one decimal mark: that of the first value to show it."""

    def __init__(self, sheet: Sheet, is_whole: Mapping[int, bool]) -> None:
        self._sheet = sheet
        self._is_whole = is_whole  # by the index of each column of numbers

    def _mark_shown(self, text: str, whole: bool) -> str | None:
        marks = [
            mark
            for mark in _GRAMMARS
            if (number := reading(text, mark)) is not None and not (whole and number != int(number))
        ]
        if marks == [","] and "," not in text and (not whole or self._sheet.delimiter == ","):
            # Where points group thousands, a spreadsheet turns 2658.225 into 2.658.225.
            return None
        return marks[0] if len(marks) == 1 else None

    @cached_property
    def _mark(self) -> tuple[str | None, int | None]:
        """The decimal mark, and the line that shows it."""
        for line, fields, _ in self._sheet.records():
            for index, whole in self._is_whole.items():
                text = fields[index] if index < len(fields) else ""
                is_marked = "." in text or "," in text
                if is_marked and (mark := self._mark_shown(text, whole)):
                    return mark, line
        return None, None

    def _decimal(self, text: str) -> Decimal:
        readings = {mark: reading(text, mark) for mark in _GRAMMARS}
        if readings["."] is None and readings[","] is None:
            raise ValueError("is not a finite number. Correct it, or leave the field empty.")
        mark, line = (".", None) if readings["."] == readings[","] else self._mark
        if mark is None and self._sheet.delimiter == "," and "," not in text:
            mark = "."
        if mark and (number := readings[mark]) is not None:
            return number
        problem = (
            f"does not go with the decimal mark {mark!r} of line {line}"
            if line
            else "is ambiguous: nothing in the file tells decimal marks from thousands separators"
        )
        raise ValueError(
            f"{problem}. Import the file as it was before a spreadsheet saved it, or save it "
            "with commas between fields, decimal points and no thousands separators."
        )

    def read(self, text: str, *, whole: bool, signed: bool = False) -> float:
        """Raises ValueError, with the end of a sentence that starts with the value."""
        if text.isdecimal() and len(text) <= _MOST_DIGITS:
            return int(text)
        if not whole and _PLAIN_FRACTION.fullmatch(text) and self._mark[0] == ".":
            return float(text)
        number = self._decimal(text)
        check_amount(text, number, signed=signed)
        if number == int(number):
            return int(number)
        if whole:
            raise ValueError("is not a whole number. Correct it, or leave the field empty.")
        return float(number)
