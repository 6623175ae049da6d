"""Running blocks during one boot, and turning every attempt into a sample."""

import contextlib
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from qrig.campaign.campaign_file import Campaign
from qrig.campaign.plan import Block
from qrig.core.cell import Cell
from qrig.core.contents import ImageContents
from qrig.device.agent import Agent
from qrig.device.faults import BoardFaultError
from qrig.device.target import BoardSettings
from qrig.runner import replies
from qrig.store.samples import Sample

# On top of the firmware's own timeouts, for a slow or busy machine.
SLACK_SECONDS = 20

# Takes the cell, some samples, and whether they were warm-ups.
Recorder = Callable[[Cell, Sequence[Sample], bool], None]


@dataclass(frozen=True, kw_only=True)
class Booted:
    """A board that has just started, and what it is to do."""

    name: str
    board: BoardSettings
    agent: Agent
    number: int
    image: ImageContents
    cells: Sequence[Cell]
    campaign: Campaign
    record: Recorder


def failure(fault: BoardFaultError) -> Sample:
    return {"status": fault.status, "error": str(fault)}


def with_time_lost(result: Sample, began: float) -> Sample:
    """A failure keeps how long it took, by this machine's clock."""
    if result["status"] != "ok":
        result["failed_after_us"] = round((time.monotonic() - began) * 1e6)
    return result


class Sampler:
    """As it is, it sends the trial's name as a command, with the cell's dimensions."""

    def __init__(self, booted: Booted) -> None:
        self.booted, self.agent, self.board = booted, booted.agent, booted.board
        self.is_timed = booted.board.kind.cost == "time_us"
        self.answered = 0  # iterations that the board got through
        self.needs_restart = False  # set this, and what is left to do gets a new boot

    @contextlib.contextmanager
    def running(self, block: Block) -> Iterator[None]:
        """Surrounds a block's attempts."""
        yield
        self.agent.tell("close")

    def prepare(self, block: Block, iteration: int, *, is_warmup: bool) -> None:
        """Comes before each attempt, and is no part of its time."""

    def measure(self, cell: Cell) -> Sample:
        """One attempt's status and figures. Raises BoardFaultError."""
        seconds = self.booted.campaign.timeout_s + SLACK_SECONDS
        arguments = {
            key: int(v) if isinstance(v, bool) else v for key, v in cell.dimensions.items()
        }
        reply = self.agent.ask(cell.trial, arguments, seconds)
        return replies.columns(cell, reply, self.board.kind.cost)

    def annotate(self, cell: Cell, result: Sample, *, is_warmup: bool, is_alive: bool) -> None:
        """Adds to an attempt's result, whether it failed or not."""

    def check_services(self) -> None:
        """After a failure. Raises QrigError if it was one of our own programs that stopped."""

    def run_block(self, block: Block, iterations: deque[int]) -> None:
        """Takes each iteration off the queue as it is attempted or waived."""
        with self.running(block):
            for warmup in range(block.cell.kind.warmups):
                self._attempt(block, warmup, is_warmup=True)
            while iterations:
                self._attempt(block, iterations.popleft(), is_warmup=False)
                self.answered += 1

    def _attempt(self, block: Block, iteration: int, *, is_warmup: bool) -> None:
        """Records a sample whatever happens, then raises if the board or a service is gone."""
        began, fault = time.monotonic(), None
        try:
            self.prepare(block, iteration, is_warmup=is_warmup)
            began = time.monotonic()
            result = self.measure(block.cell)
        except BoardFaultError as error:
            fault, result = error, failure(error)
        with_time_lost(result, began)
        try:
            self.annotate(block.cell, result, is_warmup=is_warmup, is_alive=not fault)
        finally:
            self.booted.record(block.cell, [self._stamped(block, iteration, result)], is_warmup)
        if result["status"] != "ok":
            self.check_services()
        if fault:
            raise fault

    def _stamped(self, block: Block, iteration: int, result: Sample) -> Sample:
        return {
            **block.cell.columns(),
            "boot": self.booted.number,
            "block": block.index,
            "iteration": iteration,
            **result,
            "image": self.booted.image.key,
            "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds"),
        }

    def keep_warmup(self, block: Block, number: int, result: Sample) -> None:
        """This and `keep` are for a sampler with a `run_block` of its own."""
        self.booted.record(block.cell, [self._stamped(block, number, result)], True)

    def keep(
        self, block: Block, iterations: deque[int], *results: Sample, is_last: bool = False
    ) -> None:
        """After the last, the block's other iterations are waived."""
        samples = [self._stamped(block, iterations.popleft(), result) for result in results]
        if is_last and iterations:
            samples[-1]["skipped"] = len(iterations)
            iterations.clear()
        self.booted.record(block.cell, samples, False)
