import contextlib
import os
import socket
import time
from pathlib import Path
from typing import Annotated, Any

import typer

from qrig.cli.terminal import AlarmBitsOption, ClaimOption, PkiOption, SourceOption, err
from qrig.services.addresses import LOOPBACK, with_port
from qrig.workloads.entropy.server import api as serving
from qrig.workloads.entropy.server.process import Server
from qrig.workloads.entropy.server.settings import COAP_PORT, COAPS_PORT, HTTP_PORT
from qrig.workloads.entropy.server.sources import DEFAULT_ALARM_BITS, DEFAULT_CLAIM, SYSTEM


def _listening(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Listening")


def _access(text: str, *names: str, metavar: str | None = "N") -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel="Access")


def _announce(server: Server, *, fallback: bool) -> None:
    lines = [
        f"Source: {server.source} ({'quantum' if server.quantum else 'not quantum'})",
        f"Server names: {', '.join(server.names)}",
        *[f"CA certificates: {server.ca_file}"] * bool(server.ca_file),
    ]
    for scheme, address, port in (
        ("coap", server.plain_address, server.coap_port),
        ("coaps", server.address, server.coaps_port),
        ("http", server.plain_address, server.http_port),
        ("https", server.address, server.https_port),
    ):
        if port:
            lines.append(f"Listening: {scheme}://{with_port(address, port)}/entropy?bytes=32")
    print(*lines, sep="\n", flush=True)
    if server.trouble:
        meanwhile = "come from the system pool" if fallback else "are refused"
        message = (
            f"The source gives no bytes: {server.trouble}. Until it does, requests {meanwhile}."
        )
        err.print(message, style="yellow", soft_wrap=True)


def _tell_systemd() -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link:
            link.sendto(b"READY=1", "\0" + address[1:] if address[0] == "@" else address)


def serve(
    source: SourceOption = SYSTEM,
    claim: ClaimOption = DEFAULT_CLAIM,
    alarm_bits: AlarmBitsOption = DEFAULT_ALARM_BITS,
    fallback: Annotated[
        bool, typer.Option("--fallback", help="Serve the system pool, labelled, when it fails.")
    ] = False,
    feed_kernel: Annotated[
        int, typer.Option(metavar="SECONDS", help="Feed the kernel's pool this often. 0 is never.")
    ] = 0,
    pki: PkiOption = Path("pki"),
    chain: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Your own certificate and its CAs, in place of --pki."),
    ] = None,
    key: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Its key. Both are repeatable.")
    ] = None,
    workers: Annotated[int, typer.Option(metavar="N", help="Threads for each front end.")] = 1,
    verbose: Annotated[bool, typer.Option("--verbose", help="Log failed handshakes.")] = False,
    bind: Annotated[str, _listening("ADDR", "The address to listen on.")] = LOOPBACK,
    plain_bind: Annotated[
        str | None, _listening("ADDR", "Another for plain CoAP and HTTP.")
    ] = None,
    coap_port: Annotated[int, _listening("N", "0 picks a free port, here and below.")] = COAP_PORT,
    coaps_port: Annotated[int, _listening("N", "DTLS 1.3.")] = COAPS_PORT,
    http_port: Annotated[
        int | None, _listening("N", f"Default: {HTTP_PORT}, or a free one if CoAP's is moved.")
    ] = None,
    https_port: Annotated[int | None, _listening("N", "Start nginx on this port.")] = None,
    proxy_backend: Annotated[
        str | None, _listening("URL", "Forward Proxy-Uri requests to this HTTP server.")
    ] = None,
    group: Annotated[
        list[str] | None,
        _access("Allow only this key exchange, or `post-quantum`. Repeatable.", metavar="KEX"),
    ] = None,
    client_auth: Annotated[
        bool,
        _access("Require a certificate from `qrig pki client`.", "--client-auth", metavar=None),
    ] = False,
    client_ca: Annotated[
        Path | None, _access("Require a certificate from one of these CAs.", metavar="FILE")
    ] = None,
    crl: Annotated[
        Path | None, _access("Their revocation lists. Read again when it changes.", metavar="FILE")
    ] = None,
    psk: Annotated[
        Path | None, _access("Accept these pre-shared keys: IDENTITY:HEX a line.", metavar="FILE")
    ] = None,
    rate_limit: Annotated[
        int | None, _access("A client's requests a second. Default: 100, and none for loopback.")
    ] = None,
    byte_limit: Annotated[
        int | None, _access("A client's bytes a second. Default: 65536, and none for loopback.")
    ] = None,
    max_bytes: Annotated[int, _access("The largest request.")] = 65536,
    max_sessions: Annotated[int, _access("DTLS sessions at once.")] = 4096,
    idle_timeout: Annotated[int, _access("Seconds until a silent session is closed.")] = 300,
) -> None:
    options = dict(locals())
    options["groups"] = options.pop("group") or ()
    options |= {"chain": chain or (), "key": key or ()}
    if http_port is None:
        # Whoever moves CoAP's port may be running a second server.
        options["http_port"] = HTTP_PORT if coap_port == COAP_PORT else 0
    with contextlib.suppress(KeyboardInterrupt), serving.serve(**options) as server:
        _announce(server, fallback=fallback)
        _tell_systemd()
        while True:
            server.check()
            time.sleep(0.25)
