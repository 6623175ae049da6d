"""Taking every planned sample that a run folder does not hold yet."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from qrig.campaign.plan import Boot, plan
from qrig.common.cell import Cell
from qrig.common.names import file_name
from qrig.runner.board_driver import BoardDriver
from qrig.runner.progress import Progress, Tracker
from qrig.runner.provenance import Setup
from qrig.runner.service import running_service
from qrig.store.run_folder import RunFolder
from qrig.store.samples import Sample, append_sample, read_samples


@dataclass
class _History:
    taken: dict[Cell, set[int]] = field(default_factory=lambda: defaultdict(set))
    boots: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    failed: int = 0


def _read_history(run: RunFolder) -> _History:
    history = _History()
    for file in (run.samples, run.warmups):
        for sample in read_samples(file):
            history.boots[sample["board"]] = max(history.boots[sample["board"]], sample["boot"])
            if file == run.samples:
                history.taken[Cell.of(sample)].add(sample["iteration"])
                history.failed += sample["status"] != "ok"
    return history


def _still_to_do(setup: Setup, seed: int, taken: Mapping[Cell, set[int]]) -> Iterator[Boot]:
    for boot in plan(setup.cells, setup.campaign.iterations, setup.campaign.boots, seed):
        blocks = [
            replace(block, iterations=missing)
            for block in boot.blocks
            if (missing := [i for i in block.iterations if i not in taken[block.cell]])
        ]
        if blocks:
            yield replace(boot, blocks=blocks)


def execute(
    run: RunFolder, setup: Setup, address: str, on_progress: Callable[[Progress], None] | None
) -> list[str]:
    """Returns a sentence for each board that had to be given up."""
    run.prepare_to_append()
    history = _read_history(run)
    remaining = {cell: run.manifest.iterations - len(history.taken[cell]) for cell in setup.cells}
    if not any(remaining.values()):
        return []
    setup.build()

    with contextlib.ExitStack() as stack:
        service = stack.enter_context(running_service(setup, address, run.logs / "server.log"))
        if service and run.manifest.server:
            run.manifest.server.source = service.server.source
            run.manifest.server.quantum = service.server.quantum
        run.save_manifest()
        tracker = Tracker(remaining, run.manifest.planned_samples, history.failed, on_progress)

        def record(cell: Cell, sample: Sample, is_warmup: bool) -> None:
            append_sample(run.warmups if is_warmup else run.samples, sample)
            if not is_warmup:
                tracker.record(cell, ok=sample["status"] == "ok")

        drivers = {}
        for number, name in enumerate(setup.rig.boards, 1):
            path = run.logs / f"board-{number}-{file_name(name)}.log"
            log = stack.enter_context(path.open("ab", buffering=0))
            drivers[name] = BoardDriver(name, setup, service, record, log, history.boots[name])
        # One board at a time: these share the machine, and would disturb each other's times.
        for boot in _still_to_do(setup, run.manifest.seed, history.taken):
            drivers[boot.board].run(boot)
    return [driver.given_up for driver in drivers.values() if driver.given_up]
