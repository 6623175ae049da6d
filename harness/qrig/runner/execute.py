"""Taking every planned sample that a run folder does not hold yet."""

import contextlib
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from qrig.campaign.plan import Boot, plan
from qrig.core import threads
from qrig.core.cell import Cell
from qrig.core.names import file_name
from qrig.core.statuses import has_failed
from qrig.device.target import Attach
from qrig.runner.board_driver import BoardDriver
from qrig.runner.lanes import build_for, by_processor
from qrig.runner.progress import Progress, Tracker
from qrig.runner.provenance import bring_up_to_date
from qrig.runner.setup import PreparedRun
from qrig.runner.turns import Turns
from qrig.runner.workload import Stage
from qrig.store.manifest import Manifest
from qrig.store.run_folder import RunFolder
from qrig.store.samples import Sample, append_samples, read_samples


@dataclass
class _History:
    taken: dict[Cell, set[int]] = field(default_factory=lambda: defaultdict(set))
    boots: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    skipped: Counter[Cell] = field(default_factory=Counter)  # these are in `taken` too
    failed: int = 0


def _read_history(run: RunFolder) -> _History:
    history = _History()
    for file in (run.samples, run.warmups):
        for sample in read_samples(file):
            history.boots[sample["board"]] = max(history.boots[sample["board"]], sample["boot"])
            if file == run.samples:
                first, skipped = sample["iteration"], sample.get("skipped", 0)
                cell = Cell.of(sample, run.manifest.schema)
                history.taken[cell].update(range(first, first + 1 + skipped))
                history.skipped[cell] += skipped
                history.failed += has_failed(sample["status"])
    return history


def _still_to_do(setup: PreparedRun, seed: int, taken: Mapping[Cell, set[int]]) -> Iterator[Boot]:
    campaign = setup.campaign
    for boot in plan(setup.cells, campaign.iterations, campaign.boots, seed, setup.rig.image_for):
        blocks = [
            replace(block, iterations=missing)
            for block in boot.blocks
            if (missing := [i for i in block.iterations if i not in taken[block.cell]])
        ]
        if blocks:
            yield replace(boot, blocks=blocks)


@dataclass(frozen=True, kw_only=True)
class Share:
    """For a caller that runs part of a run, or that already has what it needs."""

    boards: Collection[str] | None = None  # None for all of them
    beside_others: bool = False  # other processes run boards that take no turns
    devices: Mapping[str, Attach] = field(default_factory=dict)


class _Execution:
    def __init__(self, run: RunFolder, setup: PreparedRun, share: Share) -> None:
        self._run, self._setup, self._share = run, setup, share
        self._history = _read_history(run)
        self._remaining = {
            cell: missing
            for cell in setup.cells
            if share.boards is None or cell.board in share.boards
            if (missing := run.manifest.iterations - len(self._history.taken[cell])) > 0
        }
        self._drivers: dict[str, BoardDriver] = {}
        self._recording = threading.Lock()
        self._turns = Turns()
        self._out_of_turn: set[str] = set()  # boards that were timed without one

    def _log_stem(self, board: str) -> Path:
        number = list(self._setup.rig.boards).index(board) + 1
        return self._run.logs / f"board-{number}-{file_name(board)}"

    def _attach(self, stack: contextlib.ExitStack) -> None:
        """Before the builds, so that a missing board is named in seconds and not in minutes."""
        busy = {cell.board for cell in self._remaining}
        for name in self._setup.rig.boards:
            if name in busy:
                path = self._log_stem(name).with_suffix(".log")
                log = stack.enter_context(path.open("ab", buffering=0))
                self._drivers[name] = BoardDriver(name, self._setup, log, self._history.boots[name])
                stack.callback(self._drivers[name].release)
        stack.callback(self._run.update_manifest, self._note_the_outcome)
        records, lent = self._run.manifest.boards, self._share.devices
        threads.side_by_side(
            [
                partial(d.attach, records[name].mac, lent.get(name))
                for name, d in self._drivers.items()
            ]
        )

    def _serve(self, stack: contextlib.ExitStack, ready: Collection[str]) -> None:
        for workload, runner in self._setup.runners.items():
            cells = [c for c in self._remaining if c.kind.workload == workload and c.board in ready]
            if cells:
                stage = Stage(cells, self._run.manifest.seed, self._run.logs, self._log_stem)
                stack.enter_context(runner.serving(stage))

    def _note_the_start(self, lanes: Collection[list[str]], manifest: Manifest) -> None:
        for runner in self._setup.runners.values():
            runner.describe_services(manifest)
        for name, driver in self._drivers.items():
            record = manifest.boards[name]
            bring_up_to_date(manifest, self._setup, name)
            record.given_up = driver.given_up
            if driver.chip:
                record.chip, record.mac = driver.chip.description, driver.chip.mac
            if not driver.given_up:
                has_company = len(lanes) > 1 and any(name in lane for lane in lanes)
                record.ran_beside_others |= has_company or self._share.beside_others

    def _note_the_outcome(self, manifest: Manifest) -> None:
        for name, driver in self._drivers.items():
            record = manifest.boards[name]
            record.faults = [*record.faults, *driver.faults]
            record.ran_beside_others |= name in self._out_of_turn
            record.flashes += driver.device.flashes if driver.device else 0
            record.given_up = driver.given_up

    @contextlib.contextmanager
    def _turn_of(self, name: str) -> Iterator[None]:
        board = self._setup.rig.boards[name]
        if self._drivers[name].given_up or board.kind.own_processor(name, board):
            yield
            return
        is_timed = board.kind.cost == "time_us"
        with self._turns.take(alone=is_timed) as is_ours:
            if is_timed and not is_ours:
                self._out_of_turn.add(name)
            yield

    def _take_turns(self, boots: list[Boot], tracker: Tracker) -> None:
        def record(cell: Cell, samples: Sequence[Sample], is_warmup: bool) -> None:
            with self._recording:
                append_samples(self._run.warmups if is_warmup else self._run.samples, samples)
                for sample in () if is_warmup else samples:
                    tracker.record(
                        cell, ok=not has_failed(sample["status"]), skipped=sample.get("skipped", 0)
                    )

        for boot in boots:
            driver = self._drivers[boot.board]
            with self._turn_of(boot.board):
                driver.run(boot, record)
            if driver.given_up:
                with self._recording:
                    tracker.give_up(driver.name)
        for name in {boot.board for boot in boots}:
            self._drivers[name].release()

    def _ready(self) -> list[str]:
        return [name for name, driver in self._drivers.items() if not driver.given_up]

    def carry_out(self, on_progress: Callable[[Progress], None] | None) -> None:
        with contextlib.ExitStack() as stack:
            self._attach(stack)
            build_for([self._drivers[name] for name in self._ready()], self._setup.rig, self._turns)
            if not (ready := self._ready()):
                return
            self._serve(stack, ready)
            lanes = by_processor(ready, self._setup.rig)
            together = [name for boards in lanes for name in boards]
            self._run.update_manifest(partial(self._note_the_start, lanes))

            manifest, share = self._run.manifest, self._share
            ours = [c for c in manifest.cells if share.boards is None or c.board in share.boards]
            total = sum(manifest.iterations - self._history.skipped[cell] for cell in ours)
            tracker = Tracker(self._remaining, total, self._history.failed, on_progress, together)
            for name in self._drivers.keys() - ready:
                tracker.give_up(name)
            boots = list(_still_to_do(self._setup, manifest.seed, self._history.taken))

            def lane(boards: Collection[str]) -> Callable[[], None]:
                own = [boot for boot in boots if boot.board in boards]
                return partial(self._take_turns, own, tracker)

            threads.side_by_side([lane(boards) for boards in lanes])
            # The rest are programs on this machine, and would disturb each other's times.
            lane(set(ready).difference(together))()


def execute(
    run: RunFolder,
    setup: PreparedRun,
    on_progress: Callable[[Progress], None] | None = None,
    share: Share | None = None,
) -> None:
    """The manifest says afterwards which boards had to be given up."""
    _Execution(run, setup, share or Share()).carry_out(on_progress)
