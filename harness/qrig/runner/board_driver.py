"""Running one board's boots, and bringing the board back when it falls over."""

import contextlib
import logging
from collections import deque
from functools import partial
from typing import IO

from qrig.campaign.plan import Block, Boot
from qrig.core.contents import ImageContents
from qrig.device.agent import Agent
from qrig.device.faults import BoardFaultError, BoardUnusableError
from qrig.device.target import Attach, Chip, Device
from qrig.runner.clock_check import check_clock
from qrig.runner.conditions import with_conditions
from qrig.runner.cpu_waits import with_cpu_waits
from qrig.runner.sampler import Booted, Recorder
from qrig.runner.setup import PreparedRun

_log = logging.getLogger(__name__)
_MOST_FAULTS_IN_A_ROW = 5
# A board that keeps falling over between good samples is not one to publish from either.
_MOST_FAULTS = 20

# Each block, with the iterations that it still lacks.
Work = deque[tuple[Block, deque[int]]]


class BoardDriver:
    def __init__(self, name: str, setup: PreparedRun, log: IO[bytes], boots_so_far: int) -> None:
        self.name = name
        self._board = setup.rig.boards[name]
        self._setup = setup
        self._log = log
        self._boot_number = boots_so_far
        self._held = contextlib.ExitStack()
        self._gauges = self._board.kind.gauges(self._board)
        if self._gauges:
            self._held.callback(self._gauges.close)
        self._faults_in_a_row = 0
        self._clocks_checked: set[ImageContents] = set()
        self.device: Device | None = None
        self.faults: list[str] = []
        self.given_up: str | None = None

    @property
    def chip(self) -> Chip | None:
        return self.device.chip if self.device else None

    def attach(self, earlier_mac: str | None, lent: Attach | None = None) -> None:
        """`lent` is a board that somebody else holds for us."""
        try:
            if self.name in self._setup.unusable:
                raise BoardUnusableError(self._setup.unusable[self.name])
            attach = lent or partial(self._board.kind.attach, self.name, self._board)
            self.device = self._held.enter_context(attach(self._log))
            if earlier_mac and self.chip and self.chip.mac != earlier_mac:
                found, self.device = self.chip.mac, None
                raise BoardUnusableError(f"this run began on the chip {earlier_mac}, not {found}")
        except BoardUnusableError as error:
            self._give_up(f": {error}")

    def build(self) -> None:
        try:
            self._setup.build([self.name])
        except BoardUnusableError as error:
            self._give_up(f": {error}")

    def release(self) -> None:
        self._held.close()

    def _give_up(self, why: str) -> None:
        self.given_up = f"{self.name} was given up{why}"
        self._log.write(f"--- {self.given_up}\n".encode())
        _log.warning("%s", self.given_up)
        self.release()

    def run(self, boot: Boot, record: Recorder) -> None:
        """Boots the image, again after every fault, until its blocks are done."""
        work = deque((block, deque(block.iterations)) for block in boot.blocks)
        image = self._setup.firmware[self.name, boot.contents]
        while work and not self.given_up:
            self._boot_number += 1
            self._log.write(f"--- boot {self._boot_number}: {image.name}\n".encode())
            try:
                assert self.device
                with self.device.boot(image) as agent:
                    self._check_boot(agent, boot.contents)
                    self._run_boot(agent, boot.contents, work, record)
            except BoardFaultError as fault:
                self._note(fault)
            except BoardUnusableError as error:
                self._give_up(f": {error}")

    def _check_boot(self, agent: Agent, image: ImageContents) -> None:
        self._board.kind.check_boot(agent)
        # The clock's settings are part of the image.
        if self._board.kind.standalone and image not in self._clocks_checked:
            check_clock(agent)
            self._clocks_checked.add(image)

    def _run_boot(self, agent: Agent, image: ImageContents, work: Work, record: Recorder) -> None:
        kind, cells = self._board.kind, [block.cell for block, _ in work]
        runner = self._setup.runners[cells[0].kind.workload]
        if self._gauges:
            record = with_conditions(
                record, self._gauges, lambda: not (work and work[0][1]), lambda: len(work) <= 1
            )
        if kind.cost == "time_us" and not (kind.standalone or kind.is_remote):
            record = with_cpu_waits(record, harness_takes_part=runner.times_the_harness)
        booted = Booted(
            name=self.name,
            board=self._board,
            agent=agent,
            number=self._boot_number,
            image=image,
            cells=cells,
            campaign=self._setup.campaign,
            record=record,
        )
        sampler = runner.sampler(booted)
        try:
            while work and not sampler.needs_restart:
                if work[0][1]:
                    sampler.run_block(*work[0])
                if not work[0][1]:
                    work.popleft()
        finally:
            if sampler.answered:
                self._faults_in_a_row = 0

    def _note(self, fault: BoardFaultError) -> None:
        _log.warning("%s: %s", self.name, fault)
        self.faults.append(f"boot {self._boot_number}: {fault}")
        self._faults_in_a_row += 1
        if self._faults_in_a_row == _MOST_FAULTS_IN_A_ROW:
            self._give_up(f" after {_MOST_FAULTS_IN_A_ROW} faults in a row: {fault}")
        elif len(self.faults) == _MOST_FAULTS:
            self._give_up(f" after {_MOST_FAULTS} faults: {fault}")
