"""How the entropy server is set up. docs/server.md describes each setting."""

import re
from typing import Annotated, Self

import pydantic
from pydantic import AfterValidator, Field, ValidationInfo

from qrig.core import algorithms
from qrig.core.configuration import PLAIN
from qrig.core.files import Count, Number, OneOrMore, Table
from qrig.core.names import normalize
from qrig.services.addresses import LOOPBACK, Address, Port
from qrig.services.options import option
from qrig.workloads.entropy.server import sources

COAP_PORT, COAPS_PORT, HTTP_PORT = 5683, 5684, 6065
POST_QUANTUM = "post-quantum"


def _source(text: str, info: ValidationInfo) -> str:
    return sources.source_spec(text, info.context)


def _groups(typed: tuple[str, ...]) -> tuple[str, ...]:
    groups: list[str] = []
    for name in (part for each in typed for part in each.split(",")):
        if normalize(name) in (normalize(POST_QUANTUM), "pq"):
            groups += [kex for kex, each in algorithms.KEY_EXCHANGES.items() if each.post_quantum]
        elif (kex := algorithms.kex_name(name)) == PLAIN:
            raise ValueError("plain CoAP is not a group.")
        else:
            groups.append(kex)
    return tuple(dict.fromkeys(groups))


def _origin(text: str) -> str:
    found = re.fullmatch(
        r"(https?://(?:[\w.-]{1,253}|\[[0-9a-f:.]+\])(?::(\d{1,5}))?)/?", text, re.I | re.A
    )
    if not found or not 0 < int(found[2] or 80) < 65536:
        raise ValueError("give a scheme, a host and a port only, as in http://127.0.0.1:6065.")
    return found[1].lower()


Source = Annotated[str, AfterValidator(_source)]
Claim = Annotated[Number, Field(ge=0.5, le=8)]
AlarmBits = Annotated[Count, Field(ge=20, le=60)]
Limit = Annotated[Count, Field(ge=0, le=2_000_000_000)]


class DaemonSettings(Table):
    """A port of 0 is any free one, and None turns that front end off."""

    source: Source = sources.SYSTEM
    claim: Claim = sources.DEFAULT_CLAIM
    alarm_bits: AlarmBits = sources.DEFAULT_ALARM_BITS
    fallback: bool = False
    feed_kernel: Annotated[Count, Field(ge=0, le=86400)] = 0

    bind: Address = LOOPBACK
    plain_bind: Address | None = None
    coap_port: Port = 0
    coaps_port: Port = 0
    http_port: Port | None = None
    https_port: Port | None = None
    proxy_backend: Annotated[str, AfterValidator(_origin)] | None = None
    mtu: Count | None = None

    groups: Annotated[tuple[str, ...], OneOrMore, AfterValidator(_groups)] = ()
    client_auth: bool = False
    # Unless these are given, they have their defaults, and spare loopback.
    rate_limit: Limit | None = None
    byte_limit: Limit | None = None
    max_bytes: Annotated[Count, Field(ge=256, le=65536)] = 65536
    max_sessions: Annotated[Count, Field(ge=1, le=1_000_000)] = 4096
    idle_timeout: Annotated[Count, Field(ge=1, le=86400)] = 300
    workers: Annotated[Count, Field(ge=1, le=64)] = 1
    verbose: bool = False

    @pydantic.model_validator(mode="after")
    def _distinct_ports(self) -> Self:
        for one, other in (("coap_port", "coaps_port"), ("http_port", "https_port")):
            if (port := getattr(self, one)) and port == getattr(self, other):
                raise ValueError(
                    f"{option(one)} and {option(other)} are both {port}. They must differ."
                )
        return self

    @property
    def plain_address(self) -> str:
        """Plain CoAP and HTTP would be a way round client certificates and the list of groups."""
        return self.plain_bind or (LOOPBACK if self.client_auth or self.groups else self.bind)
