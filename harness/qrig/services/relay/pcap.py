"""Writing datagrams as IPv4 packets in libpcap's file format."""

import socket
import struct
from typing import IO

from qrig.core.networks import IP_HEADER, UDP_HEADER

Address = tuple[str, int]
_MAGIC, _VERSION, _LARGEST, _RAW_IP = 0xA1B2C3D4, (2, 4), 65_535, 101
_IPV4_WITHOUT_OPTIONS, _HOPS = 0x45, 64


def _packet(source: Address, destination: Address, payload: bytes) -> bytes:
    length = UDP_HEADER + len(payload)
    header = bytearray(
        struct.pack(
            "!BxH4xBB2x", _IPV4_WITHOUT_OPTIONS, IP_HEADER + length, _HOPS, socket.IPPROTO_UDP
        )
        + socket.inet_aton(source[0])
        + socket.inet_aton(destination[0])
    )
    # Modulo 0xffff, a number is the ones' complement sum of its 16-bit words.
    header[10:12] = (-int.from_bytes(header) % 0xFFFF).to_bytes(2)
    # A UDP checksum of zero means that there is none.
    return bytes(header) + struct.pack("!HHH2x", source[1], destination[1], length) + payload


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
