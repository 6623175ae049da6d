"""How one board gets to the server: straight, or through a relay of its own."""

import contextlib
import ipaddress
import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from qrig.campaign.rig_file import Rig
from qrig.core.cell import Cell
from qrig.core.errors import InputError
from qrig.core.networks import Network
from qrig.services import addresses
from qrig.services.relay.control import Relay, running_relay
from qrig.workloads.entropy.rig_settings import ServerSettings
from qrig.workloads.entropy.sampler.service import Service

# A board has one session at a time. The sooner an old one is forgotten, the smaller the chance
# that a new one draws its port and is taken for it.
_CLIENTS_REMEMBERED = 8


def relay_address(rig: Rig, board: str) -> str:
    """Loopback, unless the board is a real one."""
    settings = rig.boards[board]
    if not settings.kind.is_elsewhere(settings):
        return addresses.loopback_like(rig.server.resolve())
    address = rig.table("server", ServerSettings).relay_bind or rig.server.resolve()
    parsed = ipaddress.ip_address(address)
    if parsed.is_loopback or parsed.is_unspecified or not addresses.is_own(address):
        mine = " or ".join(addresses.own_addresses())
        raise InputError(
            f"server.relay_bind: the relay runs on this machine, and {board} cannot reach it at "
            f"{address}. Set this to an address on the boards' network"
            + (f", such as {mine}." if mine else ".")
        )
    return address


@dataclass(frozen=True)
class Route:
    service: Service
    relay: Relay | None = None
    networks: Mapping[str, Network] = field(default_factory=dict)
    seed: int = 0
    as_the_board_sees: Callable[[str], str] = str

    def entrance(self, cell: Cell) -> Service:
        """The service, at the address that the board is to use for this cell."""
        service = self.service
        if cell.network is not None:
            assert self.relay
            port = self.relay.port
            service = replace(service, address=self.relay.address, coap_port=port, coaps_port=port)
        return replace(service, address=self.as_the_board_sees(service.address))

    def clear(self, cell: Cell) -> None:
        """For a check, which must not fail by chance."""
        if cell.network:
            self._lead(cell, Network(), "", capture=False)

    def begin(self, cell: Cell, attempt: str) -> None:
        """Each attempt has its own draws, so a resumed run loses what the whole one would have."""
        if cell.network:
            # Configurations share them, which takes much of the luck out of their differences.
            seed = f"{self.seed}/{cell.board}/{cell.trial}/{cell.network}/{attempt}"
            # Plain CoAP would put fetched entropy into a folder that gets shared.
            self._lead(cell, self.networks[cell.network], seed, capture=bool(cell.session))

    def columns(self, cell: Cell) -> dict[str, int]:
        """Of the attempt that has just ended."""
        if not (cell.network and self.relay):
            return {}
        tally = self.relay.tally()
        return {"relay_lost": tally.lost, "relay_late_us": tally.late_us}

    def _lead(self, cell: Cell, network: Network, seed: str, *, capture: bool) -> None:
        assert self.relay
        server = self.service.address, self.service.port_for(cell)
        self.relay.lead_to(server, network, seed, capture=capture)


def _unused_pcap(stem: Path) -> Path:
    """A resumed run starts a file of its own."""
    paths = (Path(f"{stem}.{number}.pcap") for number in itertools.count(1))
    return next(path for path in paths if not path.exists())


@contextlib.contextmanager
def relayed(
    service: Service,
    address: str,
    networks: Mapping[str, Network],
    seed: int,
    pcap_stem: Path | None,
) -> Iterator[Route]:
    pcap = _unused_pcap(pcap_stem) if pcap_stem else None
    with running_relay(address, pcap=pcap, most_clients=_CLIENTS_REMEMBERED) as relay:
        yield Route(service, relay, networks, seed)
