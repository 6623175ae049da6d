"""CSV as spreadsheets save it."""

import csv
import io
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TextIO

from qrig.core.names import normalize
from qrig.core.saved_text import UNICODE, encoding_of
from qrig.tools.importing.source import Source, quoted

_DELIMITERS = ",;\t|"
_MOST_LINES_ABOVE = 50
_LONGEST_HEADER = 1 << 16
_LEGACY = "cp1252"  # what Excel calls plain CSV

# A row's first line in the file, and its fields.
Row = tuple[int, list[str]]


def _text(data: bytes, encoding: str) -> TextIO:
    return io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace", newline="")


@dataclass
class Sheet:
    source: Source
    encoding: str
    delimiter: str
    header_line: int
    header: list[str]
    # The row that may have lost the end of its last field, set before it is yielded.
    open_line: int | None = None

    @property
    def keys(self) -> list[str]:
        return [normalize(name) for name in self.header]

    def records(self) -> Iterator[tuple[int, list[str], bool]]:
        """Each row that is not blank, unchecked, and whether a line end closed it."""
        last = ""  # the line read last, and empty once there are no more

        def lines() -> Iterator[str]:
            nonlocal last
            text = _text(self.source.data, self.encoding)
            for each in itertools.islice(text, self.header_line, None):
                last = each
                yield each
            last = ""

        is_spaced = all(name.startswith(" ") for name in self.header[1:] if name)
        reader = csv.reader(lines(), delimiter=self.delimiter, skipinitialspace=is_spaced)
        line = self.header_line + 1
        try:
            for fields in reader:
                following = self.header_line + reader.line_num + 1
                if not last and following > line + 1:
                    raise csv.Error("a quotation mark is never closed")
                if any(map(str.strip, fields)):
                    yield line, fields, last.endswith(("\n", "\r"))
                line = following
        except csv.Error as error:
            raise self.source.refusal(f"{error}. Check the row's quotation marks.", line) from None

    def rows(self) -> Iterator[Row]:
        """Each row, as wide as the header. A cut last row becomes a note."""
        if self.encoding == _LEGACY:
            self.source.notes.append("The file is not UTF-8, and was read as Windows-1252.")
        width = len(self.header)
        named = max(index for index, name in enumerate(self.header, 1) if name.strip())
        # Some spreadsheets leave out empty fields at the end, but then of many rows alike.
        short: dict[int, list[int]] = defaultdict(list)
        for record, following in itertools.pairwise(itertools.chain(self.records(), [None])):
            assert record
            line, fields, is_closed = record
            if len(fields) < named:
                if following is None and not (is_closed and len(fields) in short):
                    text = quoted(self.delimiter.join(fields))
                    self.source.notes.append(f"Line {line} is cut short, and is left out: {text}.")
                    break
                short[len(fields)].append(line)
            elif surplus := "".join(fields[named:]).strip():
                raise self.source.refusal(
                    f"{quoted(surplus)} is beyond the last column. Put quotation marks around "
                    f"any value that holds {self.delimiter!r}.",
                    line,
                )
            if not is_closed and len(fields) == named:
                self.open_line = line
            yield line, fields if len(fields) == width else (fields + [""] * width)[:width]
        for count, lines in short.items():
            if len(lines) == 1:
                problem = f"the row has {count} of {named} fields. Complete it or delete it."
                raise self.source.refusal(problem, lines[0])

    def check_last_number(self, line: int, text: str) -> None:
        """Takes the last column's value, where that column holds numbers."""
        if line == self.open_line and text.strip():
            raise self.source.refusal(
                f"the file ends in {quoted(text)} with no line end, so the number may be cut "
                "short. If it is whole, add a line end. If not, delete the line.",
                line,
            )


def find_sheet(source: Source, is_header: Callable[[set[str]], bool]) -> Sheet | None:
    """Passes over titles and a `sep=` line. `is_header` takes a line's normalized fields."""
    encoding = encoding_of(source.data, (*UNICODE, _LEGACY))
    text = _text(source.data, encoding)
    for number in range(1, _MOST_LINES_ABOVE + 2):
        line = text.readline(_LONGEST_HEADER)
        for delimiter in _DELIMITERS:
            fields = next(csv.reader([line], delimiter=delimiter), [])
            if is_header({normalize(field) for field in fields}):
                return Sheet(source, encoding, delimiter, number, fields)
    return None
