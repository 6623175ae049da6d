"""Builds OpenSSL 4.1, the first release with DTLS 1.3, and prints the path of its command."""

import hashlib
import logging
import os
import shutil
from pathlib import Path

from qrig.build import cache, downloads, sources, tools
from qrig.core.paths import cache_folder
from qrig.core.processes import run_tool

OPENSSL = sources.Source(
    name="openssl",
    version="4.1.0",
    landmark="apps/s_client.c",
    # No part of a name starts with a dot, so none can leave the tree.
    wanted=r"(\w[\w.+-]*/)*\w[\w.+-]*",
    sha256="5123d3631b0ca09390f4ffeca6ec32520f8f0dbba7083fe1e7fbdf0b8f193637",
    routes=(downloads.crate("openssl-src", "400.1.0+4.1.0"),),
)
# Nothing is timed with it, so it is configured to compile quickly.
_LEFT_OUT = """
    shared module legacy tests docs demos makedepend asm async quic cmp cms ct ts ocsp srp srtp comp
    argon2 aria bf blake2 camellia cast cmac des dsa ec2m idea md4 mdc2 ocb rc2 rc4 rmd160 scrypt
    seed siphash siv slh-dsa sm2 sm3 sm4 whirlpool
"""
_OPTIONS = ["-O0", *(f"no-{feature}" for feature in _LEFT_OUT.split())]


def _compile(scratch: Path) -> Path:
    tree = shutil.copytree(sources.fetch(OPENSSL), scratch / "tree")
    logging.info("Building OpenSSL %s, which takes some minutes", OPENSSL.version)
    make = ["make", f"-j{os.cpu_count()}"]
    for step in (
        ["perl", "Configure", *_OPTIONS],
        [*make, "build_generated"],
        [*make, "apps/openssl"],
    ):
        run_tool(step, seconds=1700, cwd=tree, env=tools.build_environment())
    entry = scratch / "entry"
    entry.mkdir()
    (tree / "apps/openssl").rename(entry / "openssl")
    return entry


def build() -> Path:
    identity = hashlib.sha256(repr([OPENSSL.identity, _OPTIONS]).encode()).hexdigest()[:16]
    program = cache_folder("images") / f"openssl-{OPENSSL.version}-{identity}" / "openssl"
    cache.ensure(program.parent, _compile)
    return program


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    print(build())
