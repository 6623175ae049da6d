import contextlib
import time
from pathlib import Path
from typing import Annotated, Any

import typer

from qrig.api import relaying
from qrig.api.runs import choose_seed
from qrig.core.errors import InputError
from qrig.core.networks import SHIPPED, Network
from qrig.services.addresses import LOOPBACK
from qrig.services.relay.control import Relay

_CHECK_SECONDS = 0.25


def _setting(text: str) -> Any:
    return typer.Option(metavar="N", help=text, rich_help_panel="In each direction")


def _watch(running: Relay, rebind_every: float | None) -> None:
    rebound = time.monotonic()
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            time.sleep(min(_CHECK_SECONDS, rebind_every or _CHECK_SECONDS))
            if rebind_every and time.monotonic() - rebound >= rebind_every:
                running.rebind()
                rebound = time.monotonic()
            running.check()
    tally = running.tally()
    print(f"Datagrams delivered: {tally.delivered:,}. Lost: {tally.lost:,}.")


def relay(
    server: Annotated[str, typer.Argument(metavar="HOST:PORT", help="The server's UDP port.")],
    network: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"Start from one of: {', '.join(SHIPPED)}.")
    ] = None,
    bind: Annotated[str, typer.Option(metavar="ADDR", help="The address to listen on.")] = LOOPBACK,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes a free one.")
    ] = 0,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Repeat an earlier run's draws.")
    ] = None,
    pcap: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Capture what the clients see.")
    ] = None,
    rebind_every: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS", help="Change source port towards the server, as a NAT may."
        ),
    ] = None,
    delay_ms: Annotated[float | None, _setting("One way.")] = None,
    jitter_ms: Annotated[
        float | None, _setting("The most that is added to or taken from the delay.")
    ] = None,
    loss_percent: Annotated[float | None, _setting("Of IP packets.")] = None,
    reorder_percent: Annotated[float | None, _setting("Of datagrams, which are held back.")] = None,
    reorder_ms: Annotated[float | None, _setting("How long they are held back.")] = None,
    rate_mbit: Annotated[float | None, _setting("Megabits a second, with headers.")] = None,
    mtu: Annotated[
        int | None, _setting("The largest IP packet. Larger ones are fragmented.")
    ] = None,
) -> None:
    options = dict(locals())
    settings = relaying.network_from(network, {key: options[key] for key in Network.model_fields})
    if rebind_every is not None and not rebind_every >= 0.01:
        raise InputError("--rebind-every: give at least 0.01 seconds.")
    seed = choose_seed(seed)
    with (
        contextlib.suppress(KeyboardInterrupt),
        relaying.relay_to(server, settings, seed=seed, bind=bind, port=port, pcap=pcap) as running,
    ):
        print(f"Listening: {running.address}:{running.port}, seed {seed}", flush=True)
        _watch(running, rebind_every)
