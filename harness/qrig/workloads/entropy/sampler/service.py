"""The server that a run uses, and how a board is pointed at it."""

import contextlib
import socket
import tempfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from qrig.core.cell import Cell
from qrig.core.errors import InputError, QrigError
from qrig.device.agent import Agent
from qrig.services import pki
from qrig.workloads.entropy.firmware import server_image
from qrig.workloads.entropy.planner import DEFAULT_MTU, LEAST_RETRY_MS
from qrig.workloads.entropy.rig_settings import ORIGINAL_API, SIG_PLACEHOLDER, ServerSettings
from qrig.workloads.entropy.sampler import trust
from qrig.workloads.entropy.server.process import Server, running_server
from qrig.workloads.entropy.server.settings import COAP_PORT
from qrig.workloads.entropy.server.sources import DEFAULT_CLAIM
from qrig.workloads.entropy.sessions import PINNED


class Identity(NamedTuple):
    name: str
    ca: bytes | None  # DER
    pin: bytes | None = None  # the SHA-256 of the server's own certificate


@dataclass(frozen=True)
class Service:
    """`address`, `coap_port` and `coaps_port` are public, through the `server` fixture."""

    address: str
    coap_port: int
    coaps_port: int
    identities: dict[str, list[Identity]]  # by signature, then by round
    mtu: int
    own: Server | None  # None if it was running already
    api: str | None
    least_retry_ms: int = LEAST_RETRY_MS

    def check(self) -> None:
        if self.own:
            self.own.check()

    def port_for(self, cell: Cell) -> int:
        return self.coaps_port if cell.sig else self.coap_port

    def point(self, agent: Agent, cell: Cell, block: int, timeout_s: float) -> None:
        rounds = self.identities[cell.sig] if cell.sig else [Identity("", None)]
        name, ca, pin = rounds[block % len(rounds)]
        if cell.session == PINNED:
            assert pin is not None
            agent.tell("pin", hex=pin.hex())
        elif cell.verify:
            assert ca is not None
            agent.load_ca(ca)
        agent.tell(
            "configure",
            address=socket.inet_aton(self.address).hex(),
            port=self.port_for(cell),
            kex=cell.kex,
            sig=cell.sig or "",
            name=name,
            verify=int(bool(cell.verify)),
            timeout_ms=round(timeout_s * 1000),
            least_retry_ms=self.least_retry_ms,
            **cell.departures,
            **({} if self.mtu == DEFAULT_MTU else {"mtu": self.mtu}),
            **({"mixed": 1} if cell.path == "mixed" else {}),
            **({"original": 1} if self.api == ORIGINAL_API else {}),
        )


def running_elsewhere(
    settings: ServerSettings,
    sigs: Collection[str],
    verified: Collection[str],
    pinned: Collection[str],
    mtu: int,
) -> Service:
    url = urlsplit(settings.url or "")
    assert url.hostname
    assert url.port
    if verified and not settings.ca:
        raise InputError("server.ca: verifying needs the running server's CA certificate file.")
    if pinned and not settings.certificate:
        raise InputError(
            "server.certificate: pinned sessions need a file with the running server's own "
            "certificate."
        )
    identities = {
        sig: [
            Identity(
                (settings.name or url.hostname).replace(SIG_PLACEHOLDER, sig),
                trust.ca_for(Path(settings.ca), sig) if settings.ca and sig in verified else None,
                trust.pin_for(Path(settings.certificate or ""), sig) if sig in pinned else None,
            )
        ]
        for sig in sigs
    }
    coap_port = settings.coap_port or COAP_PORT
    return Service(settings.resolve(), coap_port, url.port, identities, mtu, None, settings.api)


@contextlib.contextmanager
def own_service(
    settings: ServerSettings, sigs: Collection[str], rounds: int, mtu: int, log: Path | None
) -> Iterator[Service]:
    # What checking a certificate costs depends on its key. With new ones for every round, that
    # shows in the intervals instead of hiding as a bias of the whole run. The server needs one
    # certificate even if every cell is plain CoAP.
    names = {
        sig: [f"{sig}.{block:02}.{pki.DOMAIN}" for block in range(rounds)]
        for sig in sorted(sigs or {"ecdsa-p256"})
    }
    address, program = settings.resolve(), server_image().build()
    with contextlib.ExitStack() as stack:
        # The keys are deleted once the server has read them. Run folders get shared.
        with tempfile.TemporaryDirectory(prefix="qrig-pki-") as folder:
            made = pki.create(Path(folder), {name: sig for sig in names for name in names[sig]})
            identities = {
                sig: [Identity(n, made.ca(n), made.pin(n)) for n in names[sig]] for sig in names
            }
            server = stack.enter_context(
                running_server(
                    program,
                    made,
                    bind=settings.bind,
                    coap_port=settings.coap_port or 0,
                    coaps_port=settings.coaps_port or 0,
                    source=settings.source,
                    claim=settings.claim or DEFAULT_CLAIM,
                    mtu=mtu,
                    # A limit would be measured as the board's failure.
                    rate_limit=0,
                    byte_limit=0,
                    verbose=log is not None,
                    log=log,
                )
            )
        if server.trouble:
            raise QrigError(f"server.source gives no bytes: {server.trouble}")
        ports = server.coap_port, server.coaps_port
        yield Service(address, *ports, identities, mtu, server, settings.api)
