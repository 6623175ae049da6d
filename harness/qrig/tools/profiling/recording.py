"""Taking one sample as a campaign would, and keeping all that crossed the bridge."""

from collections import deque
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from qrig.boards.rv32 import target as rv32
from qrig.boards.rv32.bridge import Bridge
from qrig.campaign.plan import Block
from qrig.core.cell import Cell
from qrig.core.errors import QrigError
from qrig.core.processes import Child
from qrig.runner.sampler import Booted
from qrig.runner.setup import PreparedRun
from qrig.runner.workload import Stage
from qrig.store.samples import Sample


@dataclass
class Recording:
    """The answers hold the board's clock and randomness too, so they decide all that it does."""

    program: Path
    build_id: str
    questions: bytearray = field(default_factory=bytearray)
    answers: bytearray = field(default_factory=bytearray)


class _RecordedEmulator(Child):
    def __init__(self, recording: Recording, log: IO[bytes]) -> None:
        super().__init__(rv32.command(recording.program), log)
        self._recording = recording

    def write(self, data: bytes) -> None:
        self._recording.answers += data
        super().write(data)

    def read(self, deadline: float) -> bytes:
        data = super().read(deadline)
        self._recording.questions += data
        return data


def record(setup: PreparedRun, cell: Cell, logs: Path) -> tuple[Recording, Sample]:
    """One boot: the warm-ups, then the sample. Raises QrigError unless the sample is valid."""
    board, contents = setup.rig.boards[cell.board], setup.rig.image_for(cell)
    image = setup.firmware[cell.board, contents]
    recording = Recording(image.path, image.build_id)
    samples: list[Sample] = []

    def boot(_: Path, heap: int | None, log: IO[bytes]) -> Bridge:
        assert heap is not None
        return Bridge(_RecordedEmulator(recording, log), heap)

    target = replace(rv32.TARGET, boot=boot)
    runner = setup.runners[cell.kind.workload]
    with (
        (logs / "board.log").open("xb", buffering=0) as log,
        runner.serving(Stage([cell], 0, logs, logs.joinpath)),
        target.attach(cell.board, board, log) as device,
        device.boot(image) as agent,
    ):
        booted = Booted(
            name=cell.board,
            board=board,
            agent=agent,
            number=1,
            image=contents,
            cells=(),  # so that nothing is run on the board beforehand
            campaign=setup.campaign,
            record=lambda _cell, taken, _is_warmup: samples.extend(taken),
        )
        runner.sampler(booted).run_block(Block(cell, 0, [0]), deque([0]))
    for sample in samples:
        if sample["status"] != "ok":
            raise QrigError(f"{cell.name} failed, so there is no profile: {sample['error']}")
    return recording, samples[-1]
