"""What a history keeps of one run."""

from datetime import datetime
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct

from qrig.core.errors import InputError
from qrig.report import contention, facts
from qrig.report.description import describe, origin
from qrig.report.history.reading import costs_and_heaps
from qrig.report.profiles.notes import arithmetic_note
from qrig.report.results import CellResult, Results
from qrig.stats.errors import Clusters
from qrig.stats.estimates import Estimate
from qrig.stats.rates import Attempts
from qrig.store.collection import identities
from qrig.store.run_folder import RunFolder

COST, HEAP, FLASH = FIGURES = ("cost", "heap", "flash")


class Level(Struct, frozen=True, gc=False):
    """A mean. Without enough samples it has no error and no interval."""

    mean: float
    error: float | None
    degrees: float
    low: float | None
    high: float | None

    @classmethod
    def of(cls, found: Estimate) -> Self:
        if found.n > 1 and found.all_equal:
            return cls.exact(found.mean)
        if found.interval is None:
            return cls(found.mean, None, 0, None, None)
        low, high = found.interval
        return cls(
            found.mean, found.quantity.standard_error, float(found.quantity.degrees), low, high
        )

    @classmethod
    def exact(cls, value: float) -> Self:
        return cls(value, 0, 1, value, value)


class LineKey(NamedTuple):
    """Points that differ in any of these are never compared."""

    origin: str
    machine: str  # with the chip's address, where there is one
    cell: str
    cost_metric: str


class Point(Struct, frozen=True):
    """One cell in one run."""

    line: LineKey
    levels: dict[str, Level]  # by figure
    calm_cost: Level | None  # without the waits for a processor, if there were any
    is_disturbed: bool
    attempts: list[tuple[int, int]]  # the valid and the failed ones of each boot
    absence: str  # why the board has no figure, if that is no failure
    wrong_results: str
    arithmetic: str
    facts: int  # its board's and its image's, as a place in the digest's

    @property
    def valid(self) -> int:
        return sum(valid for valid, _ in self.attempts)

    @property
    def failed(self) -> int:
        return sum(failed for _, failed in self.attempts)

    def judged(self, figure: str) -> Level | None:
        return (figure == COST and self.calm_cost) or self.levels.get(figure)

    def metric(self, figure: str) -> str:
        return {COST: self.line.cost_metric, HEAP: "heap_peak", FLASH: "flash_bytes"}[figure]

    def as_attempts(self) -> Attempts:
        counts = np.ravel(self.attempts)
        places = np.repeat(np.arange(len(counts)), counts)
        return Attempts((1 - places % 2).astype(np.float64), Clusters.of(places // 2))


class Digest(Struct):
    started: datetime
    identities: list[str]
    is_merged: bool
    plan: str  # runs with the same one should have the same cells
    qrig_commit: str
    commit: str
    run_facts: dict[str, str]
    board_facts: list[dict[str, str]]
    points: list[Point]


class _Digesting:
    def __init__(self, results: Results) -> None:
        self._results = results
        self._busy = {b for b in results.manifest.boards if contention.was_busy(results.of(b))}
        self._places: dict[tuple[object, ...], int] = {}
        self.facts: list[dict[str, str]] = []

    def _facts(self, result: CellResult, build_id: str | None) -> int:
        labels = frozenset(
            (key, *sorted(map(str, seen))) for key, seen in result.labels.items() if seen
        )
        if (key := (result.cell.board, build_id, labels)) not in self._places:
            self._places[key] = len(self.facts)
            found = facts.board_facts(self._results, [result])
            # The cell's own name says these.
            named = self._results.manifest.schema.cell_columns
            self.facts.append({key: value for key, value in found.items() if key not in named})
        return self._places[key]

    def point(self, result: CellResult) -> Point:
        results, cell, attempts = self._results, result.cell, result.attempts
        assert attempts is not None
        board = results.manifest.boards[cell.board]
        image = board.image_of(cell)
        found = {
            COST: describe(cell).has_one_cost and result.cost,
            HEAP: result.estimates.get("heap_peak"),
        }
        levels = {figure: Level.of(each) for figure, each in found.items() if each}
        if image and image.flash_bytes and (board.is_per_config or not board.runs_linux):
            levels[FLASH] = Level.exact(image.flash_bytes)
        calm = contention.without_waits(result, result.cost_metric) if COST in levels else None
        has_waited = calm is not None and calm.mean < levels[COST].mean
        is_inflated = has_waited and contention.is_inflated(result, result.cost_metric)
        machine = board.machine + (f", MAC {board.mac}" if board.mac else "")
        valid = np.bincount(attempts.clusters.index, attempts.succeeded).astype(int)
        return Point(
            LineKey(origin(results, [result]), machine, cell.name, result.cost_metric),
            levels,
            Level.of(calm) if calm and has_waited else None,
            result.is_timed and (cell.board in self._busy or is_inflated),
            list(zip(valid.tolist(), (attempts.clusters.sizes - valid).tolist(), strict=True)),
            result.why_blank if result.absence else "",
            result.wrong_results,
            arithmetic_note([cell]),
            self._facts(result, image.build_id if image else None),
        )


def digest_of(run: RunFolder) -> Digest:
    """Raises InputError if the run is damaged or unfinished."""
    manifest, results = run.manifest, costs_and_heaps(run)
    if not manifest.imports and results.taken < (due := manifest.planned_samples - results.skipped):
        raise InputError(f"it is unfinished, with {results.taken:,} of {due:,} samples")
    digesting = _Digesting(results)
    points = [digesting.point(result) for result in results.cells if result.taken]
    return Digest(
        manifest.started,
        identities(manifest),
        bool(manifest.merged),
        repr((manifest.name, manifest.only, sorted(manifest.boards))),
        manifest.qrig_commit or "",
        manifest.commit or "",
        facts.run_facts(results, results.cells),
        digesting.facts,
        points,
    )
