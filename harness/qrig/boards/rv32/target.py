"""Bare-metal RV32IMC in QEMU, which counts instructions."""

from pathlib import Path
from typing import IO

from qrig.boards.rv32.bridge import Bridge
from qrig.build import tools
from qrig.build.images import Toolchain
from qrig.core.capabilities import Capabilities
from qrig.core.paths import TARGETS
from qrig.core.processes import Child, Command
from qrig.device.emulator import RISCV_MACHINE
from qrig.device.local import LocalTarget
from qrig.device.target import BoardSettings

_PORT = TARGETS / "ports/rv32"
_QEMU_OPTIONS = (
    *RISCV_MACHINE,
    *("-semihosting-config", "enable=on,target=native"),
    # Without this the instruction counter follows the host's clock.
    *("-icount", "shift=0,sleep=off"),
)


def command(program: Path) -> Command:
    """Runs the image, with the bridge on standard input and output."""
    return [tools.QEMU.program, *_QEMU_OPTIONS, "-kernel", program]


def _boot(program: Path, heap: int | None, log: IO[bytes]) -> Bridge:
    assert heap is not None
    return Bridge(Child(command(program), log), heap)


TARGET = LocalTarget[BoardSettings](
    name="rv32",
    cost="instructions",
    emulated=True,
    capabilities=Capabilities(is_32_bit=True, is_bare_metal=True),
    in_default_rig=True,
    meaning=(
        "Emulated RV32IMC, the ESP32-C3's instruction set. Figures are the client's instructions, "
        "without waiting or the network stack. They are not times on hardware."
    ),
    port=_PORT,
    toolchain=Toolchain(tools.RV32_COMPILER, tools.RV32_LIBC, _PORT / "toolchain.cmake"),
    tools=(tools.QEMU,),
    default_heap=107_520,
    boot=_boot,
    describe_machine=lambda: tools.QEMU.version() or "missing",
)
