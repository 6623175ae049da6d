"""Addresses and ports as users give them, and this machine's own IPv4 addresses."""

import contextlib
import fcntl
import ipaddress
import socket
from typing import Annotated

from pydantic import AfterValidator, Field

from qrig.core.files import Count
from qrig.core.names import normalize

LOOPBACK = "127.0.0.1"
_SIOCGIFADDR = 0x8915


def _address(text: str) -> str:
    if normalize(text) == "localhost":
        return LOOPBACK
    try:
        return str(ipaddress.ip_address(text.strip()))
    except ValueError:
        raise ValueError(f"{text[:80]!r} is not an IP address, such as 0.0.0.0.") from None


Address = Annotated[str, AfterValidator(_address)]
Port = Annotated[Count, Field(ge=0, le=65535)]


def with_port(address: str, port: int) -> str:
    return f"[{address}]:{port}" if ":" in address else f"{address}:{port}"


def own_addresses() -> list[str]:
    """The first of each interface, without loopback. Sends nothing."""
    found = []
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
        for _, name in socket.if_nameindex():
            with contextlib.suppress(OSError):
                reply = fcntl.ioctl(handle, _SIOCGIFADDR, name.encode().ljust(40, b"\0"))
                found.append(socket.inet_ntoa(reply[20:24]))
    return [address for address in found if not address.startswith("127.")]


def is_own(address: str) -> bool:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
        try:
            handle.bind((address, 0))
        except OSError:
            return False
    return True
