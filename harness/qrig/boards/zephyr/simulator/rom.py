"""The ROM loader and its flash, played by esp32-mock-bootloader."""

import struct
import threading
from collections.abc import Callable

from esp32_mock_bootloader import protocol, server
from esptool.targets import CHIP_DEFS, ESP32ROM

_END = bytes([protocol.SLIP_END])
# Where each chip's ROM looks for its first image.
_BOOT_ADDRESSES = {"esp32": 0x1000, "esp32s3": 0, "esp32c3": 0, "esp32c6": 0}
# An ESP32 of revision N has the first N of these bits set. Each is a register and a position.
_REVISION_BITS = (
    (ESP32ROM.EFUSE_RD_REG_BASE + 12, 15),
    (ESP32ROM.EFUSE_RD_REG_BASE + 20, 20),
    (ESP32ROM.APB_CTL_DATE_ADDR, ESP32ROM.APB_CTL_DATE_S),
)


class _Connection:
    """What the mock talks through. It is given whole frames, and nothing that is not one."""

    def __init__(
        self, first: list[bytes], receive: Callable[[], bytes], send: Callable[[bytes], None]
    ) -> None:
        self._first, self._replies_to_drop = first, len(first)
        self._receive, self._send = receive, send
        self._partial = b""

    def recv(self, size: int) -> bytes:
        if self._first:
            return self._first.pop(0)
        while True:
            _, started, rest = self._partial.partition(_END)
            frame, ended, after = rest.lstrip(_END).partition(_END)
            if ended:
                self._partial = after
                return _END + frame + _END
            if not (more := self._receive()):
                return b""
            self._partial = started + rest + more

    def sendall(self, data: bytes) -> None:
        if self._replies_to_drop:
            self._replies_to_drop -= 1
        else:
            self._send(data)

    def set_timeout(self, seconds: float) -> None:
        """Not needed: a reset ends the wait."""

    def close(self) -> None:
        """The wire belongs to the chip."""


class Rom:
    def __init__(self, family: str, mac: bytes) -> None:
        self._family, self._mac = family, mac
        self.flash = server.FlashImage()
        # The major revision. Only an ESP32's matters to Zephyr, and so only that may be changed.
        self.revision = 3 if family == "esp32" else 0

    @property
    def image(self) -> bytes:
        return bytes(self.flash.data[_BOOT_ADDRESSES[self._family] :]).rstrip(b"\xff")

    def _burn_fuses(self) -> list[bytes]:
        """The mock gives every chip of a family one MAC, but remembers registers that are set."""
        chip = CHIP_DEFS[self._family]
        first = chip.EFUSE_RD_REG_BASE + 4 if self._family == "esp32" else chip.MAC_EFUSE_REG
        high, low = struct.unpack(">HI", self._mac)
        registers = {first: low, first + 4: high}
        registers |= {at: 1 << bit for at, bit in _REVISION_BITS[: self.revision]}
        return [
            server.slip_encode(
                struct.pack("<BBHI4I", 0, protocol.CMD_WRITE_REG, 16, 0, at, value, 2**32 - 1, 0)
            )
            for at, value in registers.items()
        ]

    def serve(self, receive: Callable[[], bytes], send: Callable[[bytes], None]) -> None:
        """Until `receive` gives nothing."""
        connection = _Connection(self._burn_fuses(), receive, send)
        server.handle_client(connection, threading.Event(), self._family, flash=self.flash)
