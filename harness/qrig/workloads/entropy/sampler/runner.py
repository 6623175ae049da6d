"""The server and the relays of a run, and bringing each booted board within their reach."""

import contextlib
import hashlib
import ipaddress
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from qrig.build.application import Application
from qrig.build.firmware import Firmware
from qrig.campaign.campaign_file import Campaign
from qrig.campaign.rig_file import Rig
from qrig.core.cell import Cell
from qrig.core.checks import Check, attempt
from qrig.core.contents import ImageContents
from qrig.core.errors import InputError
from qrig.core.networks import Network
from qrig.device.faults import BoardFaultError, BoardUnusableError
from qrig.runner import bursts, provenance
from qrig.runner.sampler import Booted
from qrig.runner.workload import Runner, Stage
from qrig.store.manifest import Manifest, ServerRecord
from qrig.workloads.entropy.credentials import psks
from qrig.workloads.entropy.credentials.server_files import ServerFiles, read_server_files
from qrig.workloads.entropy.firmware import server_image
from qrig.workloads.entropy.planner import EntropyPlanner
from qrig.workloads.entropy.rig_settings import ORIGINAL_API, ServerSettings
from qrig.workloads.entropy.sampler import identities, routes, service
from qrig.workloads.entropy.sampler.sampler import ClientSampler
from qrig.workloads.entropy.sampler.server_checks import check_running_server, prove_reach
from qrig.workloads.entropy.sessions import PSK
from qrig.workloads.entropy.trials import uses_server

_WITH_IPV6 = ("-DCONFIG_NET_IPV6=y", "-DCONFIG_QRIG_IPV6=y")


def _try_server(rig: Rig) -> str:
    rig.server.check_reachable(rig.boards)
    files = read_server_files(rig.table("server", ServerSettings))
    for sig, chain in files.chains.items():
        files.name_for(sig)
        if files.cas:
            files.ca_for(sig, chain.ca_sig)
    return f"the boards connect to {rig.server.resolve()}"


class EntropyRunner(Runner):
    def __init__(self, campaign: Campaign, rig: Rig, cells: Sequence[Cell]) -> None:
        super().__init__(campaign, rig, cells)
        self._planner = campaign.planner(EntropyPlanner)
        self._settings = rig.table("server", ServerSettings)
        self._uses_server = any(uses_server(cell.kind) for cell in cells)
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

    @cached_property
    def _files(self) -> ServerFiles:
        return read_server_files(self._settings)

    @cached_property
    def _ip_version(self) -> int:
        return ipaddress.ip_address(self._settings.resolve()).version if self._uses_server else 4

    def application(self, contents: ImageContents) -> Application:
        usual = super().application(contents)
        return replace(usual, zephyr_options=_WITH_IPV6) if self._ip_version == 6 else usual

    def checks(self) -> list[Callable[[], object]]:
        boards = dict.fromkeys(cell.board for cell in self.cells)
        return [self._check_server, *(self.rig.boards[name].kind.network for name in boards)]

    def _check_server(self) -> None:
        self._settings.resolve()
        if self._settings.api == ORIGINAL_API and any(cell.path for cell in self.cells):
            raise InputError(
                f'server.api = "{ORIGINAL_API}" has no paths. Take `path` out of [matrix].'
            )
        if self._settings.own_resource and any(cell.path for cell in self.cells):
            raise InputError(
                "server.resource is all that a board asks for. Take `path` out of [matrix]."
            )
        if self._uses_server:
            self._settings.check_reachable(self.rig.boards)
            identities.check(self._files, list(self.cells))
        for board in dict.fromkeys(cell.board for cell in self.cells if cell.network):
            routes.relay_address(self.rig, board)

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
        if manifest.server:
            manifest.server.ip_version = self._ip_version
            manifest.server.certificates = {
                name: hashlib.sha256(pem).hexdigest() for name, pem in self._files.public.items()
            }
            if any(cell.session == PSK for cell in self.cells):
                psk = self._files.psk
                manifest.server.psk_bits = 8 * (len(psk.key) if psk else psks.RANDOM_BYTES)

    def _start(self, stack: contextlib.ExitStack, log: Path) -> service.Service:
        rounds, mtu = self.campaign.rounds, self._planner.mtu
        if self._settings.url:
            found = service.running_elsewhere(self._files, self.cells, mtu)
        else:
            own = service.own_service(self._files, self.cells, rounds, mtu, log)
            found = stack.enter_context(own)
        return replace(found, least_retry_ms=self._planner.least_retry_ms)

    def _keep_certificates(self, folder: Path) -> None:
        for name, pem in self._files.public.items():
            folder.mkdir(exist_ok=True)
            (folder / name).write_bytes(pem)

    @contextlib.contextmanager
    def serving(self, stage: Stage) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            if self._uses_server:
                self._keep_certificates(stage.logs.parent / "certificates")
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
        # Only now, since a meter's trace must have no pulse that is not a sample's.
        bursts.open_marker(booted.agent, booted.board)
        return sampler
