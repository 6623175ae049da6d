"""Addresses and ports as users give them, and this machine's own addresses."""

import contextlib
import fcntl
import ipaddress
import socket
from typing import Annotated

from pydantic import AfterValidator, Field

from qrig.core.errors import InputError
from qrig.core.files import Count
from qrig.core.names import normalize

LOOPBACK, IPV6_LOOPBACK = "127.0.0.1", "::1"
_SIOCGIFADDR = 0x8915


def _address(text: str) -> str:
    if normalize(text) == "localhost":
        return LOOPBACK
    try:
        return str(ipaddress.ip_address(text.strip().removeprefix("[").removesuffix("]")))
    except ValueError:
        raise ValueError(f"{text[:80]!r} is not an IP address, such as 0.0.0.0.") from None


Address = Annotated[str, AfterValidator(_address)]
Port = Annotated[Count, Field(ge=0, le=65535)]


def family(address: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in address else socket.AF_INET


def loopback_like(address: str) -> str:
    return IPV6_LOOPBACK if ":" in address else LOOPBACK


def resolve(host: str, what: str) -> str:
    """An IPv4 address if the host has one, since every board has IPv4. `what` starts an error."""
    if "%" in host:
        raise InputError(f"{what}: {host[:80]!r} names an interface. Give a routable address.")
    try:
        found = socket.getaddrinfo(host.removeprefix("[").removesuffix("]"), None)
    except (OSError, ValueError) as error:
        raise InputError(f"{what}: cannot resolve {host[:80]!r}: {error}") from error
    address = min((ipaddress.ip_address(each[4][0]) for each in found), key=lambda a: a.version)
    return str(getattr(address, "ipv4_mapped", None) or address)


def with_port(address: str, port: int) -> str:
    return f"[{address}]:{port}" if ":" in address else f"{address}:{port}"


def own_addresses() -> list[str]:
    """The first IPv4 one of each interface, without loopback. Sends nothing."""
    found = []
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
        for _, name in socket.if_nameindex():
            with contextlib.suppress(OSError):
                reply = fcntl.ioctl(handle, _SIOCGIFADDR, name.encode().ljust(40, b"\0"))
                found.append(socket.inet_ntoa(reply[20:24]))
    return [address for address in found if not address.startswith("127.")]


def is_own(address: str) -> bool:
    try:
        with socket.socket(family(address), socket.SOCK_DGRAM) as handle:
            handle.bind((address, 0))
    except OSError:
        return False
    return True
