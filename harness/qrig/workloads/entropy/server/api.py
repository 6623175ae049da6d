"""The entropy server on its own."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from qrig.build import tools
from qrig.core.errors import InputError
from qrig.services.addresses import LOOPBACK
from qrig.services.options import from_options
from qrig.services.pki import open_or_create
from qrig.workloads.entropy.firmware import provider_image, server_image
from qrig.workloads.entropy.server import nginx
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
    settings = from_options(DaemonSettings, locals())
    tools.require(tools.ALWAYS_NEEDED)
    if https_port is not None:
        nginx.find_nginx()
    certificates = open_or_create(Path(pki))
    if client_auth and not certificates.client_cas.exists():
        raise InputError(
            f"--client-auth: {pki} has no client yet. Add one with `qrig pki client NAME`."
        )
    with running_server(server_image().build(), certificates, **settings.model_dump()) as server:
        yield server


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
