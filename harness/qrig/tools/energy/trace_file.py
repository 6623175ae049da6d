"""A power meter's CSV, read a piece at a time: it can be larger than the memory."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qrig.core.errors import InputError
from qrig.tools.energy.columns import Column, Columns, is_header
from qrig.tools.energy.options import Options
from qrig.tools.importing.numbers import reading
from qrig.tools.importing.sheet import Sheet, find_sheet
from qrig.tools.importing.source import Source, quoted

Floats = NDArray[np.float64]

_HEAD_BYTES = 1 << 18
_HEAD_ROWS = 500
_ROWS_AT_A_TIME = 250_000
# The Power Profiler writes X for a sample in which the input changed, and - for no reading.
_LEVELS = {"true": np.inf, "high": np.inf, "false": -np.inf, "low": -np.inf}
_LEVELS |= dict.fromkeys(("x", "-", ""), np.nan)


def _head(path: Path, options: Options) -> Sheet:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file. Give the meter's CSV file.")
    try:
        with path.open("rb") as file:
            source = Source(path, file.read(_HEAD_BYTES))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if not (sheet := find_sheet(source, lambda keys: is_header(keys, options))):
        raise source.refusal(
            "there is no header that names a time and a current, a power or a marker. Export the "
            "trace as CSV with a header, or name its columns with --time and --current."
        )
    return sheet


class TraceFile:
    def __init__(self, path: Path, options: Options, time_scale: float | None = None) -> None:
        self._sheet = _head(path, options)
        self.path, self.refusal = path, self._sheet.source.refusal
        self.columns = Columns(self._sheet, options)
        self.time = self.columns.time(time_scale)
        self._decimal = self._decimal_mark()

    def _decimal_mark(self) -> str:
        sheet, marked = self._sheet, []
        for line, fields, _ in itertools.islice(sheet.records(), _HEAD_ROWS):
            if "".join(fields[len(sheet.header) :]).strip():
                problem = "the row is wider than the header. Export it with decimal points."
                raise self.refusal(problem, line)
            marked += [(line, text) for text in fields if "." in text or "," in text]
        unsure = None
        for line, text in marked:
            marks = [mark for mark in ".," if reading(text, mark) is not None]
            if len(marks) == 1 and marks[0] in text:
                return marks[0]
            if marks and ("," in text or sheet.delimiter != ","):
                unsure = unsure or (line, text)
        if unsure:
            raise self.refusal(
                f"nothing tells whether {quoted(unsure[1])} has a decimal mark or a thousands "
                "separator. Use the file as the meter's program wrote it.",
                unsure[0],
            )
        return "."

    def _line(self, row: int) -> int:
        return self._sheet.header_line + 1 + row

    def _numbers(self, fields: "pd.Series[Any]", column: Column, *, is_marker: bool) -> Floats:
        """NaN stands for an empty field."""
        if pd.api.types.is_numeric_dtype(fields) and not np.isinf(fields).any():
            return np.array(fields.to_numpy(float) * column.scale)
        codes, distinct = pd.factorize(fields)
        values = np.full(len(distinct) + 1, np.nan)  # an empty field's code is -1
        for code, field in enumerate(distinct):
            text = str(field).strip().lower()
            if column.bit is not None and text:
                text = text.zfill(8)[column.bit]  # a spreadsheet drops the leading zeros
            if not text or (is_marker and text in _LEVELS):
                values[code] = _LEVELS[text]
            elif (number := reading(text, self._decimal)) is not None:
                values[code] = float(number)
            else:
                raise self.refusal(
                    f"{quoted(str(field))} in {quoted(column.name)} is not a number. Use the file "
                    "as the meter's program wrote it, or delete the line.",
                    self._line(fields.index[int(np.argmax(codes == code))]),
                )
        return np.array(values[codes] * column.scale)

    def _frames(self, columns: list[Column]) -> Iterator[pd.DataFrame]:
        sheet = self._sheet
        try:
            with (
                self.path.open(encoding=sheet.encoding, errors="replace") as file,
                pd.read_csv(
                    file,
                    sep=sheet.delimiter,
                    decimal=self._decimal,
                    skiprows=sheet.header_line - 1,
                    header=0,
                    names=range(len(sheet.header)),
                    index_col=False,
                    usecols=sorted({column.index for column in columns}),
                    dtype={each.index: "category" for each in columns if each.bit is not None},
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    low_memory=False,
                    chunksize=_ROWS_AT_A_TIME,
                ) as frames,
            ):
                yield from frames
        except ValueError as error:
            raise self.refusal(f"this is not well-formed CSV: {error}") from None

    def pieces(self, *columns: Column, is_marker: bool = False) -> Iterator[list[Floats]]:
        """The times in seconds, then each column. Every piece has at least one row."""
        latest = -np.inf
        for frame in self._frames([self.time, *columns]):
            times = self._numbers(frame[self.time.index], self.time, is_marker=False)
            values = [self._numbers(frame[c.index], c, is_marker=is_marker) for c in columns]
            # A file that was cut short may end in part of a time.
            before = np.fmax.accumulate(np.r_[latest, times])
            is_early = times < before[:-1]
            if (is_wrong := is_early & ~np.isnan(values[0])).any():
                raise self.refusal(
                    "the time goes backwards. If recordings were joined, give each on its own.",
                    self._line(frame.index[int(np.argmax(is_wrong))]),
                )
            latest, keep = before[-1], ~(np.isnan(times) | is_early)
            if keep.any():
                yield [each[keep] for each in (times, *values)]
