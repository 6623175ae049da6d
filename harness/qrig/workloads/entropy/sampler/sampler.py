"""Running blocks during one boot, and turning every attempt into a sample."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

from qrig.campaign.plan import Block
from qrig.campaign.rig_file import Board
from qrig.core.cell import Cell
from qrig.core.contents import Contents
from qrig.device import wifi
from qrig.device.agent import Agent
from qrig.device.faults import BoardFaultError
from qrig.store.samples import Sample
from qrig.trials import TRIALS, outcome
from qrig.workloads.entropy.sampler.routes import Route
from qrig.workloads.entropy.sessions import RESUMED

# On top of the firmware's own timeouts, for a slow or busy machine.
_SLACK_SECONDS = 20

# Takes the cell, some samples, and whether they were warm-ups.
Recorder = Callable[[Cell, Sequence[Sample], bool], None]


def stamped(block: Block, boot: int, iteration: int, image: Contents, result: Sample) -> Sample:
    """A result, with where and when it was taken."""
    position = {"boot": boot, "block": block.index, "iteration": iteration}
    timestamp = datetime.now(UTC).isoformat(timespec="milliseconds")
    return {
        **block.cell.columns(),
        **position,
        **result,
        "image": image.key,
        "timestamp": timestamp,
    }


class Sampler:
    needs_restart = False

    def __init__(
        self,
        agent: Agent,
        board: Board,
        route: Route | None,
        record: Recorder,
        *,
        boot: int,
        image: Contents,
        timeout_s: float,
    ) -> None:
        self._agent = agent
        self._board = board
        self._route = route
        self._record = record
        self._boot = boot
        self._image = image
        self._timeout_s = timeout_s
        self._network = board.kind.network()
        self._disturbances: set[str] = set()  # since the last sample
        self.link: wifi.Link | None = None
        self.answered = 0  # iterations that the board got through

    def bring_link_up(self) -> None:
        """Reads the link, joining first if it must."""
        if self._network is None:
            return
        before, self.link = self.link, self.link and wifi.read_link(self._agent)
        if before and (self.link is None or self.link.joins != before.joins):
            self._disturbances.add("wifi-rejoin")
        if self.link is None:
            power_save = bool(self._board.power_save)
            self.link = wifi.join(self._agent, self._network, power_save=power_save)

    def run_block(self, block: Block, iterations: deque[int]) -> None:
        """Takes each iteration off the queue as it is attempted."""
        if not iterations:
            return
        trial = TRIALS[block.cell.trial]
        self.bring_link_up()
        self._disturbances.clear()
        self._agent.ran_out_of_memory = False
        if trial.uses_server:
            assert self._route is not None
            entrance = self._route.entrance(block.cell)
            entrance.point(self._agent, block.cell, block.index, self._timeout_s)
        for warmup in range(trial.warmups):
            self._attempt(block, warmup, is_warmup=True)
        while iterations:
            self._attempt(block, iterations.popleft(), is_warmup=False)
            self.answered += 1
        self._agent.tell("close")

    def _measure(self, cell: Cell) -> dict[str, Any]:
        arguments = {key: value for key in ("op", "size") if (value := getattr(cell, key))}
        # A trial may connect and then fetch, and each has the whole timeout. To resume, it may
        # first have to do both for a ticket.
        waits = 4 if cell.session == RESUMED else 2
        return outcome.columns(
            cell,
            self._agent.ask(cell.trial, arguments, waits * self._timeout_s + _SLACK_SECONDS),
            cost=self._board.kind.cost,
            aes_hardening=self._agent.greeting["aes_hardening"] == "1",
        )

    def _take_disturbances(self) -> str:
        seen = sorted(self._disturbances) + ["allocation-error"] * self._agent.ran_out_of_memory
        self._disturbances, self._agent.ran_out_of_memory = set(), False
        return " ".join(seen)

    def _attempt(self, block: Block, iteration: int, *, is_warmup: bool) -> None:
        """Records a sample whatever happens, then raises if the board or the server is gone."""
        cell, link = block.cell, self.link
        if self._route:
            self._route.begin(cell, f"{block.index}/{iteration}" + "/warm-up" * is_warmup)
        began, fault = time.monotonic(), None
        try:
            result = self._measure(cell)
        except BoardFaultError as error:
            fault, result = error, {"status": error.status, "error": str(error)}
        failed = result["status"] != "ok"
        if failed:
            result["failed_after_us"] = round((time.monotonic() - began) * 1e6)
        if self._route:
            result |= self._route.columns(cell)
        if link and link.channel is not None:
            result |= {key: getattr(link, key) for key in ("rssi_dbm", "channel", "power_save")}
        try:
            # A lost link shows as a failure or a repeat. Asking more often would slow the run.
            if not fault and (failed or result.get("retransmissions")):
                self.bring_link_up()
        finally:
            # What happens during the warm-ups counts against the block too.
            if not is_warmup and (disturbances := self._take_disturbances()):
                result["disturbance"] = disturbances
            self._record(
                cell, [stamped(block, self._boot, iteration, self._image, result)], is_warmup
            )
        if failed and self._route:
            self._route.service.check()
        if fault:
            raise fault
