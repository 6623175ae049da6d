"""tests/c/crypto_driver.c, linked against a board's own library."""

import io
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

from qrig.build import sources, tools
from qrig.device.target import targets
from support import c_programs

_ARGUMENTS = 4
_RV32_OPTIONS = (
    *("--specs=picolibc.specs", "--picolibc-buildtype=release", "--crt0=semihost"),
    *("--oslib=semihost", "-march=rv32im", "-mabi=ilp32", "-mcmodel=medany", "-Os", "-std=c11"),
    *(*c_programs.CLIENT_OPTIONS, *c_programs.RUNTIME_OPTIONS, "-DQR_PROFILE_FAST"),
    "-Wl,--defsym=__flash=0x80000000,--defsym=__flash_size=0x200000",
    "-Wl,--defsym=__ram=0x80200000,--defsym=__ram_size=0x200000,--defsym=__stack_size=0x8000",
    *("-Wl,--gc-sections", "-Tpicolibc.ld"),
)
_QEMU_OPTIONS = (
    *("-machine", "virt", "-m", "32M", "-bios", "none", "-nodefaults", "-display", "none"),
    *("-semihosting-config", "enable=on,target=native"),
)


@dataclass(frozen=True)
class Driver:
    folder: Path
    command: tuple

    def ask(self, verb, requests):
        """Each request's result, or None where the library refused."""
        with (self.folder / "requests").open("wb") as file:
            for request in requests:
                for field in (verb.encode(), *request, *[b""] * (_ARGUMENTS - len(request))):
                    file.write(struct.pack("<H", len(field)) + field)
        subprocess.run(self.command, cwd=self.folder, check=True, timeout=300)
        replies = io.BytesIO((self.folder / "replies").read_bytes())
        results = []
        for _ in requests:
            failed, length = struct.unpack("<BH", replies.read(3))
            results.append(None if failed else replies.read(length))
        return results


def on_host(folder, profile):
    program = c_programs.with_core(folder, "crypto_driver", profile=profile, main=True)
    return Driver(folder, (program,))


def link_for_rv32(folder, name, *options):
    """Links a program of tests/c against the library of the `fast` image."""
    program = folder / name
    command = [
        *(tools.RV32_COMPILER.program, *_RV32_OPTIONS, *options, "-o", program),
        *("-isystem", sources.fetch(sources.WOLFSSL)),
        *(c_programs.C_FOLDER / file for file in (f"{name}.c", "bare_port.c")),
        targets()["rv32"].image("fast").build().with_name("libqrig_firmware.a"),
    ]
    subprocess.run(command, check=True, timeout=120)
    return program


def on_rv32(folder):
    program = link_for_rv32(folder, "crypto_driver")
    return Driver(folder, (tools.QEMU.program, *_QEMU_OPTIONS, "-kernel", program))
