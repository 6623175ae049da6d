"""First hellos whose cookie is never answered, and whether a real client still gets in."""

import contextlib
import socket
import subprocess
import time
from dataclasses import dataclass

from benchmarks.load import usage
from benchmarks.load.generator import Algorithms, Generator, Tally, Target
from qrig.core.processes import Child
from qrig.services.addresses import LOOPBACK

ALLOWED_SECONDS = 1
_WAIT_SECONDS, _LARGEST_DATAGRAM = 10, 4096


@dataclass(frozen=True)
class Aftermath:
    tally: Tally  # of the real client
    seconds: float  # from starting its program until it had its reply and had ended
    grown_kib: int  # the server's resident memory, over the hellos

    def faults(self) -> list[str]:
        if self.tally.errors:
            return [f"after the hellos a client failed: {self.tally.first_error}"]
        if self.seconds > ALLOWED_SECONDS:
            return [f"after the hellos a client took {self.seconds:.2f} s"]
        return []


def _socket() -> socket.socket:
    udp = socket.socket(type=socket.SOCK_DGRAM)
    udp.settimeout(_WAIT_SECONDS)
    return udp


def _first_hello(generator: Generator, algorithms: Algorithms) -> bytes:
    with _socket() as udp, contextlib.ExitStack() as stack:
        udp.bind((LOOPBACK, 0))
        options = [f"--group={algorithms.kex}", f"--name={algorithms.server_name}"]
        command = [str(generator.program), f"--port={udp.getsockname()[1]}", *options]
        stack.callback(Child(command, subprocess.DEVNULL).stop)
        return udp.recv(_LARGEST_DATAGRAM)


def leave_unanswered(
    generator: Generator, target: Target, algorithms: Algorithms, count: int
) -> Aftermath:
    hello, before = _first_hello(generator, algorithms), usage.resident_kib(target.pid)
    for number in range(count):
        with _socket() as udp:
            udp.bind((f"127.1.{number // 250}.{number % 250 + 1}", 0))
            udp.sendto(hello, (LOOPBACK, target.port))
            # Without waiting for the cookie, the kernel would drop most of them unread.
            udp.recv(_LARGEST_DATAGRAM)
    grown, began = usage.resident_kib(target.pid) - before, time.monotonic()
    tally = generator.run(target, algorithms, 1, 0)
    return Aftermath(tally, time.monotonic() - began, grown)
