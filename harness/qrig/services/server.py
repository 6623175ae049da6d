"""Starting and stopping the entropy server."""

import contextlib
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from qrig.common.errors import QrigError
from qrig.common.processes import Child
from qrig.services.pki import Pki

LOOPBACK = "127.0.0.1"
SOURCES = ("system",)
_START_SECONDS = 30


@dataclass(frozen=True)
class Server:
    """A running entropy server."""

    address: str
    coap_port: int
    coaps_port: int
    source: str
    quantum: bool
    names: tuple[str, ...]  # the server names that it has certificates for
    ca_file: Path
    _child: Child

    def check(self) -> None:
        """Raises QrigError if the server has stopped."""
        if ending := self._child.ending():
            raise QrigError(f"the entropy server {ending}")


def _await_ready(child: Child) -> dict[str, str]:
    output = b""
    deadline = time.monotonic() + _START_SECONDS
    while not output.endswith(b"\n"):
        if time.monotonic() > deadline:
            raise EOFError(f"was not ready within {_START_SECONDS} s")
        output += child.read(deadline)
    return dict(field.split("=", 1) for field in output.decode().split()[1:])


@contextlib.contextmanager
def running_server(
    program: Path,
    pki: Pki,
    *,
    bind: str = LOOPBACK,
    coap_port: int = 0,
    coaps_port: int = 0,
    groups: Sequence[str] = (),
    mtu: int | None = None,
    log: Path | None = None,
) -> Iterator[Server]:
    """Port 0 picks a free one. With no groups, every key exchange is accepted."""
    command = [
        *(str(program), f"--bind={bind}", f"--pki={pki.folder}"),
        *(f"--coap-port={coap_port}", f"--coaps-port={coaps_port}"),
        *(f"--group={group}" for group in groups),
        *([f"--mtu={mtu}"] if mtu else []),
        *("--", *pki.names),
    ]
    with log.open("a+b", buffering=0) if log else tempfile.TemporaryFile() as errors:
        earlier = errors.tell()

        def failure(what: str) -> QrigError:
            errors.seek(earlier)
            said = errors.read()[-2000:].decode(errors="replace").strip()
            return QrigError(f"the entropy server {what}:\n{said}")

        child = Child(command, errors)
        try:
            try:
                ready = _await_ready(child)
            except EOFError as ending:
                raise failure(str(ending)) from None
            yield Server(
                address=bind,
                coap_port=int(ready["coap"]),
                coaps_port=int(ready["coaps"]),
                source=ready["source"],
                quantum=ready["quantum"] == "1",
                names=pki.names,
                ca_file=pki.folder / "ca.pem",
                _child=child,
            )
        finally:
            status = child.stop()
        if status != 0:
            raise failure(str(child.ending()))
