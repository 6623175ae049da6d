"""The server and the relays of a run, and bringing each booted board within their reach."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from qrig.build.firmware import Firmware
from qrig.campaign.campaign_file import Campaign
from qrig.campaign.rig_file import Rig
from qrig.core.cell import Cell
from qrig.core.checks import Check, attempt
from qrig.core.errors import InputError
from qrig.core.networks import Network
from qrig.device.faults import BoardFaultError, BoardUnusableError
from qrig.runner import provenance
from qrig.runner.sampler import Booted
from qrig.runner.workload import Runner, Stage
from qrig.store.manifest import Manifest, ServerRecord
from qrig.workloads.entropy.firmware import server_image
from qrig.workloads.entropy.planner import EntropyPlanner
from qrig.workloads.entropy.rig_settings import ORIGINAL_API, ServerSettings
from qrig.workloads.entropy.sampler import routes, service, trust
from qrig.workloads.entropy.sampler.sampler import ClientSampler
from qrig.workloads.entropy.sampler.server_checks import check_running_server, prove_reach
from qrig.workloads.entropy.sessions import PINNED
from qrig.workloads.entropy.trials import uses_server


def _try_server(rig: Rig) -> str:
    rig.server.check_reachable(rig.boards)
    trust.check_files(rig.table("server", ServerSettings))
    return f"the boards connect to {rig.server.resolve()}"


class EntropyRunner(Runner):
    def __init__(self, campaign: Campaign, rig: Rig, cells: Sequence[Cell]) -> None:
        super().__init__(campaign, rig, cells)
        self._planner = campaign.planner(EntropyPlanner)
        self._settings = rig.table("server", ServerSettings)
        self._uses_server = any(uses_server(cell.kind) for cell in cells)
        self._sigs = {cell.sig for cell in cells if cell.sig}
        self.service: service.Service | None = None  # a caller that has one may lend it
        self._routes: dict[str, routes.Route] = {}
        self._joined: set[str] = set()
        self._ways_proved: set[tuple[str, int, bool]] = set()  # a board, a port, and if relayed

    @classmethod
    def diagnose(cls, rig: Rig) -> list[Check]:
        return [attempt("server", partial(_try_server, rig))]

    @classmethod
    def local_images(cls) -> list[Firmware]:
        return [server_image()]

    def checks(self) -> list[Callable[[], object]]:
        boards = dict.fromkeys(cell.board for cell in self.cells)
        return [self._check_server, *(self.rig.boards[name].kind.network for name in boards)]

    def _check_server(self) -> None:
        self._settings.resolve()
        if self._settings.api == ORIGINAL_API and any(cell.path for cell in self.cells):
            raise InputError(
                f'server.api = "{ORIGINAL_API}" has no paths. Take `path` out of [matrix].'
            )
        if self._uses_server:
            self._settings.check_reachable(self.rig.boards)
            if self._settings.url:
                self._running_elsewhere()
        for board in dict.fromkeys(cell.board for cell in self.cells if cell.network):
            routes.relay_address(self.rig, board)

    def _running_elsewhere(self) -> service.Service:
        checked = [(cell.sig, cell.session) for cell in self.cells if cell.sig and cell.verify]
        verified = {sig for sig, session in checked if session != PINNED}
        pinned = {sig for sig, session in checked if session == PINNED}
        return service.running_elsewhere(
            self._settings, self._sigs, verified, pinned, self._planner.mtu
        )

    @property
    def _networks(self) -> dict[str, Network]:
        used, chosen = {cell.network for cell in self.cells}, self._planner.chosen_networks
        return {name: network for name, network in chosen.items() if network and name in used}

    def describe(self, manifest: Manifest) -> None:
        manifest.networks = self._networks
        if self._uses_server and self._settings.url:
            manifest.server = ServerRecord(image=None, source=None, url=self._settings.url)
        elif self._uses_server:
            record = provenance.image_record(image := server_image())
            manifest.server = ServerRecord(image=record, source=self._settings.source)
            manifest.libraries |= provenance.library_records([image])

    def _start(self, stack: contextlib.ExitStack, log: Path) -> service.Service:
        if self._settings.url:
            found = self._running_elsewhere()
        else:
            rounds, mtu = self.campaign.rounds, self._planner.mtu
            own = service.own_service(self._settings, self._sigs, rounds, mtu, log)
            found = stack.enter_context(own)
        return replace(found, least_retry_ms=self._planner.least_retry_ms)

    @contextlib.contextmanager
    def serving(self, stage: Stage) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            if self._uses_server:
                running = self.service = self.service or self._start(
                    stack, stage.logs / "server.log"
                )
                if not running.own:
                    with (stage.logs / "server-check.log").open("ab", buffering=0) as log:
                        check_running_server(running, stage.cells, log)
                self._routes = {cell.board: routes.Route(running) for cell in stage.cells}
                for board in dict.fromkeys(cell.board for cell in stage.cells if cell.network):
                    address = routes.relay_address(self.rig, board)
                    pcap_stem = stage.log_stem(board) if self._planner.pcap else None
                    self._routes[board] = stack.enter_context(
                        routes.relayed(running, address, self._networks, stage.seed, pcap_stem)
                    )
            yield

    def describe_services(self, manifest: Manifest) -> None:
        if self.service and self.service.own and manifest.server:
            manifest.server.source = self.service.own.source
            manifest.server.quantum = self.service.own.quantum

    def sampler(self, booted: Booted) -> ClientSampler:
        route = self._routes.get(booted.name)
        route = route and replace(route, as_the_board_sees=booted.board.kind.address_to_reach)
        sampler = ClientSampler(booted, route)
        try:
            sampler.bring_link_up()
        except BoardFaultError as fault:
            if fault.status == "no-wifi" and booted.name not in self._joined:
                # A setting is wrong, and the board has tried repeatedly.
                raise BoardUnusableError(str(fault)) from None
            raise
        self._joined.add(booted.name)
        for cell in (cell for cell in booted.cells if uses_server(cell.kind)):
            assert route
            way = booted.name, route.service.port_for(cell), cell.network is not None
            if way not in self._ways_proved:
                route.clear(cell)
                prove_reach(booted.agent, route.entrance(cell), cell, sampler.link)
                self._ways_proved.add(way)
        return sampler
