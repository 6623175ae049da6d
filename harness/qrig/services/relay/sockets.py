"""The relay's UDP sockets."""

import socket
import struct
import time
from collections import OrderedDict
from typing import NamedTuple

from qrig.services import addresses
from qrig.services.relay.pcap import Address

_SO_TIMESTAMPNS = 35  # Linux's; Python has no name for it
_TIMESPEC = struct.Struct("ll")
_LARGEST_DATAGRAM = 65_535
_PORTS_REMEMBERED, _TRIES = 8192, 50


class Received(NamedTuple):
    data: bytes
    sender: Address
    at: float  # on the monotonic clock


def _stamping_socket(address: Address) -> socket.socket:
    udp = socket.socket(addresses.family(address[0]), socket.SOCK_DGRAM)
    udp.setblocking(False)
    udp.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)
    return udp


def listen(address: Address) -> socket.socket:
    udp = _stamping_socket(address)
    try:
        udp.bind(address)
    except OSError as error:
        udp.close()
        raise OSError(
            f"cannot listen on {addresses.with_port(*address)}: {error.strerror}"
        ) from error
    return udp


def receive(udp: socket.socket) -> Received | None:
    """Dated by the kernel, so that the time we took to wake is part of the delay, not extra."""
    try:
        data, notes, _, sender = udp.recvmsg(_LARGEST_DATAGRAM, socket.CMSG_SPACE(_TIMESPEC.size))
    except OSError:
        return None  # an ICMP error. A client behind a relay sees only silence
    waited = 0.0
    for _, _, stamp in notes:
        seconds, nanoseconds = _TIMESPEC.unpack(stamp)
        waited = (time.time_ns() - seconds * 10**9 - nanoseconds) / 1e9
    # The stamp is on the wall clock, which can be set.
    return Received(data, sender[:2], time.monotonic() - (waited if 0 < waited < 1 else 0))


class FreshPorts:
    """A server may still send to a port whose client has gone. That would be counted against a
    new client on the same port."""

    def __init__(self) -> None:
        self._used: OrderedDict[int, None] = OrderedDict()

    def connect(self, server: Address) -> socket.socket:
        for tries_left in reversed(range(_TRIES)):
            udp = _stamping_socket(server)
            try:
                udp.connect(server)
            except OSError:
                udp.close()
                raise
            port = udp.getsockname()[1]
            if port not in self._used or not tries_left:
                break
            udp.close()
        self._used[port] = None
        if len(self._used) > _PORTS_REMEMBERED:
            self._used.popitem(last=False)
        return udp
