"""ESP32 boards on a serial port, and simulated ones that take the same path."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import IO, Literal

from qrig.boards.zephyr.esp32 import port
from qrig.boards.zephyr.esp32.device import attached
from qrig.boards.zephyr.esp32.runners import read_runners
from qrig.boards.zephyr.settings import ChipSettings, PortSettings
from qrig.boards.zephyr.target import ZephyrTarget
from qrig.build.firmware import Firmware
from qrig.core.capabilities import Capabilities
from qrig.core.checks import Check, attempt
from qrig.device import wifi
from qrig.device.target import Device


@dataclass(frozen=True, kw_only=True)
class ChipTarget(ZephyrTarget[PortSettings]):
    settings: type[PortSettings] = ChipSettings

    def platform(self, settings: PortSettings) -> str:
        return settings.platform or "a prebuilt image's platform"

    def machine(self, settings: PortSettings) -> str:
        platform = self.platform(settings)
        return f"a simulation of {platform}" if self.simulated else platform

    def attach(
        self, name: str, settings: PortSettings, log: IO[bytes]
    ) -> AbstractContextManager[Device]:
        return attached(name, settings, log)

    def check_access(self, settings: PortSettings) -> None:
        if settings.port and "://" not in settings.port:
            port.check_access(settings.port)

    def check_image(self, settings: PortSettings, image: Firmware) -> None:
        read_runners(image.path.parent)

    def diagnose(self, name: str, settings: PortSettings) -> Iterator[Check]:
        yield attempt("Wi-Fi", lambda: self.network().ssid.decode(errors="replace"))
        for key in ("reset_command", "power_command"):
            if command := getattr(settings, key):
                found = shutil.which(command[0])
                detail = found or f"{command[0]} is missing, or cannot be run"
                yield Check(f"{name}: {key}", bool(found), detail)
        yield from super().diagnose(name, settings)

    def console(self, settings: PortSettings) -> Literal["cable", "network"]:
        return "network" if settings.place or "://" in (settings.port or "") else "cable"

    def network(self) -> wifi.Network:
        return wifi.network_from_environment("simulated" if self.simulated else "")

    def saves_power(self, settings: PortSettings) -> bool:
        return bool(settings.power_save)


TARGET = ChipTarget(
    name="zephyr",
    capabilities=Capabilities(is_32_bit=True),
    cost="time_us",
    standalone=True,
    default_images="per-config",
    meaning=(
        "A Zephyr application on silicon. Times are by the board's own clock unless a table says "
        "otherwise, and where there is a server they include Wi-Fi, its work and the round trips."
    ),
)
SIMULATED = ChipTarget(
    name="simulated",
    cost="time_us",
    simulated=True,
    standalone=True,
    default_images="per-config",
    meaning=(
        "Simulated: the Zephyr application as a Linux process, behind a mock ROM loader and with "
        "no radio. It exercises the rig. Its figures say nothing about any microcontroller."
    ),
)
