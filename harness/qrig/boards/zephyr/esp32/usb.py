"""USB serial adapters, known by what they are and where they are plugged in, not by their names."""

import os
from dataclasses import dataclass
from pathlib import Path

from serial.tools import list_ports

ON_THE_CHIP = "USB-JTAG"
# A Zephyr board's console is on UART0 unless its build has this option.
CONSOLE_ON_THE_CHIP = "-DEXTRA_DTC_OVERLAY_FILE=usb-console.overlay"
# By USB vendor, then the products that ESP32 boards carry.
_ADAPTERS = {
    0x10C4: ("CP210x", {0xEA60, 0xEA70, 0xEA71}),
    0x1A86: ("CH340", {0x7523, 0x7522, 0x55D3, 0x55D4}),
    0x0403: ("FTDI", {0x6001, 0x6010, 0x6011, 0x6014, 0x6015}),
    0x303A: (ON_THE_CHIP, {0x1001}),
}
_LASTING_NAMES = Path("/dev/serial/by-id")


@dataclass(frozen=True)
class UsbPort:
    device: str
    vendor: int
    product: int
    serial: str | None
    location: str | None

    @property
    def adapter(self) -> str | None:
        """None unless it looks like an ESP32 board's."""
        name, products = _ADAPTERS.get(self.vendor, (None, set()))
        return name if self.product in products else None

    @property
    def model(self) -> tuple[int, int, str | None]:
        return self.vendor, self.product, self.serial

    def is_unique_among(self, ports: list["UsbPort"]) -> bool:
        """Cheap adapters have no serial number, or all have the same one."""
        return bool(self.serial) and sum(port.model == self.model for port in ports) == 1

    @property
    def lasting_name(self) -> str | None:
        links = sorted(_LASTING_NAMES.glob("*"))
        return next((str(link) for link in links if os.path.realpath(link) == self.device), None)


def usb_ports() -> list[UsbPort]:
    """Opens none of them."""
    return [
        UsbPort(
            os.path.realpath(port.device), port.vid, port.pid, port.serial_number, port.location
        )
        for port in sorted(list_ports.comports())
        if port.vid is not None and port.pid is not None
    ]


def board_ports() -> list[UsbPort]:
    return [port for port in usb_ports() if port.adapter]


def behind(path: str) -> UsbPort | None:
    device = os.path.realpath(path)
    return next((port for port in usb_ports() if port.device == device), None)


def find_again(known: UsbPort, *, was_unique: bool) -> UsbPort | None:
    """Its old name may belong to another board by now."""
    alike = [port for port in usb_ports() if port.model == known.model]
    in_place = [port for port in alike if port.location == known.location]
    candidates = in_place or (alike if was_unique else [])
    return candidates[0] if len(candidates) == 1 else None
