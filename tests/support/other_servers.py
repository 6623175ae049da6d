"""Servers that others wrote, on loopback."""

import contextlib
import subprocess
from pathlib import Path

from support import cli


def _is_bound(port):
    tables = (Path("/proc/net", name).read_text() for name in ("udp", "udp6"))
    return any(
        line.split()[1].endswith(f":{port:04X}") for table in tables for line in table.splitlines()
    )


@contextlib.contextmanager
def listening(command, port, folder):
    """OpenSSL's ends with its input, so that stays open."""
    with (folder / "server.log").open("wb") as log:
        streams = {"stdin": subprocess.PIPE, "stdout": log, "stderr": log}
        with subprocess.Popen(list(map(str, command)), cwd=folder, **streams) as server:
            try:
                cli.wait_until(lambda: _is_bound(port) or server.poll() is not None, 30)
                assert server.poll() is None, (folder / "server.log").read_text()
                yield
            finally:
                server.kill()
