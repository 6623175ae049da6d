"""Samples and statistics as pandas DataFrames."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from qrig.store.energy import read_traces, with_energy
from qrig.store.run_folder import RunFolder
from qrig.store.samples import COLUMNS, METRICS, Sample, Snapshot

_ROWS_AT_A_TIME = 2_000
_TIMESTAMP = "datetime64[us, UTC]"
# Fixed, so that a column's type does not depend on which cells a run happens to have.
_TYPES = {
    **dict.fromkeys(COLUMNS, "string"),
    **dict.fromkeys([*METRICS, "failed_after_us", "arrived_at_us"], "float64"),
    **dict.fromkeys(["heap_after", "system_heap_free", "rssi_dbm"], "float64"),
    **dict.fromkeys(["size", "boot", "block", "iteration", "channel", "more_samples"], "Int64"),
    **dict.fromkeys(["marked_at_us", "temperature_c", "cpu_mhz"], "float64"),
    "skipped": "Int64",
    **dict.fromkeys(["verify", "nodelay", "aes_hardening", "power_save", "throttled"], "boolean"),
}


def frame(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(list(rows))
    table = table.reindex(columns=list(dict.fromkeys([*columns, *table.columns])))
    return table.astype({column: _TYPES[column] for column in columns if column in _TYPES})


def _type_of(column: str) -> Any:
    return _TIMESTAMP if column == "timestamp" else _TYPES.get(column, "object")


def _empty(dtype: Any, count: int) -> "pd.Series[Any]":
    return pd.Series(index=pd.RangeIndex(count), dtype=dtype)


def _values(column: str, batch: Sequence[Sample], texts: dict[str, str]) -> Any:
    values = [sample.get(column) for sample in batch]
    if column == "timestamp":
        times = pd.to_datetime(pd.Series(values), utc=True, format="ISO8601", errors="coerce")
        return times.dt.as_unit("us").array
    # Equal texts become one object, as most of a column's are.
    shared = [texts.setdefault(v, v) if isinstance(v, str) else v for v in values]
    return pd.Series(shared, dtype=_type_of(column)).array


def sample_frame(run: RunFolder) -> pd.DataFrame:
    """The export's columns. They are filled in place, since rows or a copy would take far more
    memory than the frame does."""
    samples, traces = Snapshot(run.samples), read_traces(run)
    added = {"block_disturbance": "disturbance" in samples.keys, "energy_uj": bool(traces)}
    filled = {
        column: _empty(_type_of(column), samples.count)
        for column in samples.columns
        if column in samples.keys or added.get(column)
    }
    remaining = with_energy(samples, traces)
    texts: dict[str, str] = {}
    for start in range(0, samples.count, _ROWS_AT_A_TIME):
        batch = list(itertools.islice(remaining, _ROWS_AT_A_TIME))
        for column, series in filled.items():
            series.iloc[start : start + len(batch)] = _values(column, batch, texts)
    for column in filled.keys() - _TYPES.keys():
        filled[column] = filled[column].infer_objects()
    # Most columns are other trials'. pandas copies one that is shared when it is written to.
    blanks = {dtype: _empty(dtype, samples.count) for dtype in set(map(_type_of, COLUMNS))}
    return pd.DataFrame(
        {c: filled[c] if c in filled else blanks[_type_of(c)] for c in samples.columns}, copy=False
    )
