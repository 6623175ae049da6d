"""Samples and statistics as pandas DataFrames."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from qrig.core.cell import Cell
from qrig.core.schema import Schema
from qrig.report.description import origin
from qrig.report.results import CellResult, Results
from qrig.store.energy import read_traces, with_energy
from qrig.store.run_folder import RunFolder
from qrig.store.samples import Sample, Snapshot

NAMES = ("run", "cell", "origin")  # come after the export's columns
_ROWS_AT_A_TIME = 2_000
_TIMESTAMP = "datetime64[us, UTC]"
_DTYPES = {"text": "string", "whole": "Int64", "number": "float64", "truth": "boolean"}


def _dtypes(schema: Schema) -> dict[str, Any]:
    """Fixed, so that a column's type does not depend on which cells a run happens to have."""
    dtypes = {name: _DTYPES[kind] for name, kind in schema.types.items()}
    dtypes |= dict.fromkeys([*schema.metrics, "heap_after", "system_heap_free"], "float64")
    dtypes |= dict.fromkeys(NAMES, "string")
    return dtypes | {"rssi_dbm": "float64", "more_samples": "Int64", "timestamp": _TIMESTAMP}


def frame(schema: Schema, own: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """The columns that tell cells apart, and then a table's own."""
    table, columns, dtypes = pd.DataFrame(list(rows)), schema.table_columns(own), _dtypes(schema)
    table = table.reindex(columns=list(dict.fromkeys([*columns, *table.columns])))
    return table.astype(
        {
            column: dtypes[column]
            for column in [*columns, *NAMES]
            if column in dtypes and column in table
        }
    )


def _empty(dtype: Any, count: int) -> "pd.Series[Any]":
    return pd.Series(index=pd.RangeIndex(count), dtype=dtype)


def _values(column: str, dtype: Any, batch: Sequence[Sample], texts: dict[str, str]) -> Any:
    values = [sample.get(column) for sample in batch]
    if column == "timestamp":
        times = pd.to_datetime(pd.Series(values), utc=True, format="ISO8601", errors="coerce")
        return times.dt.as_unit("us").array
    # Equal texts become one object, as most of a column's are.
    shared = [texts.setdefault(v, v) if isinstance(v, str) else v for v in values]
    return pd.Series(shared, dtype=dtype).array


def _named(run: RunFolder, name: str, samples: Iterable[Sample]) -> Iterator[Sample]:
    schema, names = run.manifest.schema, dict[tuple[object, ...], dict[str, str]]()
    results = Results(run.manifest, [])
    for sample in samples:
        key = tuple(map(sample.get, (*schema.cell_columns, *schema.labels)))
        if key not in names:
            # What qualifies an origin, such as a simulated key manager, is in the labels.
            result = CellResult(cell := Cell.of(sample, schema), "", schema)
            result.labels |= {each: {sample[each]} for each in schema.labels & sample.keys()}
            names[key] = {"cell": cell.name, "origin": origin(results, [result])}
        sample.setdefault("run", name)
        sample.update(names[key])
        yield sample


def sample_frame(run: RunFolder, name: str) -> pd.DataFrame:
    """The export's columns. They are filled in place, since rows or a copy would take far more
    memory than the frame does."""
    samples, traces = Snapshot(run.samples, run.manifest.schema), read_traces(run)
    dtypes = _dtypes(run.manifest.schema)
    added = {"block_disturbance": "disturbance" in samples.keys, "energy_uj": bool(traces)}
    added |= dict.fromkeys(NAMES, True)
    columns = [*(column for column in samples.columns if column not in NAMES), *NAMES]
    filled = {
        column: _empty(dtypes.get(column, "object"), samples.count)
        for column in columns
        if column in samples.keys or added.get(column)
    }
    remaining = _named(run, name, with_energy(samples, traces))
    texts: dict[str, str] = {}
    for start in range(0, samples.count, _ROWS_AT_A_TIME):
        batch = list(itertools.islice(remaining, _ROWS_AT_A_TIME))
        for column, series in filled.items():
            series.iloc[start : start + len(batch)] = _values(column, series.dtype, batch, texts)
    for column in filled.keys() - dtypes.keys():
        filled[column] = filled[column].infer_objects()
    # Most columns are other trials'. pandas copies one that is shared when it is written to.
    blanks = {dtype: _empty(dtype, samples.count) for dtype in set(dtypes.values())}
    return pd.DataFrame(
        {c: filled[c] if c in filled else blanks[dtypes[c]] for c in columns}, copy=False
    )
