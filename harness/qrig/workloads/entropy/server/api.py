"""The entropy server on its own."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from qrig.build import tools
from qrig.core.errors import InputError
from qrig.services.addresses import LOOPBACK
from qrig.services.options import from_options
from qrig.services.pki import open_or_create
from qrig.workloads.entropy.credentials.folder import private_folder
from qrig.workloads.entropy.firmware import provider_image, server_image
from qrig.workloads.entropy.server import nginx
from qrig.workloads.entropy.server.own_pki import File, Files, own_access, own_chains
from qrig.workloads.entropy.server.process import Server, running_server
from qrig.workloads.entropy.server.settings import COAP_PORT, COAPS_PORT, DaemonSettings
from qrig.workloads.entropy.server.sources import DEFAULT_ALARM_BITS, DEFAULT_CLAIM, SYSTEM


@contextlib.contextmanager
def serve(
    *,
    source: str = SYSTEM,
    bind: str = LOOPBACK,
    coap_port: int = COAP_PORT,
    coaps_port: int = COAPS_PORT,
    pki: str | Path = "pki",
    chain: Files = (),
    key: Files = (),
    http_port: int | None = None,
    https_port: int | None = None,
    plain_bind: str | None = None,
    claim: float = DEFAULT_CLAIM,
    alarm_bits: int = DEFAULT_ALARM_BITS,
    fallback: bool = False,
    feed_kernel: int = 0,
    proxy_backend: str | None = None,
    groups: Sequence[str] = (),
    client_auth: bool = False,
    client_ca: File | None = None,
    crl: File | None = None,
    psk: File | None = None,
    rate_limit: int | None = None,
    byte_limit: int | None = None,
    max_bytes: int = 65536,
    max_sessions: int = 4096,
    idle_timeout: int = 300,
    workers: int = 1,
    verbose: bool = False,
) -> Iterator[Server]:
    """Runs the server for the length of a `with` block. The arguments are the options of
    `qrig serve`. Port 0 picks a free one, and there is no HTTP or HTTPS without a port."""
    settings = from_options(
        DaemonSettings, locals() | {"client_auth": client_auth or bool(client_ca)}
    )
    tools.require(tools.ALWAYS_NEEDED)
    if https_port is not None:
        nginx.find_nginx()
    with private_folder() as folder, own_access(client_ca, crl, psk, folder) as access:
        if chain or key:
            certificates, names = own_chains(chain, key, folder)
        else:
            certificates = open_or_create(Path(pki))
            names = certificates.names
        if client_auth and not client_ca and not certificates.client_cas.exists():
            raise InputError(
                "--client-auth: with --chain, give the clients' CA as --client-ca."
                if chain
                else f"--client-auth: {pki} has no client yet. Add one with `qrig pki client NAME`."
            )
        program = server_image().build()
        with running_server(
            program, certificates, access=access, **settings.model_dump()
        ) as server:
            # The server has read them, and a kill must not leave copies behind.
            for secret in (*folder.glob("*.key"), *folder.glob("psks")):
                secret.unlink()
            yield replace(server, names=names)


def _quoted(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def provider_configuration(source: str, claim: float, alarm_bits: int) -> str:
    """Builds the OpenSSL provider, and returns an openssl.cnf that makes it the only generator."""
    settings = from_options(DaemonSettings, locals())
    tools.require([*tools.ALWAYS_NEEDED, tools.OPENSSL_HEADERS])
    return f"""\
openssl_conf = openssl_init
# Without this OpenSSL ignores a mistake here, and quietly uses its own generator.
config_diagnostics = 1

[openssl_init]
providers = providers
random = random

[providers]
default = default_provider
qrig = qrig_provider

[default_provider]
activate = 1

[qrig_provider]
module = {_quoted(str(provider_image().build()))}
source = {_quoted(settings.source)}
claim = {settings.claim:g}
alarm_bits = {settings.alarm_bits}
activate = 1

[random]
random = QRIG
properties = provider=qrig
"""
