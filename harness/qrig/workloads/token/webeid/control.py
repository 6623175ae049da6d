"""Starting the login service in a process of its own."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from qrig.core import files
from qrig.core.processes import Child
from qrig.services.json_server.process import ServerProcess
from qrig.workloads.token.webeid.settings import LoginSettings
from qrig.workloads.token.webeid.signatures import prepare

_NAME = "the login service"


class LoginService(ServerProcess):
    """It listens at `url`, and accepts tokens that were signed for `origin`."""

    def __init__(
        self, child: Child, settings: LoginSettings, cas: Sequence[x509.Certificate]
    ) -> None:
        super().__init__(child, _NAME)
        self.url, self.origin = settings.url(self.port), settings.origin_at(self.port)
        self.algorithms, self.cas = settings.algorithm, tuple(cas)
        self.registers, self.is_provider = settings.registers, settings.clients is not None


@contextlib.contextmanager
def running_login_service(
    cas: Sequence[x509.Certificate],
    algorithms: Iterable[str],
    *,
    log: Path | None = None,
    intermediates: Sequence[x509.Certificate] = (),
    **options: object,
) -> Iterator[LoginService]:
    """`options` are the other fields of LoginSettings: by default, a free port of loopback.
    `log` gains a line for each request, without names, cookies or challenges."""
    settings = files.validate(LoginSettings, {"algorithm": list(algorithms), **options}, _NAME)
    # Here, because a build takes longer than the child may take to start.
    prepare(settings.algorithm)
    pems = [each.public_bytes(Encoding.PEM).decode() for each in (*cas, *intermediates)]
    arguments = settings.model_dump_json(), log or "", str(len(cas)), *pems
    with Child.of_module("qrig.workloads.token.webeid", arguments) as child:
        yield LoginService(child, settings, cas)
