"""Trying the server before a campaign, so that a wrong setting is named and not measured."""

import logging
from collections.abc import Mapping, Sequence
from typing import IO

from qrig.boards.host import target as host
from qrig.boards.host.settings import HostSettings
from qrig.core.cell import Cell
from qrig.core.errors import QrigError
from qrig.device.agent import Agent
from qrig.device.faults import BoardUnusableError
from qrig.device.wifi import LinkState
from qrig.workloads.entropy.sampler import outcome
from qrig.workloads.entropy.sampler.service import Service
from qrig.workloads.entropy.sessions import PINNED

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


def check_running_server(service: Service, cells: Sequence[Cell], log: IO[bytes]) -> None:
    """Somebody else's server gets one handshake of each configuration, from this machine."""
    # The fast image has every cipher.
    secured = {
        (c.configuration, c.session, c.cipher): c.but(profile="fast", base_profile=None)
        for c in cells
        if c.sig
    }
    if not secured:
        return
    image = host.TARGET.image("fast")
    image.build()
    with host.TARGET.attach("check", HostSettings(), log) as device, device.boot(image) as agent:
        for cell in secured.values():
            reply = _try(agent, service, cell)
            if _heard_nothing(reply):
                return  # the boards may have a route that we lack, and each will show that
            if reply["status"] == "ok":
                continue
            if _cannot_reassemble(agent, service, cell):
                raise QrigError(
                    f"fragmentation: at an MTU of {service.mtu:,} bytes the ClientHello for "
                    f"{cell.kex} takes several datagrams, and the server does not reassemble "
                    "them. Raise the campaign's `mtu`, leave that key exchange out, or enable "
                    "reassembly in the server (in wolfSSL, WOLFSSL_DTLS_CH_FRAG)."
                )
            cause = outcome.columns(cell, reply, cost="time_us", aes_hardening=False)["error"]
            _log.warning(
                "%s fails against this server: %s. Check `ca` and `name` under [server]%s.",
                *("/".join([cell.configuration, *cell.departures.values()]), cause),
                ", and `certificate`" if cell.session == PINNED else "",
            )
