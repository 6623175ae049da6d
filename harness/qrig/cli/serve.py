import contextlib
import time
from pathlib import Path
from typing import Annotated

import typer

from qrig.api import serving
from qrig.services.server import LOOPBACK


def serve(
    source: Annotated[str, typer.Option(metavar="SPEC", help="Where bytes come from.")] = "system",
    bind: Annotated[str, typer.Option(metavar="ADDR", help="The address to listen on.")] = LOOPBACK,
    coap_port: Annotated[int, typer.Option(metavar="N", help="0 picks a free port.")] = 5683,
    coaps_port: Annotated[int, typer.Option(metavar="N", help="0 picks a free port.")] = 5684,
    pki: Annotated[
        Path, typer.Option(metavar="DIR", help="Certificates, made there on first use.")
    ] = Path("pki"),
) -> None:
    """Run the entropy server until Ctrl-C."""
    with (
        contextlib.suppress(KeyboardInterrupt),
        serving.serve(
            source=source, bind=bind, coap_port=coap_port, coaps_port=coaps_port, pki=pki
        ) as server,
    ):
        host = f"[{server.address}]" if ":" in server.address else server.address
        print(
            f"Source: {server.source} ({'quantum' if server.quantum else 'not quantum'})",
            f"Server names: {', '.join(server.names)}",
            f"CA certificates: {server.ca_file}",
            f"Listening: coap://{host}:{server.coap_port}/entropy?bytes=32",
            f"Listening: coaps://{host}:{server.coaps_port}/entropy?bytes=32",
            sep="\n",
            flush=True,
        )
        while True:
            server.check()
            time.sleep(0.25)
