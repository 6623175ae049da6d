"""Starting the pair in a process of its own."""

import contextlib
import ipaddress
import json
import os
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from qrig.common import files
from qrig.common.errors import InputError, QrigError
from qrig.common.hybrid import DEFAULT_KEY_RATE, DEFAULT_STORE
from qrig.common.processes import Child
from qrig.services.addresses import with_port
from qrig.services.kme.folder import prepare_pki
from qrig.services.kme.settings import KmeSettings
from qrig.services.pki import host_name
from qrig.services.settings import LOOPBACK

_START_SECONDS = 30
_NAME = "the simulated KME"


class SimulatedKme:
    """A running pair. Both sides use `url`, and their certificates are in the folder `pki`."""

    def __init__(self, child: Child, host: str, pki: Path) -> None:
        self._child = child
        self.pki, self.port = pki, _port_of(child)
        self.url = f"https://{with_port(host, self.port)}"

    def check(self) -> None:
        """Raises QrigError if it has stopped."""
        if ending := self._child.ending():
            raise QrigError(f"{_NAME} {ending}")


def _port_of(child: Child) -> int:
    line, deadline = b"", time.monotonic() + _START_SECONDS
    try:
        while not line.endswith(b"\n") and (more := child.read(deadline)):
            line += more
    except EOFError as ending:
        raise QrigError(f"{_NAME} {ending}") from None
    if not line.endswith(b"\n"):
        raise QrigError(f"{_NAME} did not start in {_START_SECONDS} s")
    answer = json.loads(line)
    if "error" in answer:
        raise InputError(f"{_NAME} {answer['error']}".rstrip())
    return int(answer["port"])


def _names(bind: str, hosts: Sequence[str]) -> list[str]:
    """For the certificate. The first is the one to give to clients."""
    address, named = ipaddress.ip_address(bind), [host_name(host) for host in hosts]
    if address.is_unspecified:
        return [*named, LOOPBACK if address.version == 4 else "::1"]
    return [bind, *named] if address.is_loopback else [*named, bind]


@contextlib.contextmanager
def running_kme(
    pki: Path,
    *,
    bind: str = LOOPBACK,
    hosts: Sequence[str] = (),
    port: int = 0,
    key_rate: float = DEFAULT_KEY_RATE,
    store: int = DEFAULT_STORE,
    delay_ms: float = 0,
    log: Path | None = None,
) -> Iterator[SimulatedKme]:
    """`log` gains a line for each call and each failed connection, without keys or their ids."""
    given = {"bind": bind, "port": port, "key_rate": key_rate, "store": store, "delay_ms": delay_ms}
    settings = files.validate(KmeSettings, given, _NAME)
    names = _names(settings.bind, hosts)
    folder = prepare_pki(pki, names)
    program = [sys.executable, "-P", "-m", "qrig.services.kme", settings.model_dump_json()]
    child = Child([*program, folder, log or ""], None, {"PYTHONPATH": os.pathsep.join(sys.path)})
    try:
        yield SimulatedKme(child, names[0], folder)
    finally:
        child.stop()
