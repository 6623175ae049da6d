"""The entropy client's blocks during one boot."""

import contextlib
from collections.abc import Iterator

from qrig.campaign.plan import Block
from qrig.core.cell import Cell
from qrig.device import wifi
from qrig.runner.sampler import SLACK_SECONDS, Booted, Sampler
from qrig.store.samples import Sample
from qrig.workloads.entropy.sampler import outcome
from qrig.workloads.entropy.sampler.routes import Route
from qrig.workloads.entropy.sessions import RESUMED
from qrig.workloads.entropy.trials import uses_server


class ClientSampler(Sampler):
    def __init__(self, booted: Booted, route: Route | None) -> None:
        super().__init__(booted)
        self._route, self._timeout_s = route, booted.campaign.timeout_s
        self._network = self.board.kind.network()
        self._disturbances: set[str] = set()  # since the last sample
        self.link: wifi.LinkState | None = None

    def bring_link_up(self) -> None:
        """Reads the link, joining first if it must."""
        if self._network is None:
            return
        before, self.link = self.link, self.link and wifi.read_link(self.agent)
        if before and (self.link is None or self.link.joins != before.joins):
            self._disturbances.add("wifi-rejoin")
        if self.link is None:
            power_save = self.board.kind.saves_power(self.board)
            self.link = wifi.join(self.agent, self._network, power_save=power_save)

    @contextlib.contextmanager
    def running(self, block: Block) -> Iterator[None]:
        self.bring_link_up()
        self._take_disturbances()
        if uses_server(block.cell.kind):
            assert self._route is not None
            entrance = self._route.entrance(block.cell)
            entrance.point(self.agent, block.cell, block.index, self._timeout_s)
        with super().running(block):
            yield

    def prepare(self, block: Block, iteration: int, *, is_warmup: bool) -> None:
        if self._route:
            self._route.begin(block.cell, f"{block.index}/{iteration}" + "/warm-up" * is_warmup)

    def measure(self, cell: Cell) -> Sample:
        arguments = {key: value for key in ("op", "size") if (value := cell.get(key))}
        # A trial may connect and then fetch, and each has the whole timeout. To resume, it may
        # first have to do both for a ticket.
        waits = 4 if cell.session == RESUMED else 2
        return outcome.columns(
            cell,
            self.agent.ask(cell.trial, arguments, waits * self._timeout_s + SLACK_SECONDS),
            cost=self.board.kind.cost,
            aes_hardening=self.agent.greeting["aes_hardening"] == "1",
        )

    def _take_disturbances(self) -> str:
        seen = sorted(self._disturbances) + ["allocation-error"] * self.agent.ran_out_of_memory
        self._disturbances, self.agent.ran_out_of_memory = set(), False
        return " ".join(seen)

    def annotate(self, cell: Cell, result: Sample, *, is_warmup: bool, is_alive: bool) -> None:
        if self._route:
            result |= self._route.columns(cell)
        if (link := self.link) and link.channel is not None:
            result |= {key: getattr(link, key) for key in ("rssi_dbm", "channel", "power_save")}
        try:
            # A lost link shows as a failure or a repeat. Asking more often would slow the run.
            if is_alive and (result["status"] != "ok" or result.get("retransmissions")):
                self.bring_link_up()
        finally:
            # What happens during the warm-ups counts against the block too.
            if not is_warmup and (disturbances := self._take_disturbances()):
                result["disturbance"] = disturbances

    def check_services(self) -> None:
        if self._route:
            self._route.service.check()
