"""How a source archive can arrive. None is trusted: sources.py checks the result."""

import os
import shutil
import time
import urllib.request
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path

from qrig.core.errors import QrigError
from qrig.core.processes import run_tool

# Given a scratch folder, returns the archive.
Route = Callable[[Path], Path]

_SECONDS = 300
_MOST_BYTES = 200_000_000


def _require(program: str, remedy: str = "") -> None:
    if shutil.which(program) is None:
        raise QrigError(f"{program} is not installed{remedy}")


def _fetch_as_dependency(name: str, version: str, scratch: Path) -> None:
    """Debian 12's cargo has no `info`."""
    (scratch / "Cargo.toml").write_text(
        f'[package]\nname = "fetch"\nversion = "0.0.0"\n[lib]\npath = "lib.rs"\n[workspace]\n'
        f'[dependencies]\n{name} = {{ version = "={version}", default-features = false }}\n'
    )
    run_tool(["cargo", "fetch"], seconds=3 * _SECONDS, cwd=scratch)


def at_hand(path: Path) -> Route:
    return lambda scratch: path


def crate(name: str, version: str) -> Route:
    def fetch(scratch: Path) -> Path:
        _require("cargo", ". `qrig doctor --install` installs it")
        home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
        patterns = [f"registry/cache/*/{name}-{version}{build}.crate" for build in ("", "+*")]

        def cached() -> Path | None:
            return next((found for pattern in patterns for found in home.glob(pattern)), None)

        if not cached():
            try:
                run_tool(["cargo", "info", f"{name}@{version}"], seconds=_SECONDS, cwd=scratch)
            except QrigError:
                _fetch_as_dependency(name, version, scratch)
        if archive := cached():
            return archive
        raise QrigError(f"cargo left no {name}-{version}.crate under {home}")

    return fetch


def debian_source(package: str, suite: str) -> Route:
    """From the machine's own mirror, with private lists so that the system's are untouched."""

    def fetch(scratch: Path) -> Path:
        _require("apt-get")
        mirrors = run_tool(
            ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"], seconds=60
        ).split()
        mirror = next((uri for uri in mirrors if uri.rstrip("/").endswith("debian")), None)
        if mirror is None:
            raise QrigError("apt has no Debian mirror")
        for folder in ("lists/partial", "cache/archives/partial", "empty"):
            (scratch / folder).mkdir(parents=True)
        # An older system may lack the suite's signing key, and a mirror may be a dated snapshot.
        # Our pinned hash is the stricter check.
        lenient = "[trusted=yes check-valid-until=no]"
        (scratch / "sources.list").write_text(f"deb-src {lenient} {mirror} {suite} main\n")
        apt = [
            "apt-get",
            f"-oDir::Etc::SourceList={scratch}/sources.list",
            f"-oDir::Etc::SourceParts={scratch}/empty",
            f"-oDir::State::Lists={scratch}/lists",
            f"-oDir::Cache={scratch}/cache",
        ]
        run_tool([*apt, "update"], seconds=_SECONDS)
        run_tool(
            [*apt, "source", "--download-only", "--tar-only", package],
            seconds=_SECONDS,
            cwd=scratch,
        )
        for archive in scratch.glob(f"{package}_*.orig.tar.*[!c]"):
            return archive
        raise QrigError(f"apt-get brought no original archive of {package}")

    return fetch


def release(url: str) -> Route:
    def fetch(scratch: Path) -> Path:
        archive = scratch / "release"
        deadline = time.monotonic() + _SECONDS
        try:
            with urllib.request.urlopen(url, timeout=30) as reply, archive.open("wb") as out:
                while chunk := reply.read1(1 << 16):
                    out.write(chunk)
                    if time.monotonic() > deadline or out.tell() > _MOST_BYTES:
                        raise QrigError(f"{url} is too slow or too large")
        except (OSError, HTTPException) as error:
            raise QrigError(f"{url}: {error}") from error
        return archive

    return fetch
