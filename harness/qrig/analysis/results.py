"""A run's samples, gathered by cell."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from qrig.analysis import wording
from qrig.analysis.statistics import Estimate, estimate
from qrig.common.cell import CELL_COLUMNS, Cell
from qrig.common.errors import InputError
from qrig.store.manifest import Manifest
from qrig.store.run_folder import RunFolder
from qrig.store.samples import METRICS, Sample, read_samples

_LABELS = ("cipher", "aes_hardening", "source")
# What tells of the board's state, not of the configuration's cost.
_STATE = ("heap_after", "system_heap_free", "rssi_dbm", "channel", "power_save", "disturbance")
SUMMARY_COLUMNS = (
    *CELL_COLUMNS,
    *("metric", "n", "failed", "mean", "sd", "median", "p95", "ci_low", "ci_high", "boots"),
)


@dataclass
class CellResult:
    """Only valid samples enter `values` and `labels`."""

    cell: Cell
    cost_metric: str
    iterations: set[int] = field(default_factory=set)
    values: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    boots: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    labels: dict[str, set[Any]] = field(default_factory=lambda: defaultdict(set))
    failures: Counter[tuple[str, str]] = field(default_factory=Counter)  # by status and error
    # The board's state after each sample, by boot and block.
    blocks: dict[tuple[int, int], list[Sample]] = field(default_factory=lambda: defaultdict(list))

    def add(self, sample: Sample) -> None:
        if sample["iteration"] in self.iterations:
            raise ValueError("is there twice")
        self.iterations.add(sample["iteration"])
        kept = (*_STATE, "arrived_at_us") if sample["status"] == "ok" else _STATE
        state = {key: sample[key] for key in kept if key in sample}
        self.blocks[sample["boot"], sample["block"]].append(state)
        if sample["status"] != "ok":
            self.failures[sample["status"], sample.get("error", "")] += 1
            return
        for metric in sample.keys() & METRICS:
            self.values[metric].append(float(sample[metric]))
            self.boots[metric].append(int(sample["boot"]))
        for label in sample.keys() & _LABELS:
            self.labels[label].add(sample[label])

    def series(self, column: str) -> list[list[Any]]:
        """A column of the board's state, for each block that has it."""
        found = ([s[column] for s in block if column in s] for block in self.blocks.values())
        return [values for values in found if values]

    @property
    def failed(self) -> int:
        return self.failures.total()

    @property
    def valid(self) -> int:
        return len(self.iterations) - self.failed

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        return {
            metric: estimate(np.array(self.values[metric]), np.array(self.boots[metric]))
            for metric in METRICS
            if self.values.get(metric)
        }

    @property
    def cost(self) -> Estimate | None:
        return self.estimates.get(self.cost_metric)


@dataclass(frozen=True)
class Results:
    manifest: Manifest
    cells: list[CellResult]  # in the campaign's order
    failed_warmups: Counter[str]  # by status

    def of(self, board: str, trial: str | None = None) -> list[CellResult]:
        return [r for r in self.cells if r.cell.board == board and trial in (None, r.cell.trial)]

    def origin(self, board: str) -> str:
        return wording.origin(board, self.manifest.boards[board])

    @property
    def trials(self) -> list[str]:
        return list(dict.fromkeys(result.cell.trial for result in self.cells))

    @property
    def taken(self) -> int:
        return sum(len(result.iterations) for result in self.cells)

    @property
    def failed(self) -> int:
        return sum(result.failed for result in self.cells)

    def summary_rows(self) -> Iterator[dict[str, Any]]:
        for result in self.cells:
            start = {**result.cell.columns(), "failed": result.failed}
            if result.cost is None:
                yield {**start, "metric": result.cost_metric, "n": 0}
            for metric, found in result.estimates.items():
                low, high = found.interval or (None, None)
                interval = {"ci_low": low, "ci_high": high, "boots": found.boots}
                yield {**start, "metric": metric, **vars(found), **interval}


def load_results(run: RunFolder) -> Results:
    boards = run.manifest.boards
    by_cell = {cell: CellResult(cell, boards[cell.board].cost) for cell in run.manifest.cells}
    for sample in read_samples(run.samples):
        cell = Cell.of(sample)
        try:
            if cell not in by_cell:
                raise ValueError("is not in the manifest's plan")
            by_cell[cell].add(sample)
        except (ValueError, TypeError) as error:
            raise InputError(
                f"{run.samples}: iteration {sample['iteration']} of {cell.name}: {error}. "
                "The file has been edited or joined to another."
            ) from None
    warmups = Counter(sample["status"] for sample in read_samples(run.warmups))
    del warmups["ok"]
    return Results(run.manifest, list(by_cell.values()), warmups)
