"""Finding the programs that have a file open."""

import contextlib
import os
import re
from pathlib import Path


def _serves(descriptors: dict[Path, str], device: str) -> bool:
    """Whoever made a pseudo-terminal, such as socat, may keep both of its ends open."""
    for descriptor, target in descriptors.items():
        if target.endswith("/ptmx"):
            details = (descriptor.parent.parent / "fdinfo" / descriptor.name).read_text()
            if (
                index := re.search(r"tty-index:\s*(\d+)", details)
            ) and device == f"/dev/pts/{index[1]}":
                return True
    return False


def _open_files(process: Path) -> dict[Path, str]:
    files = {}
    for descriptor in (process / "fd").iterdir():
        with contextlib.suppress(OSError):
            files[descriptor] = os.readlink(descriptor)
    return files


def holders(path: str | Path, *, with_servers: bool = False) -> list[str]:
    """As "name (process 123)". Other users' processes show only to root."""
    wanted, found = os.path.realpath(path), []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            files = _open_files(process)
            if wanted in files.values() and (with_servers or not _serves(files, wanted)):
                found.append(f"{(process / 'comm').read_text().strip()} (process {process.name})")
    return found
