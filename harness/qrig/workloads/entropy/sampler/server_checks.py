"""Trying the server before a campaign, so that a wrong setting is named and not measured."""

import contextlib
import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import IO

from qrig.boards.host import target as host
from qrig.boards.host.settings import HostSettings
from qrig.core.cell import Cell
from qrig.core.errors import QrigError
from qrig.device.agent import Agent
from qrig.device.faults import BoardUnusableError
from qrig.device.wifi import LinkState
from qrig.workloads.entropy import deployments
from qrig.workloads.entropy.sampler import outcome
from qrig.workloads.entropy.sampler.service import Service
from qrig.workloads.entropy.sessions import KNOWN, PINNED, PSK

_log = logging.getLogger(__name__)
_SECONDS = 5
_ATTEMPTS = 2
_NOT_HEARD = ("timeout", "unreachable", "network-error")
# The first hello, and at least two datagrams of the second.
_DATAGRAMS_OF_A_SPLIT_HELLO = 3
_SMALL_KEY_EXCHANGES = ("x25519", "p256")


def _try(agent: Agent, service: Service, cell: Cell) -> dict[str, str]:
    service.point(agent, cell, 0, _SECONDS)
    return agent.ask("handshake", {"size": cell.size}, 2 * _SECONDS + 20)


def _simplest(cell: Cell) -> Cell:
    """A handshake that needs nothing but the server's answers."""
    if cell.session == PSK:
        return cell.but(cipher=None)
    return cell.but(verify=False, session=None, cipher=None)


def _heard_nothing(reply: Mapping[str, str]) -> bool:
    received = reply.get("first_response_rx_datagrams", reply.get("rx_datagrams"))
    return reply["status"] in _NOT_HEARD and received == "0"


def prove_reach(agent: Agent, service: Service, cell: Cell, link: LinkState | None) -> None:
    """Any answer is proof. What else goes wrong is for the samples to record."""
    for _ in range(_ATTEMPTS):
        if not _heard_nothing(reply := _try(agent, service, _simplest(cell))):
            return
    service.check()
    origin = f" from its address {link.address}" if link else ""
    way = "through the relay at" if cell.network else "at"
    raise BoardUnusableError(
        f"it cannot reach the server {way} {service.address}, UDP port {service.port_for(cell)},"
        f"{origin} ({reply['status']}). Check [server] in the rig file, any firewall, and that "
        "the access point lets its clients talk to others"
    )


def _cannot_reassemble(agent: Agent, service: Service, cell: Cell) -> bool:
    """A hello that went out in pieces fails, where one that fits a datagram does not."""
    unverified = _simplest(cell)
    reply = _try(agent, service, unverified)
    first_sendings = int(reply["tx_datagrams"]) - int(reply["retransmissions"])
    if "negotiated_kex" in reply or first_sendings < _DATAGRAMS_OF_A_SPLIT_HELLO:
        return False
    smaller = (unverified.but(kex=kex) for kex in _SMALL_KEY_EXCHANGES)
    return any("negotiated_kex" in _try(agent, service, each) for each in smaller)


def _advice(cell: Cell, reply: Mapping[str, str], status: object) -> str:
    has_hung_up = status == "refused" and reply.get("detail") == "0"  # with close_notify
    if "negotiated_kex" in reply and (status in _NOT_HEARD or has_hung_up):
        return 'The handshake was made. If the server has no CoAP, set protocol = "dtls"'
    if status == "error-reply":
        return "Check `resource` and `api`"
    if cell.session == PSK:
        return "Check `psk`"
    keys = ["ca", "name", *["certificate"] * (cell.session in (PINNED, KNOWN))]
    keys += ["client_chain"] * (status == "refused")
    return f"Check {', '.join(f'`{key}`' for key in keys[:-1])} and `{keys[-1]}`"


def _judge(agent: Agent, service: Service, cell: Cell, reply: Mapping[str, str]) -> None:
    sample = outcome.columns(cell, reply, cost="time_us", aes_hardening=False)
    if sample["status"] == "ok":
        return
    if sample["status"] == "wrong-version":
        raise QrigError(f"server.url: {sample['error']}.")
    if _cannot_reassemble(agent, service, cell):
        raise QrigError(
            f"fragmentation: at an MTU of {service.mtu:,} bytes the ClientHello for "
            f"{cell.kex} takes several datagrams, and the server does not reassemble "
            "them. Raise the campaign's `mtu`, leave that key exchange out, or enable "
            "reassembly in the server (in wolfSSL, WOLFSSL_DTLS_CH_FRAG)."
        )
    _log.warning(
        "%s fails against this server: %s. %s under [server].",
        *(cell.full_configuration, sample["error"], _advice(cell, reply, sample["status"])),
    )


@contextlib.contextmanager
def _client_for(cells: Sequence[Cell], log: IO[bytes]) -> Iterator[Agent]:
    """The fast image has every cipher."""
    extras = {extra for cell in cells for extra in deployments.extras(cell, per_config=False)}
    image = host.TARGET.image("fast", extras=tuple(sorted(extras)))
    image.build()
    with host.TARGET.attach("check", HostSettings(), log) as device, device.boot(image) as agent:
        yield agent


def check_running_server(service: Service, cells: Sequence[Cell], log: IO[bytes]) -> None:
    """Somebody else's server gets one handshake of each configuration, from this machine."""
    secured = {
        (c.full_configuration, c.cipher): c.but(profile="fast", base_profile=None)
        for c in cells
        if c.session
    }
    if not secured:
        return
    with _client_for(list(secured.values()), log) as agent:
        for cell in secured.values():
            if _heard_nothing(reply := _try(agent, service, cell)):
                return  # the boards may have a route that we lack, and each will show that
            _judge(agent, service, cell, reply)
