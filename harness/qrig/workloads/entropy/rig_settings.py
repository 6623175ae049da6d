"""A rig file's [server]: one that the harness starts, or one that is running elsewhere."""

import re
from typing import Annotated, Self
from urllib.parse import urlsplit

import pydantic
from pydantic import AfterValidator, Field

from qrig.campaign.listening import IPv4, Listening
from qrig.core import files
from qrig.core.files import Count, Location, Text
from qrig.workloads.entropy.server.settings import Claim, Source
from qrig.workloads.entropy.server.sources import SYSTEM

ORIGINAL_API = "qeaas"
SIG_PLACEHOLDER = "{sig}"
_OWN_SERVER_KEYS = ("bind", "address", "source", "claim", "coaps_port")
PortNumber = Annotated[Count, Field(ge=1, le=65535)]


def _url(text: str) -> str:
    try:
        parts = urlsplit(text)
        is_sound = parts.scheme == "coaps" and parts.hostname and parts.port != 0
        if is_sound and parts.path in ("", "/", "/entropy") and not parts.username:
            return f"coaps://{parts.hostname}:{parts.port or 5684}"
    except ValueError:
        pass
    raise ValueError("give coaps://HOST or coaps://HOST:PORT. Plain CoAP's port goes in coap_port.")


def _server_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_.-]{1,240}", text.replace(SIG_PLACEHOLDER, "ecdsa-p256")):
        raise ValueError(f"give a host name. {SIG_PLACEHOLDER} in it stands for the signature.")
    return text


class ServerSettings(Listening):
    source: Source = SYSTEM
    claim: Claim | None = None
    coap_port: PortNumber | None = None
    coaps_port: PortNumber | None = None
    # Where real boards find the relay, if not at the server's own address.
    relay_bind: IPv4 | None = None

    url: Annotated[Text, AfterValidator(_url)] | None = None
    ca: Location | None = None
    certificate: Location | None = None  # its own, for pinned sessions
    name: Annotated[Text, AfterValidator(_server_name)] | None = None
    # The original QEaaS server takes a Proxy-Uri, and answers with 8 bytes in JSON. Ours can too.
    api: Annotated[str, files.one_of(("qrig", ORIGINAL_API), "API")] | None = None

    @pydantic.model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.url and (own := [key for key in _OWN_SERVER_KEYS if key in self.model_fields_set]):
            raise ValueError(
                f"{own[0]!r} is for a server that the harness starts, and `url` names one that is "
                "running. Keep one of them."
            )
        if not self.url and (self.ca or self.certificate or self.name):
            raise ValueError(
                "`ca`, `certificate` and `name` describe a running server. Give its `url` too."
            )
        if self.coap_port and self.coap_port == self.coaps_port:
            raise ValueError("coap_port and coaps_port must differ.")
        return self

    @property
    def elsewhere(self) -> str | None:
        return urlsplit(self.url).hostname if self.url else None

    @property
    def fixes_ports(self) -> bool:
        return not self.url and bool(self.coap_port or self.coaps_port)

    def stored(self) -> dict[str, object]:
        """Without the defaults that would misdescribe somebody else's server."""
        return self.model_dump(exclude_none=True, exclude=set(_OWN_SERVER_KEYS if self.url else ()))
