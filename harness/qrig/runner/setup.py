"""The cells of a run, with the boards and images that they need on this machine."""

import contextlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from qrig.boards.zephyr.esp32.port import check_access
from qrig.build import tools
from qrig.build.firmware import Firmware
from qrig.build.images import server_image
from qrig.campaign.campaign_file import Campaign
from qrig.campaign.rig_file import Rig
from qrig.core import threads
from qrig.core.cell import Cell
from qrig.core.contents import Contents
from qrig.core.errors import InputError
from qrig.core.networks import Network
from qrig.device.faults import BoardUnusableError
from qrig.runner.turns import Turns
from qrig.trials import TRIALS
from qrig.workloads.entropy.rig_settings import ORIGINAL_API
from qrig.workloads.entropy.sampler import routes, service
from qrig.workloads.entropy.sessions import PINNED
from qrig.workloads.qkd import dimensions as hybrid
from qrig.workloads.qkd.sampler.link import external_managers


def tools_for(rig: Rig) -> list[tools.Tool]:
    per_board = (tool for board in rig.boards.values() for tool in board.kind.tools_for(board))
    return list(dict.fromkeys([*tools.ALWAYS_NEEDED, *per_board]))


def look_at_boards(rig: Rig) -> dict[str, str]:
    """Why each board that turns out to be of no use is so."""

    def trouble(name: str) -> str | None:
        try:
            rig.boards[name].kind.look_at(rig.boards[name])
        except BoardUnusableError as error:
            return str(error)
        return None

    troubles = threads.side_by_side([partial(trouble, name) for name in rig.boards])
    return {name: why for name, why in zip(rig.boards, troubles, strict=True) if why}


def firmware_for(
    campaign: Campaign, rig: Rig, cells: Sequence[Cell]
) -> dict[tuple[str, Contents], Firmware]:
    wanted = ((cell.board, rig.image_for(cell)) for cell in cells)
    return {
        (name, contents): rig.boards[name].kind.firmware(
            rig.boards[name], contents, campaign.recipes.get(contents.profile)
        )
        for name, contents in dict.fromkeys(wanted)
    }


def _port_troubles(rig: Rig) -> Iterator[str]:
    for name, board in rig.boards.items():
        try:
            if board.port and "://" not in board.port:
                check_access(board.port)
        except BoardUnusableError as error:
            yield f"{name}: {error}."


class Setup:
    """Raises InputError with everything that is missing, so that it can be put right at once."""

    def __init__(self, campaign: Campaign, rig: Rig, cells: Sequence[Cell]) -> None:
        self.campaign = campaign
        self.cells = cells
        self.rig = rig.select(list({cell.board for cell in cells}))
        self.uses_server = any(TRIALS[cell.trial].uses_server for cell in cells)
        self.server = server_image() if self.uses_server and not rig.server.url else None
        self.firmware: dict[tuple[str, Contents], Firmware] = {}
        self.unusable: dict[str, str] = {}  # why, by board. These have no firmware

        checks: list[Callable[[], object]] = [self._choose_firmware, self._check_server]
        if any(cell.trial == hybrid.TRIAL for cell in cells):
            checks.append(self._check_hybrid)
        on_the_air = dict.fromkeys(
            cell.board for cell in cells if not Contents.of(cell, per_config=False).application
        )
        checks += [self.rig.boards[name].kind.network for name in on_the_air]
        missing = []
        for check in checks:
            try:
                check()
            except InputError as error:
                missing.append(str(error))
        if missing:
            raise InputError("\n".join([*dict.fromkeys(missing), *_port_troubles(self.rig)]))

    def _choose_firmware(self) -> None:
        tools.require(tools_for(self.rig))
        self.unusable = look_at_boards(self.rig)
        cells = [cell for cell in self.cells if cell.board not in self.unusable]
        self.firmware = firmware_for(self.campaign, self.rig, cells)

    def _check_server(self) -> None:
        service.resolve_address(self.rig.server)
        if self.rig.server.api == ORIGINAL_API and any(cell.path for cell in self.cells):
            raise InputError(
                f'server.api = "{ORIGINAL_API}" has no paths. Take `path` out of [matrix].'
            )
        if self.uses_server:
            service.check_reachable(self.rig)
            if self.rig.server.url:
                self._running_elsewhere()
        for board in dict.fromkeys(cell.board for cell in self.cells if cell.network):
            routes.relay_address(self.rig, board)

    def _check_hybrid(self) -> None:
        tools.require([tools.JANSSON])
        if self.rig.server.url:
            raise InputError(
                "server.url: the hybrid trial has a server of its own, on this machine. Use a rig "
                "file with `bind` in its place."
            )
        service.check_reachable(self.rig.select([c.board for c in self.cells if c.tls]))
        external_managers(self.rig.qkd)

    def _running_elsewhere(self) -> service.Service:
        checked = [(cell.sig, cell.session) for cell in self.cells if cell.sig and cell.verify]
        verified = {sig for sig, session in checked if session != PINNED}
        pinned = {sig for sig, session in checked if session == PINNED}
        return service.running_elsewhere(
            self.rig.server, self._sigs, verified, pinned, self.campaign.mtu
        )

    @property
    def _sigs(self) -> set[str]:
        return {cell.sig for cell in self.cells if cell.sig}

    @property
    def networks(self) -> dict[str, Network]:
        used, chosen = {cell.network for cell in self.cells}, self.campaign.chosen_networks
        return {name: network for name, network in chosen.items() if network and name in used}

    @property
    def rounds(self) -> int:
        return min(self.campaign.boots, self.campaign.iterations)

    def build(self, boards: Collection[str]) -> None:
        for (board, _), image in self.firmware.items():
            if board in boards:
                image.build()

    def build_own_profiles(self) -> None:
        """One that does not build is bad input, which must leave no run folder behind."""
        for (_, contents), image in self.firmware.items():
            if contents.profile in self.campaign.recipes:
                # A board that is at fault is given up when its turn comes.
                with Turns().take(alone=False), contextlib.suppress(BoardUnusableError):
                    image.build()

    @contextlib.contextmanager
    def serve(self, log: Path) -> Iterator[service.Service | None]:
        """Gives None if no trial uses a server."""
        with contextlib.ExitStack() as stack:
            if self.server:
                settings, mtu = self.rig.server, self.campaign.mtu
                own = service.own_service(settings, self._sigs, self.rounds, mtu, log)
                found: service.Service | None = stack.enter_context(own)
            else:
                found = self._running_elsewhere() if self.uses_server else None
            yield found and replace(found, least_retry_ms=self.campaign.least_retry_ms)
