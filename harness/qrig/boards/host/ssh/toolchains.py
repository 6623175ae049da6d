"""The compilers, other than this machine's own, that make images for a Linux board."""

from dataclasses import dataclass, replace
from pathlib import Path

from qrig.boards.host.ssh.machine import Machine
from qrig.build.images import Image, Toolchain
from qrig.build.tools import HOST_COMPILER, HOST_LIBC, Tool
from qrig.core.processes import run_tool

_DEBIAN_NAMES = {"aarch64-linux-gnu": "arm64", "arm-linux-gnueabihf": "armhf"}
_DEBIAN_NAMES |= {"riscv64-linux-gnu": "riscv64"}


@dataclass(frozen=True)
class _BoardsCompiler(Tool):
    reported: str

    def version(self) -> str:
        return self.reported


def toolchain_of(machine: Machine) -> Toolchain:
    """Its probes repeat what the board said, so that the build id is the board's own."""
    cc = HOST_COMPILER
    # A compiler may tune its code to the processor that it runs on.
    said = ("echo", machine.fact("macros"), machine.hardware)
    return Toolchain(
        _BoardsCompiler(cc.name, cc.packages, cc.probe, machine.fact("compiler")),
        replace(HOST_LIBC, probe=said),
    )


def cross_toolchain(program: str) -> Toolchain:
    system = Path(program).name.removesuffix("-gcc")
    debian = _DEBIAN_NAMES.get(system)
    packages = (f"gcc-{system}", f"libc6-dev-{debian}-cross") if debian else ()
    return Toolchain(
        Tool(program, packages, (program, *HOST_COMPILER.probe[1:])),
        Tool(f"the C library of {program}", packages, (program, *HOST_LIBC.probe[1:])),
    )


class CrossImage(Image):
    def cmake_options(self) -> dict[str, object]:
        """liboqs chooses its optimised code by the processor's name."""
        system = run_tool([self.toolchain.compiler.program, "-dumpmachine"], seconds=30)
        cross = {"CMAKE_SYSTEM_NAME": "Linux", "CMAKE_SYSTEM_PROCESSOR": system.partition("-")[0]}
        return {**super().cmake_options(), **cross}
