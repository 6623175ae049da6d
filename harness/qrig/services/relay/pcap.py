"""Writing datagrams as IP packets in libpcap's file format."""

import ipaddress
import socket
import struct
from typing import IO

from qrig.core.networks import IP_HEADERS, UDP_HEADER

Address = tuple[str, int]
_MAGIC, _VERSION, _LARGEST, _RAW_IP = 0xA1B2C3D4, (2, 4), 65_535, 101
_IPV4_WITHOUT_OPTIONS, _IPV6, _HOPS = 0x45, 0x60, 64
_MAPPED = bytes(10) + b"\xff\xff"  # before an IPv4 address, where the other end's is IPv6


def _checksum(data: bytes) -> bytes:
    # Modulo 0xffff, a number is the ones' complement sum of its 16-bit words.
    return (-int.from_bytes(data + bytes(len(data) % 2)) % 0xFFFF or 0xFFFF).to_bytes(2)


def _packet(source: Address, destination: Address, payload: bytes) -> bytes:
    length, protocol = UDP_HEADER + len(payload), socket.IPPROTO_UDP
    udp = bytearray(struct.pack("!HHH2x", source[1], destination[1], length) + payload)
    ends = [ipaddress.ip_address(host).packed for host, _ in (source, destination)]
    if len(both := b"".join(ends)) == 8:
        # Over IPv4 a UDP checksum of zero means that there is none.
        total = IP_HEADERS[4] + length
        start = struct.pack("!BxH4xBB", _IPV4_WITHOUT_OPTIONS, total, _HOPS, protocol)
        return start + _checksum(start + both) + both + udp
    both = b"".join((_MAPPED + end)[-16:] for end in ends)
    udp[6:8] = _checksum(both + struct.pack("!II", length, protocol) + udp)
    return struct.pack("!B3xHBB", _IPV6, length, protocol, _HOPS) + both + udp


class Capture:
    """Give it an unbuffered file: each record is one write, so a kill leaves none torn."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        file.write(struct.pack("<IHH8xII", _MAGIC, *_VERSION, _LARGEST, _RAW_IP))

    def add(self, unix_seconds: float, source: Address, destination: Address, data: bytes) -> None:
        packet = _packet(source, destination, data)
        seconds, microseconds = divmod(round(unix_seconds * 1e6), 1_000_000)
        self._file.write(
            struct.pack("<4I", seconds, microseconds, len(packet), len(packet)) + packet
        )
