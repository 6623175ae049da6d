"""The run's own server, and how a board is pointed at it."""

import contextlib
import ipaddress
import socket
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from qrig.boards.agent import Agent
from qrig.campaign.rig_file import ServerSettings
from qrig.common.cell import Cell
from qrig.common.errors import InputError
from qrig.runner.provenance import Setup
from qrig.services import pki
from qrig.services.server import LOOPBACK, Server, running_server


def resolve_address(settings: ServerSettings) -> str:
    """The IPv4 address that the boards connect to."""
    listens_everywhere = ipaddress.ip_address(settings.bind).is_unspecified
    if settings.address is None:
        return LOOPBACK if listens_everywhere else settings.bind
    try:
        address = socket.gethostbyname(settings.address)
    except (OSError, UnicodeError) as error:
        raise InputError(f"server.address: cannot resolve {settings.address!r}: {error}") from error
    if not listens_everywhere and address != settings.bind:
        raise InputError(
            f"server.address is {address}, but the server listens only on {settings.bind}. "
            f'Set server.bind to "{address}" or "0.0.0.0".'
        )
    return address


def _server_name(sig: str, block: int) -> str:
    # What checking a certificate costs depends on its key. With new ones for every round, that
    # shows in the intervals instead of hiding as a bias of the whole run.
    return f"{sig}.{block:02}.{pki.DOMAIN}"


@dataclass(frozen=True)
class Service:
    server: Server
    address: str
    cas: dict[str, bytes]  # by server name
    timeout_s: float

    def point(self, agent: Agent, cell: Cell, block: int) -> None:
        name = _server_name(cell.sig, block) if cell.sig else ""
        if cell.verify:
            agent.load_ca(self.cas[name])
        agent.tell(
            "configure",
            address=socket.inet_aton(self.address).hex(),
            port=self.server.coaps_port if cell.sig else self.server.coap_port,
            kex=cell.kex,
            sig=cell.sig or "",
            name=name,
            verify=int(bool(cell.verify)),
            timeout_ms=round(self.timeout_s * 1000),
        )


@contextlib.contextmanager
def running_service(setup: Setup, address: str, log: Path) -> Iterator[Service | None]:
    """Gives None if no trial uses a server."""
    if setup.server is None:
        yield None
        return
    # The server needs one certificate even if every cell is plain CoAP.
    sigs = {cell.sig for cell in setup.cells if cell.sig} or {"ecdsa-p256"}
    rounds = range(setup.campaign.boots)
    names = {_server_name(sig, block): sig for sig in sorted(sigs) for block in rounds}
    with contextlib.ExitStack() as stack:
        # The keys are deleted once the server has read them. Run folders get shared.
        with tempfile.TemporaryDirectory(prefix="qrig-pki-") as folder:
            certificates = pki.create(Path(folder), names)
            cas = {name: certificates.ca(name) for name in names}
            server = stack.enter_context(
                running_server(setup.server.path, certificates, bind=setup.rig.server.bind, log=log)
            )
        yield Service(server, address, cas, setup.campaign.timeout_s)
