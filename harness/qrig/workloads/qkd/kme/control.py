"""Starting the pair in a process of its own."""

import contextlib
import ipaddress
from collections.abc import Iterator, Sequence
from pathlib import Path

from qrig.core import files
from qrig.core.processes import Child
from qrig.services.addresses import LOOPBACK, with_port
from qrig.services.json_server.process import ServerProcess
from qrig.services.pki import host_name
from qrig.workloads.qkd.kme.folder import prepare_pki
from qrig.workloads.qkd.kme.settings import KmeSettings

_NAME = "the simulated KME"


class SimulatedKme(ServerProcess):
    """A running pair. Both sides use `url`, and their certificates are in the folder `pki`."""

    def __init__(self, child: Child, host: str, pki: Path) -> None:
        super().__init__(child, _NAME)
        self.pki = pki
        self.url = f"https://{with_port(host, self.port)}"


def _names(bind: str, hosts: Sequence[str]) -> list[str]:
    """For the certificate. The first is the one to give to clients."""
    address, named = ipaddress.ip_address(bind), [host_name(host) for host in hosts]
    if address.is_unspecified:
        return [*named, LOOPBACK if address.version == 4 else "::1"]
    return [bind, *named] if address.is_loopback else [*named, bind]


@contextlib.contextmanager
def running_kme(
    pki: Path, *, hosts: Sequence[str] = (), log: Path | None = None, **options: object
) -> Iterator[SimulatedKme]:
    """`options` are the fields of KmeSettings: by default, a free port of loopback.
    `log` gains a line for each call and each failed connection, without keys or their ids."""
    settings = files.validate(KmeSettings, options, _NAME)
    names = _names(settings.bind, hosts)
    folder = prepare_pki(pki, names)
    arguments = settings.model_dump_json(), folder, log or ""
    with Child.of_module("qrig.workloads.qkd.kme", arguments) as child:
        yield SimulatedKme(child, names[0], folder)
