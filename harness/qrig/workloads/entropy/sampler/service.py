"""The server that a run uses, and how a board is pointed at it."""

import contextlib
import hashlib
import ipaddress
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

from qrig.core.cell import Cell
from qrig.core.errors import QrigError
from qrig.core.profiles import FAST
from qrig.device import seal
from qrig.device.agent import Agent
from qrig.device.target import targets
from qrig.services import pki
from qrig.workloads.entropy.credentials import psks
from qrig.workloads.entropy.credentials.folder import private_folder, save_chains
from qrig.workloads.entropy.credentials.known_keys import known_key
from qrig.workloads.entropy.credentials.psks import Psk
from qrig.workloads.entropy.credentials.server_files import ServerFiles, as_der
from qrig.workloads.entropy.deployments import Deployment
from qrig.workloads.entropy.firmware import server_image
from qrig.workloads.entropy.planner import DEFAULT_MTU, LEAST_RETRY_MS
from qrig.workloads.entropy.rig_settings import ORIGINAL_API, ServerSettings
from qrig.workloads.entropy.sampler import identities
from qrig.workloads.entropy.sampler.identities import Identities, Identity, OwnIdentities
from qrig.workloads.entropy.server.process import Access, Server, running_server
from qrig.workloads.entropy.server.settings import COAP_PORT
from qrig.workloads.entropy.server.sources import DEFAULT_CLAIM
from qrig.workloads.entropy.sessions import KNOWN, PINNED, PSK


def _escaped(text: str) -> str:
    """An argument on the console has no spaces."""
    return quote(text, safe="/?&={}:")


def give_secret(agent: Agent, secret: bytes, identity: str | None = None) -> None:
    """With an identity it is a pre-shared key, and otherwise a certificate's."""
    __tracebackhide__ = True
    if agent.holds.get("unseal") == secret:
        return
    agent.transcript.hide(secret)
    purpose = seal.Purpose.PSK if identity else seal.Purpose.CLIENT_KEY
    agent.load("secret", seal.seal(seal.fresh_key(agent, "key"), purpose, secret), is_secret=True)
    agent.tell("unseal", **{"identity": _escaped(identity)} if identity else {})
    agent.holds["unseal"] = secret


@dataclass(frozen=True)
class Service:
    """`address`, `coap_port` and `coaps_port` are public, through the `server` fixture."""

    address: str
    coap_port: int
    coaps_port: int
    settings: ServerSettings
    identities: Identities
    psk: Psk | None
    mtu: int
    own: Server | None  # None if it was running already
    least_retry_ms: int = LEAST_RETRY_MS

    def check(self) -> None:
        if self.own:
            self.own.check()

    def serves(self, cell: Cell) -> bool:
        return not cell.sig or Deployment.of(cell) in self.identities

    def port_for(self, cell: Cell) -> int:
        return self.coaps_port if cell.session else self.coap_port

    def _give_credentials(self, agent: Agent, cell: Cell, identity: Identity) -> None:
        if cell.session == PSK:
            assert self.psk
            give_secret(agent, self.psk.key, self.psk.identity)
        elif cell.session == PINNED:
            assert identity.own
            agent.tell("pin", hex=hashlib.sha256(as_der(identity.own)).hexdigest())
        elif cell.session == KNOWN:
            assert identity.own
            # Only our arithmetic reads the tables, and for P-256 only on 32-bit boards.
            is_32_bit = targets()[cell.target].capabilities.is_32_bit
            is_read = cell.built_as == FAST and (is_32_bit or cell.sig.startswith("ml-dsa"))
            agent.load("ca", known_key(identity.own, cell.sig, is_prepared=is_read))
        elif cell.verify:
            assert identity.ca
            agent.load("ca", identity.ca)
        if identity.client:
            agent.load("client", identity.client.chain)
            give_secret(agent, identity.client.key)

    def point(self, agent: Agent, cell: Cell, block: int, timeout_s: float) -> None:
        rounds = self.identities[Deployment.of(cell)] if cell.sig else [Identity("", None)]
        identity, resource = rounds[block % len(rounds)], self.settings.own_resource
        self._give_credentials(agent, cell, identity)
        optional = {
            **{key: cell.departures.get(key) for key in ("session", "cipher")},
            "mtu": self.mtu != DEFAULT_MTU and self.mtu,
            "mixed": int(cell.path == "mixed"),
            "original": int(self.settings.api == ORIGINAL_API),
            "mutual": int(identity.client is not None),
            "handshake_only": int(self.settings.is_handshake_only),
            "sni": identity.sni,
            "resource": resource and _escaped(resource),
        }
        agent.tell(
            "configure",
            address=ipaddress.ip_address(self.address).packed.hex(),
            port=self.port_for(cell),
            kex=cell.kex,
            sig=cell.sig or "",
            name=_escaped(identity.name),
            verify=int(bool(cell.verify)),
            timeout_ms=round(timeout_s * 1000),
            least_retry_ms=self.least_retry_ms,
            **{key: value for key, value in optional.items() if value},
        )


def running_elsewhere(files: ServerFiles, cells: Sequence[Cell], mtu: int) -> Service:
    settings = files.settings
    ports = settings.coap_port or COAP_PORT, urlsplit(settings.url or "").port or 0
    known = identities.for_running_server(files, list(cells))
    return Service(settings.resolve(), *ports, settings, known, files.psk, mtu, None)


@contextlib.contextmanager
def own_service(
    files: ServerFiles, cells: Sequence[Cell], rounds: int, mtu: int, log: Path | None
) -> Iterator[Service]:
    settings = files.settings
    address, program = settings.resolve(), server_image().build()
    made, psk = OwnIdentities(files, list(cells), rounds), files.psk or Psk.random("board")
    with contextlib.ExitStack() as stack:
        # The keys are deleted once the server has read them. Run folders get shared.
        with private_folder() as folder:
            pki.replace(folder / "psks", psks.as_file([psk]), 0o600)
            server = stack.enter_context(
                running_server(
                    program,
                    save_chains(folder, made.chains, made.client_cas),
                    access=Access(psks=folder / "psks"),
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
        yield Service(address, *ports, settings, made.for_boards, psk, mtu, server)
