"""CSV that scripts and spreadsheets both read safely."""

import csv
import math
from collections.abc import Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, TextIO

from qrig.store.energy import read_traces, with_energy
from qrig.store.run_folder import RunFolder
from qrig.store.samples import Snapshot


def _is_formula(text: str) -> bool:
    return text.lstrip().startswith(("=", "+", "-", "@"))


def unguarded(field: str) -> str:
    """The text that `as_field` was given."""
    return field[1:] if field.startswith("'") and _is_formula(field[1:]) else field


def as_field(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.15g}"
    # A spreadsheet would run this as a formula.
    if isinstance(value, str) and _is_formula(value):
        return f"'{value}"
    return value


def write_csv(out: TextIO, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    # Python 3.11 quotes a carriage return only if the line end holds one.
    unix_lines = SimpleNamespace(write=lambda row: out.write(row.removesuffix("\r\n") + "\n"))
    writer = csv.writer(unix_lines, lineterminator="\r\n")
    writer.writerow(map(as_field, columns))
    writer.writerows([as_field(row.get(column)) for column in columns] for row in rows)


def export(run: RunFolder, out: TextIO) -> None:
    # Both are read through first, so that a damaged file gives an error and not half a table.
    samples, traces = Snapshot(run.samples, run.manifest.schema), read_traces(run)
    write_csv(out, samples.columns, with_energy(samples, traces))
