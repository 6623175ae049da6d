"""Starting each server with the same certificate and key."""

import contextlib
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.load.generator import Algorithms, Target
from qrig.core.errors import QrigError
from qrig.core.processes import Child
from qrig.services.addresses import LOOPBACK
from qrig.services.pki import Pki
from qrig.workloads.entropy.server.process import running_server

_START_SECONDS = 10


@contextlib.contextmanager
def ours(program: Path, pki: Pki, algorithms: Algorithms) -> Iterator[Target]:
    """As `qrig serve` runs it. It has every certificate, and the client's name chooses one."""
    with running_server(program, pki) as server:
        yield Target(server.pid, server.coaps_port)


def _free_pair_of_ports() -> int:
    """The example takes a port for plain CoAP, and the next one for DTLS."""
    for _ in range(100):
        with (
            socket.socket(type=socket.SOCK_DGRAM) as plain,
            socket.socket(type=socket.SOCK_DGRAM) as secure,
            contextlib.suppress(OSError, OverflowError),
        ):
            plain.bind((LOOPBACK, 0))
            port: int = plain.getsockname()[1]
            secure.bind((LOOPBACK, port + 1))
            return port
    raise QrigError("there are no two free UDP ports in a row")


def _await_listening(child: Child, port: int) -> None:
    sockets = Path(f"/proc/{child.pid}/net/udp")
    deadline = time.monotonic() + _START_SECONDS
    while child.ending() is None and time.monotonic() < deadline:
        if f":{port:04X} 00000000:0000" in sockets.read_text():
            return
        time.sleep(0.01)
    raise QrigError(f"libcoap's example server {child.ending() or 'does not listen'}")


def _key_options(stem: Path, in_memory: bool) -> list[str]:
    certificate, key = Path(f"{stem}.pem"), Path(f"{stem}.key")
    if not in_memory:
        return ["-c", str(certificate), "-j", str(key)]
    # With -m, libcoap 4.3.5 looks for the certificate in the key's buffer.
    both = Path(f"{stem}.both")
    both.write_bytes(key.read_bytes() + certificate.read_bytes())
    return ["-m", "-c", str(both)]


@contextlib.contextmanager
def example(
    program: Path, pki: Pki, algorithms: Algorithms, *, in_memory: bool = False
) -> Iterator[Target]:
    """`in_memory` is for a wolfSSL that cannot open files."""
    port = _free_pair_of_ports()
    # -n asks for no client certificate, and -v and -V turn the logs off.
    options = ["-A", LOOPBACK, "-p", str(port), "-n", "-v", "0", "-V", "0"]
    keys = _key_options(pki.folder / algorithms.server_name, in_memory)
    child = Child([program, *options, *keys], subprocess.DEVNULL)
    try:
        _await_listening(child, port + 1)
        yield Target(child.pid, port + 1, request=("--path=time",))
    finally:
        child.stop()
