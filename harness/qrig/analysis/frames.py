"""Samples and statistics as pandas DataFrames."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from qrig.common.cell import CELL_COLUMNS
from qrig.store.run_folder import RunFolder
from qrig.store.samples import COLUMNS, METRICS, disturbances, read_samples

_ROWS_AT_A_TIME = 50_000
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


def _typed(columns: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(list(rows))
    table = table.reindex(columns=list(dict.fromkeys([*columns, *table.columns])))
    return table.astype({column: _TYPES[column] for column in columns if column in _TYPES})


def frame(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """In batches, because rows take far more memory than the frame does."""
    remaining = iter(rows)
    batches = iter(lambda: list(itertools.islice(remaining, _ROWS_AT_A_TIME)), [])
    parts = [_typed(columns, batch) for batch in batches] or [_typed(columns, [])]
    return pd.concat(parts, ignore_index=True)


def sample_frame(run: RunFolder) -> pd.DataFrame:
    """The export's columns."""
    samples = frame(COLUMNS, read_samples(run.samples))
    samples["timestamp"] = pd.to_datetime(
        samples["timestamp"], utc=True, format="ISO8601", errors="coerce"
    )
    if samples["disturbance"].notna().any():
        blocks = samples.groupby([*CELL_COLUMNS, "boot", "block"], dropna=False)["disturbance"]
        seen = blocks.transform(lambda marks: disturbances(marks.dropna()) or None)
        samples["block_disturbance"] = seen.astype("string")
    return samples
