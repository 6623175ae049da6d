"""A relay by itself, between any UDP client and its server."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import urlsplit

from qrig.core import files
from qrig.core.errors import InputError, QrigError
from qrig.core.names import choose
from qrig.core.networks import SHIPPED, Network
from qrig.services import addresses
from qrig.services.relay.control import Relay, running_relay
from qrig.services.relay.pcap import Address


def network_from(name: str | None, changes: Mapping[str, float | None]) -> Network:
    """A shipped network, or a perfect one, with the changes that are not None."""
    try:
        start = SHIPPED[choose(name, SHIPPED, "network")] if name is not None else Network()
    except ValueError as error:
        raise InputError(f"--network: {error}") from None
    given = {key: value for key, value in changes.items() if value is not None}
    return files.validate(Network, start.model_dump() | given, "the options")


def _server(typed: str) -> Address:
    with contextlib.suppress(ValueError):
        parts = urlsplit(typed if "://" in typed else f"//{typed}")
        if parts.hostname and parts.port:
            return addresses.resolve(parts.hostname, "the server"), parts.port
    raise InputError(f"give the server as HOST:PORT, not {typed[:80]!r}.")


@contextlib.contextmanager
def relay_to(
    server: str, network: Network, *, seed: int, bind: str, port: int, pcap: Path | None
) -> Iterator[Relay]:
    # The resolver takes an empty name for every address of this machine.
    if not bind.strip():
        raise InputError("--bind: give an address of this machine.")
    target, address = _server(server), addresses.resolve(bind, "--bind")
    if pcap and os.path.lexists(pcap):
        raise InputError(f"--pcap: {pcap} exists, and is never overwritten. Give another name.")
    with contextlib.ExitStack() as stack:
        is_shared = target[0] == address or bool({"0.0.0.0", "::"} & {target[0], address})
        if port == target[1] and is_shared and addresses.is_own(target[0]):
            raise InputError("--port: the relay would send to itself. Choose another port.")
        try:
            relay = stack.enter_context(running_relay(address, port, pcap=pcap))
        except QrigError as error:
            raise InputError(str(error)) from None
        relay.lead_to(target, network, seed)
        yield relay
