"""Running one board's boots, and bringing the board back when it falls over."""

import contextlib
import logging
from collections import deque
from dataclasses import replace
from functools import partial
from typing import IO

from qrig.campaign.plan import Block, Boot
from qrig.core.contents import Contents
from qrig.device.agent import Agent
from qrig.device.faults import BoardFaultError, BoardUnusableError
from qrig.device.target import Attach, Chip, Device
from qrig.runner.clock_check import check_clock
from qrig.runner.conditions import with_conditions
from qrig.runner.cpu_waits import with_cpu_waits
from qrig.runner.setup import Setup
from qrig.runner.workloads import BlockSampler, Workloads
from qrig.trials import TRIALS
from qrig.workloads.entropy.sampler.routes import Route
from qrig.workloads.entropy.sampler.sampler import Recorder, Sampler
from qrig.workloads.entropy.sampler.server_checks import prove_reach
from qrig.workloads.token import algorithms as tokens

_log = logging.getLogger(__name__)
_MOST_FAULTS_IN_A_ROW = 5
# A board that keeps falling over between good samples is not one to publish from either.
_MOST_FAULTS = 20

# Each block, with the iterations that it still lacks.
Work = deque[tuple[Block, deque[int]]]


class BoardDriver:
    def __init__(self, name: str, setup: Setup, log: IO[bytes], boots_so_far: int) -> None:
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
        self._has_joined = False
        self._clocks_checked: set[Contents] = set()
        self._ways_proved: set[tuple[int, bool]] = set()  # a port, and whether by the relay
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

    def run(self, boot: Boot, route: Route | None, workloads: Workloads, record: Recorder) -> None:
        """Boots the image, again after every fault, until its blocks are done."""
        work = deque((block, deque(block.iterations)) for block in boot.blocks)
        image = self._setup.firmware[self.name, boot.contents]
        route = route and replace(route, as_the_board_sees=self._board.kind.address_to_reach)
        while work and not self.given_up:
            self._boot_number += 1
            self._log.write(f"--- boot {self._boot_number}: {image.name}\n".encode())
            try:
                assert self.device
                with self.device.boot(image) as agent:
                    self._check_boot(agent, boot.contents)
                    self._run_boot(agent, boot.contents, work, route, workloads, record)
            except BoardFaultError as fault:
                self._note(fault)
            except BoardUnusableError as error:
                self._give_up(f": {error}")

    def _check_boot(self, agent: Agent, image: Contents) -> None:
        kind = self._board.kind
        said = next((word for word in ("simulated", "emulated") if word in agent.greeting), "real")
        expected = "simulated" if kind.simulated else "emulated" if kind.emulated else "real"
        if kind.runs_zephyr and said != expected:
            raise BoardUnusableError(
                f"its target is {kind.name!r}, but it says that it is {said}. Its figures would "
                "be mislabelled"
            )
        # The clock's settings are part of the image.
        if kind.standalone and image not in self._clocks_checked:
            check_clock(agent)
            self._clocks_checked.add(image)

    def _run_boot(
        self,
        agent: Agent,
        image: Contents,
        work: Work,
        route: Route | None,
        workloads: Workloads,
        record: Recorder,
    ) -> None:
        if self._gauges:
            record = with_conditions(
                record, self._gauges, lambda: not (work and work[0][1]), lambda: len(work) <= 1
            )
        kind = self._board.kind
        if kind.cost == "time_us" and not (kind.standalone or self._board.ssh):
            is_token = image.application == tokens.APPLICATION
            record = with_cpu_waits(record, harness_takes_part=is_token)
        sampler: BlockSampler
        if image.application:
            sampler = workloads.sampler(
                self.name, agent, record, boot=self._boot_number, image=image
            )
        else:
            sampler = self._client_sampler(agent, image, work, route, record)
        try:
            while work and not sampler.needs_restart:
                sampler.run_block(*work[0])
                work.popleft()
        finally:
            if sampler.answered:
                self._faults_in_a_row = 0

    def _client_sampler(
        self, agent: Agent, image: Contents, work: Work, route: Route | None, record: Recorder
    ) -> Sampler:
        sampler = Sampler(
            *(agent, self._board, route, record),
            boot=self._boot_number,
            image=image,
            timeout_s=self._setup.campaign.timeout_s,
        )
        sampler.bring_link_up()
        self._has_joined = True
        for cell in (block.cell for block, _ in work if TRIALS[block.cell.trial].uses_server):
            assert route
            way = route.service.port_for(cell), cell.network is not None
            if way not in self._ways_proved:
                route.clear(cell)
                prove_reach(agent, route.entrance(cell), cell, sampler.link)
                self._ways_proved.add(way)
        return sampler

    def _note(self, fault: BoardFaultError) -> None:
        if fault.status == "no-wifi" and not self._has_joined:
            self._give_up(f": {fault}")  # a setting is wrong, and the board has tried repeatedly
            return
        _log.warning("%s: %s", self.name, fault)
        self.faults.append(f"boot {self._boot_number}: {fault}")
        self._faults_in_a_row += 1
        if self._faults_in_a_row == _MOST_FAULTS_IN_A_ROW:
            self._give_up(f" after {_MOST_FAULTS_IN_A_ROW} faults in a row: {fault}")
        elif len(self.faults) == _MOST_FAULTS:
            self._give_up(f" after {_MOST_FAULTS} faults: {fault}")
