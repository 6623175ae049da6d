"""The columns of a run's samples: the kernel's own, and those that trials declare."""

import functools
from collections.abc import Iterable
from pathlib import Path

from qrig.core.trial import METERED, Column, Dimension, Metric, Trial, ValueType
from qrig.core.workload import trials

# Every cell has these.
IDENTITY = ("board", "target", "trial", "profile", "base_profile")
# Programs may count on the places that columns had in a release. Newer ones come after those.
_RELEASED = Path(__file__).with_name("released_columns.txt").read_text().split()
_METRICS = (
    *METERED,
    Metric("cpu_wait_us", "Waiting for a processor", "µs", is_cost=False),
    Metric("energy_uj", "Energy", "µJ"),
)
_COLUMNS = (
    *(Column(name, "whole") for name in ("boot", "block", "iteration", "skipped")),
    *map(Column, ("status", "error", "timestamp", "image", "imported_from")),
    *map(Column, ("disturbance", "block_disturbance", "governor")),
    *(Column(name, "number") for name in ("failed_after_us", "marked_at_us", "arrived_at_us")),
    *(Column("temperature_c", "number", is_signed=True), Column("cpu_mhz", "number")),
    *(Column(name, "whole") for name in ("heap_after", "system_heap_free", "channel")),
    Column("rssi_dbm", "whole", is_signed=True),
    *(Column(name, "truth") for name in ("power_save", "throttled")),
)


def _in_order(names: Iterable[str]) -> tuple[str, ...]:
    unique = dict.fromkeys(names)
    return tuple(dict.fromkeys([*filter(unique.__contains__, _RELEASED), *unique]))


class Schema:
    """Where two trials declare one name, the first counts."""

    def __init__(self, described: Iterable[Trial]) -> None:
        backwards = list(described)[::-1]
        dimensions = {each.name: each for trial in backwards for each in trial.dimensions}
        metrics = {each.name: each for trial in backwards for each in trial.metrics}
        metrics |= {each.name: each for each in _METRICS}
        others = {each.name: each for trial in backwards for each in trial.columns}
        others |= {each.name: each for each in _COLUMNS}

        self.dimensions: dict[str, Dimension] = dimensions
        self.cell_columns = _in_order([*IDENTITY, *dimensions])
        self.metrics = {name: metrics[name] for name in _in_order(metrics)}
        self.labels = frozenset(name for name, each in others.items() if each.is_label)
        self.columns = _in_order([*self.cell_columns, *metrics, *others])
        self.declared: dict[str, Column | Metric | Dimension] = {
            name: Column(name) for name in IDENTITY
        }
        self.declared |= {**others, **metrics, **dimensions}
        self.types: dict[str, ValueType] = {name: each.type for name, each in self.declared.items()}

    def table_columns(self, own: Iterable[str]) -> list[str]:
        """Of a table about cells. Dimensions that no release had come last, so that none moves."""
        released = filter(_RELEASED.__contains__, self.cell_columns)
        return list(dict.fromkeys([*released, *own, *self.cell_columns]))


@functools.cache
def installed_schema() -> Schema:
    return Schema(trials().values())
