"""Running one board's blocks, and bringing the board back when it falls over."""

import logging
import time
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime
from typing import IO, Any

from qrig.boards.agent import Agent, BoardFaultError
from qrig.campaign.plan import Block, Boot
from qrig.common.cell import Cell
from qrig.runner.provenance import Setup
from qrig.runner.service import Service
from qrig.store.samples import Sample
from qrig.trials import TRIALS, outcome

_log = logging.getLogger(__name__)
_MOST_FAULTS_IN_A_ROW = 5
# On top of the firmware's own timeouts, for a slow or busy machine.
_SLACK_SECONDS = 20

# Takes the cell, the sample, and whether it was a warm-up.
Recorder = Callable[[Cell, Sample, bool], None]


class BoardDriver:
    def __init__(
        self,
        name: str,
        setup: Setup,
        service: Service | None,
        record: Recorder,
        log: IO[bytes],
        boots_so_far: int,
    ) -> None:
        self._name = name
        self._board = setup.rig.boards[name]
        self._setup = setup
        self._service = service
        self._record = record
        self._log = log
        self._boot_number = boots_so_far
        self._faults_in_a_row = 0
        self.given_up: str | None = None

    def run(self, boot: Boot) -> None:
        """Boots the image, again after every fault, until its blocks are done."""
        work = deque((block, deque(block.iterations)) for block in boot.blocks)
        image = self._setup.firmware[self._name, boot.profile]
        while work and not self.given_up:
            self._boot_number += 1
            self._log.write(f"--- boot {self._boot_number}: {image.name}\n".encode())
            console = self._board.kind.boot(image.path, self._board.heap_bytes, self._log)
            try:
                agent = Agent(console, self._log)
                agent.start(image.build_id)
                while work:
                    self._run_block(agent, *work[0])
                    work.popleft()
            except BoardFaultError as fault:
                self._note(fault)
            finally:
                console.close()

    def _note(self, fault: BoardFaultError) -> None:
        _log.warning("%s: %s", self._name, fault)
        self._faults_in_a_row += 1
        if self._faults_in_a_row == _MOST_FAULTS_IN_A_ROW:
            self.given_up = (
                f"{self._name} was given up after {_MOST_FAULTS_IN_A_ROW} faults in a row: {fault}"
            )

    def _run_block(self, agent: Agent, block: Block, iterations: deque[int]) -> None:
        if not iterations:
            return
        trial = TRIALS[block.cell.trial]
        if trial.uses_server:
            assert self._service is not None
            self._service.point(agent, block.cell, block.index)
        for warmup in range(trial.warmups):
            self._attempt(agent, block, warmup, is_warmup=True)
        while iterations:
            self._attempt(agent, block, iterations.popleft(), is_warmup=False)
            self._faults_in_a_row = 0
        agent.tell("close")

    def _attempt(self, agent: Agent, block: Block, iteration: int, *, is_warmup: bool) -> None:
        """Records a sample whatever happens, then raises if the board or the server is gone."""
        cell = block.cell
        arguments = {key: value for key in ("op", "size") if (value := getattr(cell, key))}
        began, fault = time.monotonic(), None
        try:
            # A trial may connect and then fetch, and each has the whole timeout.
            seconds = 2 * self._setup.campaign.timeout_s + _SLACK_SECONDS
            result: dict[str, Any] = outcome.columns(
                cell,
                agent.ask(cell.trial, arguments, seconds),
                cost=self._board.kind.cost,
                aes_hardening=agent.greeting["aes_hardening"] == "1",
            )
        except BoardFaultError as error:
            fault, result = error, {"status": error.status, "error": str(error)}
        failed = result["status"] != "ok"
        if failed:
            result["failed_after_us"] = round((time.monotonic() - began) * 1e6)
        position = {"boot": self._boot_number, "block": block.index, "iteration": iteration}
        timestamp = datetime.now(UTC).isoformat(timespec="milliseconds")
        self._record(
            cell, {**cell.columns(), **position, **result, "timestamp": timestamp}, is_warmup
        )
        if failed and self._service:
            self._service.server.check()
        if fault:
            raise fault
