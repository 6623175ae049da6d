"""The entropy server on its own."""

import contextlib
import ipaddress
from collections.abc import Iterator
from pathlib import Path

from qrig.build import tools
from qrig.build.images import server_image
from qrig.common.errors import InputError
from qrig.common.names import choose
from qrig.services.pki import open_or_create
from qrig.services.server import LOOPBACK, SOURCES, Server, running_server


@contextlib.contextmanager
def serve(
    *,
    source: str = "system",
    bind: str = LOOPBACK,
    coap_port: int = 5683,
    coaps_port: int = 5684,
    pki: str | Path = "pki",
) -> Iterator[Server]:
    """Runs the server for the length of a `with` block. Port 0 picks a free one."""
    try:
        choose(source, SOURCES, "source")
    except ValueError as error:
        raise InputError(f"--source: {error}") from None
    try:
        address = ipaddress.ip_address(LOOPBACK if bind.lower() == "localhost" else bind)
    except ValueError:
        raise InputError(f"--bind: {bind!r} is not an IP address, such as 0.0.0.0.") from None
    for option, port in (("--coap-port", coap_port), ("--coaps-port", coaps_port)):
        if not 0 <= port <= 65535:
            raise InputError(f"{option}: {port} is not a port. Give 0 to 65535.")
    if coap_port == coaps_port != 0:
        raise InputError(f"--coap-port and --coaps-port are both {coap_port}. They must differ.")
    tools.require(tools.ALWAYS_NEEDED)
    certificates = open_or_create(Path(pki))
    with running_server(
        server_image().build(),
        certificates,
        bind=str(address),
        coap_port=coap_port,
        coaps_port=coaps_port,
    ) as server:
        yield server
