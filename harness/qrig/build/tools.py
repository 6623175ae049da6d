"""The programs that the rig needs, and the Debian packages that provide them."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass

from qrig.build import packages
from qrig.core.errors import InputError, QrigError
from qrig.core.processes import environment, run_tool

# These would change the code without changing its build id.
_FOREIGN_SETTINGS = (
    *("CFLAGS", "CPPFLAGS", "LDFLAGS", "CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH"),
    *("EXTRA_CFLAGS", "CONF_FILE", "EXTRA_CONF_FILE", "DTC_OVERLAY_FILE", "EXTRA_DTC_OVERLAY_FILE"),
)


def build_environment() -> dict[str, str]:
    return {
        key: value
        for key, value in environment().items()
        if key not in _FOREIGN_SETTINGS and not key.startswith(("CMAKE_", "CCACHE_"))
    }


@dataclass(frozen=True)
class Tool:
    name: str
    packages: tuple[str, ...]  # of a|b, the first that this release of Debian has
    probe: tuple[str, ...]  # succeeds only if the tool works

    @property
    def program(self) -> str:
        return self.probe[0]

    def version(self) -> str | None:
        """The first line that the probe prints, or None if the tool is missing or broken."""
        if shutil.which(self.program) is None or shutil.which(SETPRIV.program) is None:
            return None
        try:
            return run_tool(self.probe, seconds=30).partition("\n")[0].strip()
        except QrigError:
            return None


def _program(name: str, *packages: str) -> Tool:
    return Tool(name, packages, (name, "--version"))


def _c_library(
    name: str, compiler: Tool, package: str, *flags: str, header: str = "stdlib.h"
) -> Tool:
    probe = (compiler.program, *flags, "-include", header, "-dM", "-E", "-xc", os.devnull)
    return Tool(name, (package,), probe)


SETPRIV = _program("setpriv", "util-linux")
HOST_COMPILER = _program("cc", "gcc")
HOST_LIBC = _c_library("C library headers", HOST_COMPILER, "libc6-dev")
OPENSSL_HEADERS = _c_library("OpenSSL 3", HOST_COMPILER, "libssl-dev", header="openssl/core.h")
JANSSON = _c_library("Jansson", HOST_COMPILER, "libjansson-dev", header="jansson.h")
RV32_COMPILER = _program("riscv64-unknown-elf-gcc", "gcc-riscv64-unknown-elf")
RV32_LIBC = _c_library(
    "picolibc", RV32_COMPILER, "picolibc-riscv64-unknown-elf", "--specs=picolibc.specs"
)
QEMU = _program("qemu-system-riscv32", "qemu-system-riscv|qemu-system-misc")
# It fetches the libraries. Debian 12's plain one is too old for today's registry.
CARGO = _program("cargo", "cargo-web|cargo", "ca-certificates")
# It only makes builds quicker.
CCACHE = _program("ccache", "ccache")

# Every rig builds the server.
ALWAYS_NEEDED = (
    SETPRIV,
    _program("cmake", "cmake"),
    _program("ninja", "ninja-build"),
    _program("patch", "patch"),
    HOST_COMPILER,
    HOST_LIBC,
    _c_library("libmicrohttpd", HOST_COMPILER, "libmicrohttpd-dev", header="microhttpd.h"),
    _c_library("libcurl", HOST_COMPILER, "libcurl4-openssl-dev", header="curl/curl.h"),
)


def packages_of(tools: Iterable[Tool]) -> list[str]:
    return list(dict.fromkeys(package for tool in tools for package in tool.packages))


def to_install(tools: Iterable[Tool]) -> str:
    return " ".join(map(packages.available, packages_of(tools)))


def missing_from(tools: Iterable[Tool]) -> list[Tool]:
    return [tool for tool in dict.fromkeys(tools) if tool.version() is None]


def require(tools: Iterable[Tool]) -> None:
    if missing := missing_from(tools):
        raise InputError(
            f"missing tools: {', '.join(tool.name for tool in missing)}. Run "
            f"`qrig doctor --install`, or install the packages {to_install(missing)}."
        )
