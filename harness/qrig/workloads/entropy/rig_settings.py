"""A rig file's [server]: one that the harness starts, or one that is running elsewhere."""

import contextlib
import ipaddress
import re
from typing import Annotated, Self
from urllib.parse import unquote, urlsplit, urlunsplit

import pydantic
from pydantic import AfterValidator, Field

from qrig.campaign.listening import Listening
from qrig.core import files
from qrig.core.files import Count, Location, Text
from qrig.services.addresses import Address, with_port
from qrig.workloads.entropy.server.settings import COAPS_PORT, Claim, Source
from qrig.workloads.entropy.server.sources import SYSTEM

ORIGINAL_API = "qeaas"
SIG_PLACEHOLDER = "{sig}"
_OWN_SERVER_KEYS = ("bind", "address", "source", "claim", "coaps_port", "key", "client_ca")
_LONGEST_RESOURCE = 100  # QR_RESOURCE_MAX
PortNumber = Annotated[Count, Field(ge=1, le=65535)]


def _url(text: str) -> str:
    try:
        parts = urlsplit(text)
        if parts.scheme == "coaps" and parts.hostname and parts.port != 0 and not parts.username:
            origin = f"coaps://{with_port(parts.hostname, parts.port or COAPS_PORT)}"
            is_ours = parts.path in ("", "/") or (
                parts.path == "/entropy" and re.fullmatch(r"(bytes=\d+)?", parts.query)
            )
            return origin if is_ours else origin + urlunsplit(("", "", *parts[2:4], ""))
    except ValueError:
        pass
    raise ValueError(
        "give coaps://HOST or coaps://HOST:PORT, with an IPv6 address in brackets. Plain CoAP's "
        "port goes in coap_port."
    )


def server_name(text: str) -> str:
    """What a certificate must be for: a host name, an address, or else its common name."""
    with contextlib.suppress(ValueError):
        return str(ipaddress.ip_address(text.removeprefix("[").removesuffix("]")))
    longest = text.replace(SIG_PLACEHOLDER, "ecdsa-p256")
    if re.fullmatch(r"[A-Za-z0-9_.-]{1,240}", longest):
        return text.removesuffix(".")
    if len(longest.encode()) > 64 or re.search("[{}]|://", longest):
        raise ValueError(
            "give a host name, an IP address, or a common name of up to 64 bytes. "
            f"{SIG_PLACEHOLDER} in it stands for the signature."
        )
    return text


def _resource(text: str) -> str:
    if len(text.encode()) > _LONGEST_RESOURCE or re.search("[{}]", text.replace("{size}", "")):
        raise ValueError(
            f'give a path of up to {_LONGEST_RESOURCE} bytes, such as "random?n={{size}}". '
            "{size} in it stands for the number of bytes."
        )
    return text


Url = Annotated[Text, AfterValidator(_url)]
Name = Annotated[Text, AfterValidator(server_name)]
Resource = Annotated[Text, AfterValidator(_resource)]
Locations = Annotated[tuple[Location, ...], Field(min_length=1, max_length=8), files.OneOrMore]


def resource_in(url: str) -> str | None:
    """Raises ValueError."""
    path = url.split("/", 3)[3:]
    return _resource(unquote(path[0])) if path else None


class ServerSettings(Listening):
    source: Source = SYSTEM
    claim: Claim | None = None
    coap_port: PortNumber | None = None
    coaps_port: PortNumber | None = None
    # Where real boards find the relay, if not at the server's own address.
    relay_bind: Address | None = None

    url: Url | None = None
    ca: Location | None = None
    certificate: Location | None = None  # its own, for pinned sessions
    name: Name | None = None
    chain: Locations | None = None  # one for each signature
    key: Locations | None = None
    client_chain: Location | None = None
    client_key: Location | None = None
    client_ca: Location | None = None
    psk: Location | None = None

    protocol: Annotated[str, files.one_of(("coap", "dtls"), "protocol")] | None = None
    resource: Resource | None = None
    # The original QEaaS server takes a Proxy-Uri, and answers with 8 bytes in JSON. Ours can too.
    api: Annotated[str, files.one_of(("qrig", ORIGINAL_API), "API")] | None = None

    @pydantic.model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.url and (own := [key for key in _OWN_SERVER_KEYS if key in self.model_fields_set]):
            raise ValueError(
                f"{own[0]!r} is for a server that the harness starts, and `url` names one that is "
                "running. Keep one of them."
            )
        if not self.url and (self.certificate or (not self.chain and (self.ca or self.name))):
            raise ValueError(
                "`ca`, `certificate` and `name` describe a running server. Give its `url` too. "
                "For a server that the harness starts, `ca` and `name` go with `chain` and `key`."
            )
        if not self.url and len(self.chain or ()) != len(self.key or ()):
            raise ValueError("give one `key` for each `chain`, in the same order.")
        if bool(self.client_chain) != bool(self.client_key) or (
            self.client_ca and not self.client_key
        ):
            raise ValueError(
                "give `client_chain` and `client_key` together, and any `client_ca` with them."
            )
        asked = [self.resource, resource_in(self.url or ""), self.api == ORIGINAL_API]
        if sum(map(bool, [*asked, self.is_handshake_only])) > 1:
            raise ValueError(
                f'`resource`, a path in `url`, api = "{ORIGINAL_API}" and protocol = "dtls" each '
                "say what a board asks for. Keep one."
            )
        if self.coap_port and self.coap_port == self.coaps_port:
            raise ValueError("coap_port and coaps_port must differ.")
        return self

    @property
    def is_handshake_only(self) -> bool:
        return self.protocol == "dtls"

    @property
    def own_resource(self) -> str | None:
        """None for qrig's."""
        return self.resource or resource_in(self.url or "")

    @property
    def elsewhere(self) -> str | None:
        return urlsplit(self.url).hostname if self.url else None

    @property
    def fixes_ports(self) -> bool:
        return not self.url and bool(self.coap_port or self.coaps_port)

    def stored(self) -> dict[str, object]:
        """Without the defaults that would misdescribe somebody else's server."""
        return self.model_dump(exclude_none=True, exclude=set(_OWN_SERVER_KEYS if self.url else ()))
