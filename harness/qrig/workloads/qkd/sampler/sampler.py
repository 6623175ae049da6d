"""Running blocks of the hybrid trial during one boot."""

import time
from collections import deque

from qrig.campaign.campaign_file import Campaign
from qrig.campaign.plan import Block
from qrig.core import threads
from qrig.core.contents import Contents
from qrig.device.agent import Agent
from qrig.device.faults import BoardFaultError, BoardUnusableError
from qrig.store.samples import Sample
from qrig.trials import TRIALS
from qrig.workloads.entropy.sampler.sampler import Recorder, stamped
from qrig.workloads.qkd import dimensions as hybrid
from qrig.workloads.qkd.sampler import outcome
from qrig.workloads.qkd.sampler.alice import Alice
from qrig.workloads.qkd.sampler.link import SERVER_NAME, Link
from qrig.workloads.qkd.sampler.server import HybridServer

_SECONDS_BETWEEN_LOOKS = 0.05


class HybridSampler:
    needs_restart = False

    def __init__(
        self,
        agent: Agent,
        campaign: Campaign,
        link: Link,
        record: Recorder,
        *,
        boot: int,
        image: Contents,
    ) -> None:
        self._alice = Alice(agent, campaign.timeout_s)
        self._campaign, self._link, self._record = campaign, link, record
        self._boot, self._image = boot, image
        self._source: str | None = None
        self.answered = 0

    def _meet_key_manager(self) -> str:
        """Costs no key."""
        managers = self._link.managers
        assert managers
        self._alice.use_key_manager(managers.alice, reconnects=self._link.reconnects)
        state = self._alice.key_manager_status()
        if state["status"] != "ok":
            managers.check()
            why = outcome.cause(state["status"], state)
            raise BoardUnusableError(f"at {managers.alice.url}, {why}")
        return hybrid.SIMULATED if state["is_simulated"] == "1" else hybrid.EXTERNAL

    def _wait_for_a_key(self) -> None:
        """Or else a run would measure how fast it empties the store."""
        deadline = time.monotonic() + self._campaign.wait_for_key_s
        while time.monotonic() < deadline:
            state = self._alice.key_manager_status()
            # Each other board may take one first.
            if state["status"] != "ok" or int(state["stored_keys"]) >= self._link.boards:
                return
            threads.check()
            time.sleep(_SECONDS_BETWEEN_LOOKS)

    def run_block(self, block: Block, iterations: deque[int]) -> None:
        """Takes each iteration off the queue as it is attempted."""
        if not iterations:
            return
        cell = block.cell
        if cell.combiner != hybrid.NO_COMBINER and not self._source:
            self._source = self._meet_key_manager()
        identity = self._link.identity(str(cell.sig), block.index)
        with self._link.server(cell, identity) as server:
            self._alice.point(
                *(cell, self._link.address, server.port, SERVER_NAME, identity.ca),
                may_fall_back=self._campaign.when_no_key == hybrid.POST_QUANTUM,
            )
            for warmup in range(TRIALS[cell.trial].warmups):
                self._attempt(block, server, warmup, is_warmup=True)
            while iterations:
                self._attempt(block, server, iterations.popleft(), is_warmup=False)
                self.answered += 1

    def _attempt(
        self, block: Block, server: HybridServer, iteration: int, *, is_warmup: bool
    ) -> None:
        """Records a sample whatever happens, then raises if the board or a service is gone."""
        uses_key = block.cell.combiner != hybrid.NO_COMBINER
        began, fault = time.monotonic(), None
        try:
            if uses_key:
                self._wait_for_a_key()
                began = time.monotonic()
            result: Sample = outcome.columns(block.cell, self._alice.connect())
        except BoardFaultError as error:
            fault, result = error, {"status": error.status, "error": str(error)}
        if result["status"] != "ok":
            result["failed_after_us"] = round((time.monotonic() - began) * 1e6)
        if uses_key:
            result["qkd_source"] = self._source
        sample = stamped(block, self._boot, iteration, self._image, result)
        self._record(block.cell, [sample], is_warmup)
        if result["status"] != "ok":
            server.check()
            if self._link.managers:
                self._link.managers.check()
        if fault:
            raise fault
