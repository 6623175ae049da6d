"""The Zephyr application in QEMU, with Zephyr's own kernel, network stack and drivers."""

import contextlib
import ipaddress
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from qrig.boards.zephyr.images import PORT
from qrig.boards.zephyr.settings import QemuSettings
from qrig.boards.zephyr.target import ZephyrTarget
from qrig.build import tools
from qrig.build.firmware import Firmware
from qrig.build.tools import Tool
from qrig.core.capabilities import Capabilities
from qrig.core.errors import InputError
from qrig.core.processes import Child, Command
from qrig.device import wifi
from qrig.device.agent import Agent
from qrig.device.emulator import RISCV_MACHINE
from qrig.device.restart import GREETING_SECONDS
from qrig.device.target import Device

_SETTINGS = PORT / "qemu/qemu.conf"
# QEMU leads the second address of each network in those settings to this machine's loopback.
_THIS_MACHINE = {"127.0.0.1": "198.51.100.2", "::1": "2001:db8::2"}


def command(program: Path) -> Command:
    devices = re.findall(r'^CONFIG_QEMU_EXTRA_FLAGS="(.+)"$', _SETTINGS.read_text(), re.M)[0]
    return [
        *(tools.QEMU.program, *RISCV_MACHINE, "-serial", "stdio", "-icount", "shift=0,sleep=on"),
        *(*devices.split(), "-kernel", program),
    ]


@dataclass(frozen=True)
class _Emulator:
    """Each boot is a new process."""

    log: IO[bytes]
    chip = None
    flashes = 0

    @contextlib.contextmanager
    def boot(self, image: Firmware) -> Iterator[Agent]:
        qemu = Child(command(image.path), self.log)
        try:
            agent = Agent(qemu, self.log, image.path)
            agent.await_boot(GREETING_SECONDS)
            agent.start(image.build_id)
            yield agent
        finally:
            qemu.stop()


@dataclass(frozen=True, kw_only=True)
class QemuTarget(ZephyrTarget[QemuSettings]):
    def tools_for(self, settings: QemuSettings) -> tuple[Tool, ...]:
        return (tools.QEMU,)

    def platform(self, settings: QemuSettings) -> str:
        return "qemu_riscv32"

    def machine(self, settings: QemuSettings) -> str:
        return f"{self.platform(settings)} in {tools.QEMU.version() or 'a missing QEMU'}"

    @contextlib.contextmanager
    def attach(self, name: str, settings: QemuSettings, log: IO[bytes]) -> Iterator[Device]:
        yield _Emulator(log)

    def address_to_reach(self, address: str) -> str:
        if address in _THIS_MACHINE:
            return _THIS_MACHINE[address]
        if ipaddress.ip_address(address).is_loopback:
            raise InputError(
                f"the server is at {address}, and of the loopback addresses a {self.name} board "
                "can reach only 127.0.0.1 and ::1."
            )
        return address

    def network(self) -> wifi.Network:
        return wifi.WIRED


TARGET = QemuTarget(
    name="zephyr-qemu",
    settings=QemuSettings,
    capabilities=Capabilities(is_32_bit=True),
    cost="instructions",
    emulated=True,
    meaning=(
        "Emulated: the Zephyr application on QEMU's 32-bit RISC-V board, with a wired link and no "
        "radio. Figures are instructions, with those of Zephyr's kernel, drivers and network "
        "stack, and without waiting. They are not times on hardware."
    ),
)
