"""Running blocks of the hybrid trial during one boot."""

import contextlib
import time
from collections.abc import Iterator

from qrig.campaign.plan import Block
from qrig.core import threads
from qrig.core.cell import Cell
from qrig.device.faults import BoardUnusableError
from qrig.runner.sampler import Booted, Sampler
from qrig.store.samples import Sample
from qrig.workloads.qkd import dimensions
from qrig.workloads.qkd.planner import QkdPlanner
from qrig.workloads.qkd.sampler import outcome
from qrig.workloads.qkd.sampler.alice import Alice
from qrig.workloads.qkd.sampler.bob import SERVER_NAME, Bob

_SECONDS_BETWEEN_LOOKS = 0.05


class SessionSampler(Sampler):
    def __init__(self, booted: Booted, bob: Bob) -> None:
        super().__init__(booted)
        self._alice, self._bob = Alice(booted.agent, booted.campaign.timeout_s), bob
        self._planner = booted.campaign.planner(QkdPlanner)
        self._source: str | None = None

    def _meet_key_manager(self) -> str:
        """Costs no key."""
        managers = self._bob.managers
        assert managers
        self._alice.use_key_manager(managers.alice, reconnects=self._bob.reconnects)
        state = self._alice.key_manager_status()
        if state["status"] != "ok":
            managers.check()
            why = outcome.cause(state["status"], state)
            raise BoardUnusableError(f"at {managers.alice.url}, {why}")
        return dimensions.SIMULATED if state["is_simulated"] == "1" else dimensions.EXTERNAL

    def _wait_for_a_key(self) -> None:
        """Without the wait, a run would measure how fast it empties the store."""
        deadline = time.monotonic() + self._planner.wait_for_key_s
        while time.monotonic() < deadline:
            state = self._alice.key_manager_status()
            # Each other board may take one first.
            if state["status"] != "ok" or int(state["stored_keys"]) >= self._bob.boards:
                return
            threads.check()
            time.sleep(_SECONDS_BETWEEN_LOOKS)

    @contextlib.contextmanager
    def running(self, block: Block) -> Iterator[None]:
        cell = block.cell
        if cell.combiner != dimensions.NO_COMBINER and not self._source:
            self._source = self._meet_key_manager()
        identity = self._bob.identity(cell.sig, block.index)
        with self._bob.server(cell, identity) as self._server:
            self._alice.point(
                *(cell, self._bob.address, self._server.port, SERVER_NAME, identity.ca),
                may_fall_back=self._planner.when_no_key == dimensions.POST_QUANTUM,
            )
            yield

    def prepare(self, block: Block, iteration: int, *, is_warmup: bool) -> None:
        if block.cell.combiner != dimensions.NO_COMBINER:
            self._wait_for_a_key()

    def measure(self, cell: Cell) -> Sample:
        return outcome.columns(cell, self._alice.connect())

    def annotate(self, cell: Cell, result: Sample, *, is_warmup: bool, is_alive: bool) -> None:
        if cell.combiner != dimensions.NO_COMBINER:
            result["qkd_source"] = self._source

    def check_services(self) -> None:
        self._server.check()
        if self._bob.managers:
            self._bob.managers.check()
