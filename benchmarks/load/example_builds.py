"""libcoap's example server, unpatched, on wolfSSL with its default options and with ours."""

import hashlib
import logging
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from qrig.build import cache, sources, tools
from qrig.build.images import as_arguments
from qrig.core.paths import TARGETS, cache_folder
from qrig.core.processes import Command, run_tool
from qrig.workloads.entropy.firmware import server_image

_log = logging.getLogger(__name__)
_PROGRAM = "coap-server"
_EQUAL_PROJECT = Path(__file__).parent / "equal"
# No part of a name starts with a dot, so none can leave the tree.
_ANY_FILE = r"(\w[\w.+-]*/)*\w[\w.+-]*"

AUTOTOOLS = tuple(
    tools.Tool(program, (package,), (program, "--version"))
    for program, package in [
        ("autoreconf", "autoconf"),
        ("automake", "automake"),
        ("libtoolize", "libtool"),
        ("make", "make"),
    ]
)


@dataclass(frozen=True)
class _Unpatched(sources.Source):
    @property
    def patches(self) -> list[sources.Patch]:
        return []


def _with_build_files(source: sources.Source, wanted: str, sha256: str) -> sources.Source:
    return _Unpatched(source.name, source.version, source.landmark, wanted, sha256, source.routes)


_WOLFSSL = _with_build_files(
    sources.WOLFSSL,
    rf"(?!wolfssl/options\.h$){_ANY_FILE}\.(c|h|S|i|ac|am|m4|in)",
    "284d5f947e6f946f687e6e115fdb1a6587c9731a55e0c64cf1c97783ec00ac7e",
)
_LIBCOAP = _with_build_files(
    sources.LIBCOAP,
    rf"{_ANY_FILE}\.(c|h|in|cmake|txt|map|sym)",
    "b1fb26f4770eea48881f98a9d0ab0a4b1fd30a18f1427eff7bcc6182f4d38433",
)

# Features only. Nothing here chooses an implementation or a compiler flag.
WOLFSSL_FEATURES = (
    *("--enable-dtls", "--enable-dtls13", "--enable-dtls-mtu", "--enable-dtls-frag-ch"),
    *("--enable-opensslall", "--enable-psk"),
    *("--enable-mlkem", "--enable-tls-mlkem-standalone", "--enable-curve25519", "--enable-mldsa"),
)
# Linked statically, as our server is.
_WOLFSSL_PRODUCTS = (
    "--enable-static",
    "--disable-shared",
    "--disable-examples",
    "--disable-crypttests",
)
# libcoap would default to a debug build. TCP and OSCORE would need more of wolfSSL.
_LIBCOAP_OPTIONS = (
    *("-DCMAKE_BUILD_TYPE=Release", "-DDTLS_BACKEND=wolfssl", "-DENABLE_DOCS=OFF"),
    *("-DENABLE_TCP=OFF", "-DENABLE_WS=OFF", "-DENABLE_OSCORE=OFF"),
)


def _run(command: Command, folder: Path) -> None:
    run_tool(command, seconds=1500, cwd=folder, env=tools.build_environment())


def _cached(name: str, inputs: object, make: Callable[[Path], Path]) -> Path:
    identity = hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]

    def announce_and_make(scratch: Path) -> Path:
        _log.info("Building %s", name)
        return make(scratch)

    entry = cache_folder("images") / f"{name}-{identity}"
    return cache.ensure(entry, announce_and_make)


def _install_wolfssl(scratch: Path) -> Path:
    tools.require(AUTOTOOLS)
    tree = shutil.copytree(sources.fetch(_WOLFSSL), scratch / "tree")
    options = [*WOLFSSL_FEATURES, *_WOLFSSL_PRODUCTS, f"--prefix={scratch / 'entry'}"]
    _run(["autoreconf", "--install"], tree)
    _run(["./configure", f"CC={tools.HOST_COMPILER.program}", *options], tree)
    _run(["make", f"-j{os.cpu_count()}", "install-exec", "install-nobase_includeHEADERS"], tree)
    return scratch / "entry"


def _cmake(project: Path, options: Command, scratch: Path) -> Path:
    _run(["cmake", "-GNinja", "-S", project, "-B", scratch, *options], scratch)
    _run(["ninja", _PROGRAM], scratch)
    entry = scratch / "entry"
    entry.mkdir()
    (scratch / _PROGRAM).rename(entry / _PROGRAM)
    return entry


def with_default_options() -> Path:
    """Each library built by its own build system."""
    inputs = [_WOLFSSL.identity, WOLFSSL_FEATURES, _WOLFSSL_PRODUCTS, tools.HOST_COMPILER.version()]
    wolfssl = _cached("wolfssl-default", inputs, _install_wolfssl)
    options = [
        *_LIBCOAP_OPTIONS,
        f"-DCMAKE_C_COMPILER={tools.HOST_COMPILER.program}",
        f"-DWOLFSSL_INCLUDE_DIR={wolfssl / 'include'}",
        f"-DWOLFSSL_LIBRARIES={wolfssl / 'lib/libwolfssl.a'}",
        f"-DWOLFSSL_LIBRARY={wolfssl / 'lib/libwolfssl.a'}",
        "-DCMAKE_C_STANDARD_LIBRARIES=-lm",
    ]

    def make(scratch: Path) -> Path:
        # Its CMake writes into the source tree.
        return _cmake(shutil.copytree(sources.fetch(_LIBCOAP), scratch / "tree"), options, scratch)

    return _cached("coap-server-default", [_LIBCOAP.identity, options], make) / _PROGRAM


def with_equal_options() -> Path:
    """Both libraries built with our server's settings and compiler flags."""
    options = [
        *as_arguments(server_image().cmake_options() | {"LIBCOAP_DIR": sources.fetch(_LIBCOAP)}),
        f"-DQRIG_TARGETS_DIR={TARGETS}",
    ]
    inputs = [options, cache.hash_files(_EQUAL_PROJECT, cache.files_below(_EQUAL_PROJECT))]

    def make(scratch: Path) -> Path:
        return _cmake(_EQUAL_PROJECT, options, scratch)

    return _cached("coap-server-equal", inputs, make) / _PROGRAM
