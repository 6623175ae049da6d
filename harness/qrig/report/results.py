"""A run's samples, gathered by cell."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from qrig.core.cell import Cell
from qrig.core.errors import InputError
from qrig.core.schema import Schema
from qrig.core.statuses import ABSENCES, is_wrong_result
from qrig.report import wording
from qrig.stats.errors import Clusters, Labels, Values
from qrig.stats.estimates import Estimate
from qrig.stats.patterns import Drift, Modes, WarmUp, drift, two_modes, warm_up
from qrig.stats.rates import Attempts
from qrig.store.energy import TraceRecord, figures_of, key_of, read_traces, with_energy
from qrig.store.manifest import IMAGE_SIZES, Manifest
from qrig.store.run_folder import RunFolder
from qrig.store.samples import Sample, read_samples

# What tells of the board's state, not of the configuration's cost.
_STATE = frozenset(
    ("heap_after", "system_heap_free", "rssi_dbm", "channel", "power_save", "disturbance")
) | {"temperature_c", "cpu_mhz", "governor", "throttled"}
_STATE_IF_VALID = _STATE | {"arrived_at_us"}
_Key = TypeVar("_Key", bound=Hashable)


@dataclass
class _Column:
    """Packed, because a run can have millions of samples."""

    values: "array[float]" = field(default_factory=lambda: array("d"))
    attempts: "array[int]" = field(default_factory=lambda: array("i"))  # which one gave each


class CellResult:
    """Only valid samples enter `estimates` and `labels`."""

    def __init__(self, cell: Cell, cost_metric: str, schema: Schema) -> None:
        self.cell, self.cost_metric, self._schema = cell, cost_metric, schema
        self.labels: dict[str, set[Any]] = defaultdict(set)
        self.failures: Counter[tuple[str, str]] = Counter()  # by status and error
        self.failed_warmups: Counter[tuple[str, str]] = Counter()
        # The board's state after each sample: by boot and block, then by column.
        self.blocks: dict[tuple[int, int], dict[str, list[Any]]] = defaultdict(
            lambda: defaultdict(list)
        )
        self.skipped = 0  # iterations that were waived, for lack of time or of room
        # If samples name their kind of input: the valid costs by boot and block, then by kind.
        self.by_input: dict[tuple[int, int], dict[str, array[float]]] = defaultdict(
            lambda: defaultdict(lambda: array("d"))
        )
        self.too_short = 0  # valid samples that the power meter was too slow for
        self.metered_us = 0.0  # the time of those that have an energy
        self.keeps_its_place = False  # in the campaign's order, where others go by their cost
        self._attempts = array("q")  # the iteration, boot, block and success of each
        self._columns: dict[str, _Column] = defaultdict(_Column)
        self._iterations: set[int] = set()

    def add(self, sample: Sample) -> None:
        attempt, is_valid = len(self._iterations), sample["status"] == "ok"
        if sample["iteration"] in self._iterations:
            raise ValueError("is there twice")
        self._iterations.add(sample["iteration"])
        self._attempts.extend((sample["iteration"], sample["boot"], sample["block"], is_valid))
        self.skipped += sample.get("skipped", 0)
        block = self.blocks[sample["boot"], sample["block"]]
        for key in (_STATE_IF_VALID if is_valid else _STATE).intersection(sample):
            block[key].append(sample[key])
        if not is_valid:
            self.failures[sample["status"], sample.get("error", "")] += 1
            return
        for key, value in sample.items():
            if key in self._schema.metrics:
                if not 0 <= value < 1e30:
                    raise ValueError(f"has {key} = {value}, which cannot have been measured")
                column = self._columns[key]
                column.values.append(value)
                column.attempts.append(attempt)
            elif key in self._schema.labels:
                self.labels[key].add(value)
        if "energy_uj" in sample:
            self.metered_us += sample.get("time_us", 0)
        if "input" in sample and self.cost_metric in sample:
            costs = self.by_input[sample["boot"], sample["block"]]
            costs[sample["input"]].append(sample[self.cost_metric])

    def fill(self, attempts: Labels, metrics: Mapping[str, Values]) -> None:
        """In place of `add`, and far quicker. A row of `attempts` has an iteration, its boot, its
        block and whether it is valid. A metric that a sample lacks is NaN."""
        self._iterations = set(attempts[:, 0].tolist())
        if len(self._iterations) < len(attempts):
            raise ValueError("has an iteration twice")
        self._attempts = array("q", attempts.astype(np.int64).tobytes())
        for metric, values in metrics.items():
            (places,) = np.nonzero((attempts[:, 3] == 1) & ~np.isnan(values))
            if len(places) and not 0 <= values[places].min() <= values[places].max() < 1e30:
                raise ValueError(f"has a {metric} that cannot have been measured")
            if len(places):
                self._columns[metric] = _Column(
                    array("d", values[places].tobytes()), array("i", places.tolist())
                )

    def series(self, column: str) -> list[list[Any]]:
        """A column of the board's state, for each block that has it."""
        return [block[column] for block in self.blocks.values() if column in block]

    @property
    def taken(self) -> int:
        return len(self._iterations)

    @property
    def absence(self) -> tuple[str, str] | None:
        """The status and the cause, if the board has no room for this cell or lacks it."""
        found = (each for each in self.failures if each[0] in ABSENCES)
        return None if self.valid else next(found, None)

    @property
    def why_blank(self) -> str:
        """What stands in place of a cost that it lacks."""
        if self.absence:
            return self.absence[0].replace("-", " ")
        return "failed" if self.failed else "not run yet"

    @property
    def true_failures(self) -> Counter[tuple[str, str]]:
        """An absence is a finding. But what fits only sometimes has failed the other times."""
        excused = ABSENCES if self.absence else ()
        return Counter({key: n for key, n in self.failures.items() if key[0] not in excused})

    def count_of(self, *statuses: str) -> int:
        return sum(n for (status, _), n in self.failures.items() if status in statuses)

    @property
    def wrong_results(self) -> str:
        """In words, warm-ups included. Empty if there were none."""
        failures = self.failures + self.failed_warmups
        wrong = Counter({key: n for key, n in failures.items() if is_wrong_result(key[0])})
        if not wrong:
            return ""
        (status, error), _ = wrong.most_common(1)[0]
        return f"{wording.counted(wrong.total(), 'wrong result')}: {status}: {error}"

    @property
    def failed(self) -> int:
        return self.failures.total()

    @property
    def valid(self) -> int:
        return self.taken - self.failed

    @cached_property
    def _table(self) -> Labels:
        return np.array(self._attempts).reshape(-1, 4)

    def _in_order(self, attempts: Labels) -> tuple[Labels, Clusters]:
        """By iteration, whatever the order of the file."""
        order = np.argsort(self._table[attempts, 0], kind="stable")
        rows = self._table[attempts[order]]
        return order, Clusters.of(rows[:, 1], rows[:, 2])

    @cached_property
    def attempts(self) -> Attempts | None:
        if not self.taken:
            return None
        order, clusters = self._in_order(np.arange(self.taken))
        return Attempts(self._table[order, 3].astype(float), clusters)

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        found: dict[str, Estimate] = {}
        attempts = None
        for metric in filter(self._columns.__contains__, self._schema.metrics):
            column = self._columns.pop(metric)
            # Most metrics come from the same samples, and can share the work and the memory.
            if column.attempts != attempts:
                attempts = column.attempts
                order, clusters = self._in_order(np.array(attempts))
            found[metric] = Estimate(np.array(column.values)[order], clusters)
        return found

    @property
    def cost(self) -> Estimate | None:
        return self.estimates.get(self.cost_metric)

    @cached_property
    def patterns(self) -> tuple[Drift | None, WarmUp | None, Modes | None]:
        cost = self.cost
        return (drift(cost), warm_up(cost), two_modes(cost)) if cost else (None, None, None)

    def peak(self, metric: str) -> int | None:
        return round(found.maximum) if (found := self.estimates.get(metric)) else None

    @property
    def is_timed(self) -> bool:
        return self.cost_metric.endswith("time_us")

    @property
    def span(self) -> str:
        """What its cost is the cost of."""
        return wording.span(self.cell.trial, self.cost_metric)


def grouped(
    cells: Iterable[CellResult], key: Callable[[Cell], _Key]
) -> dict[_Key, list[CellResult]]:
    groups: dict[_Key, list[CellResult]] = {}
    for result in cells:
        groups.setdefault(key(result.cell), []).append(result)
    return groups


def failures_in(cells: Iterable[CellResult]) -> int:
    return sum(result.true_failures.total() for result in cells)


def readings(cells: Iterable[CellResult], column: str) -> list[Any]:
    """Of a column of the board's state."""
    return [value for result in cells for block in result.series(column) for value in block]


def one_boot_remark(cells: Iterable[CellResult]) -> str:
    """For a table whose intervals combine cells."""
    if any(result.cost and result.cost.boots == 1 for result in cells):
        return "Some cells have one boot, so variation between boots is unmeasured."
    return ""


@dataclass(frozen=True)
class Results:
    manifest: Manifest
    cells: list[CellResult]  # in the campaign's order
    traces: list[TraceRecord] = field(default_factory=list)  # a power meter's

    def of(self, board: str, trial: str | None = None) -> list[CellResult]:
        return [r for r in self.cells if r.cell.board == board and trial in (None, r.cell.trial)]

    def only(self, globs: Sequence[str]) -> "Results":
        """With the cells that match any of the globs, or with all if there is none."""
        for glob in globs:
            if not any(result.cell.matches(glob) for result in self.cells):
                example = self.cells[0].cell.name
                raise InputError(
                    f"--only: {glob!r} matches no cell. Cells have names like {example}"
                )
        if not globs:
            return self
        kept = [result for result in self.cells if any(map(result.cell.matches, globs))]
        return replace(self, manifest=self.manifest.with_only({r.cell for r in kept}), cells=kept)

    def in_campaign_order(self) -> "Results":
        """So that a cell has the same place in each table and figure."""
        for result in self.cells:
            result.keeps_its_place = True
        return self

    def by_board(self, trial: str) -> dict[str, list[CellResult]]:
        """Only the boards that have the trial. Their figures are never pooled."""
        return {board: cells for board in self.manifest.boards if (cells := self.of(board, trial))}

    def origin(self, board: str) -> str:
        return wording.origin(board, self.manifest.boards[board])

    def size_of(self, result: CellResult, figure: str) -> int | None:
        """Of the cell's image, or the highest of its valid samples."""
        if figure in IMAGE_SIZES:
            image = self.manifest.boards[result.cell.board].image_of(result.cell)
            size: int | None = getattr(image, figure, None)
            return size
        return result.peak(figure)

    def unit(self, metric: str, values: Iterable[float]) -> wording.Unit:
        """Also for the metrics of a workload that is not installed."""
        known = self.manifest.schema.metrics.get(metric)
        return wording.Unit.of(known.unit if known else "bytes", values)

    def span(self, trial: str) -> str:
        """What the trial measures. An imported file may have measured something else."""
        return "" if self.manifest.imports else self.manifest.trials[trial].span

    def profiles(self, board: str) -> list[str]:
        return list(dict.fromkeys(result.cell.profile for result in self.of(board)))

    @property
    def trials(self) -> list[str]:
        return list(dict.fromkeys(result.cell.trial for result in self.cells))

    @property
    def taken(self) -> int:
        return sum(result.taken for result in self.cells)

    @property
    def skipped(self) -> int:
        return sum(result.skipped for result in self.cells)


def load_results(run: RunFolder) -> Results:
    boards, schema = run.manifest.boards, run.manifest.schema
    columns = schema.cell_columns
    by_cell = {
        tuple(map(cell.get, columns)): CellResult(cell, boards[cell.board].cost_of(cell), schema)
        for cell in run.manifest.cells
    }
    traces = read_traces(run)
    metered = figures_of(traces)
    for sample in with_energy(read_samples(run.samples), traces):
        try:
            result = by_cell.get(tuple(map(sample.get, columns)))
            if result is None:
                raise ValueError("is not in the manifest's plan")
            result.add(sample)
            if "marked_at_us" in sample and "energy_uj" not in sample:
                result.too_short += key_of(sample) in metered
        except (ValueError, TypeError, OverflowError) as error:
            raise InputError(
                f"{run.samples}: iteration {sample['iteration']} of "
                f"{Cell.of(sample, schema).name}: {error}. "
                "The file has been edited or joined to another."
            ) from None
    for sample in read_samples(run.warmups):
        if sample["status"] != "ok" and (of := by_cell.get(tuple(map(sample.get, columns)))):
            of.failed_warmups[sample["status"], sample.get("error", "")] += 1
    return Results(run.manifest, list(by_cell.values()), traces)
