"""The login service on its own."""

import contextlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509

from qrig.core.errors import InputError
from qrig.services.addresses import LOOPBACK
from qrig.services.options import from_options
from qrig.services.pki import read_certificates
from qrig.workloads.token.oidc import clients
from qrig.workloads.token.webeid import Authority, LoginService, running_login_service
from qrig.workloads.token.webeid.certificate import UNREADABLE, shown
from qrig.workloads.token.webeid.chain import ca_fault
from qrig.workloads.token.webeid.schemes import SCHEMES
from qrig.workloads.token.webeid.settings import (
    DEFAULT_CHALLENGE_SECONDS,
    DEFAULT_PKI,
    DEFAULT_PORT,
    LoginSettings,
)

Paths = str | Path | Sequence[str | Path]


def _listed(paths: Paths) -> list[Path]:
    return list(map(Path, [paths] if isinstance(paths, str | Path) else paths))


def _cas_in(paths: Paths, flag: str) -> list[x509.Certificate]:
    """A bundle may hold CAs that have expired, as long as one is of use."""
    cas = []
    for path in _listed(paths):
        found = read_certificates(path, flag)
        try:
            faults = [(shown(ca.subject), ca_fault(ca, datetime.now(UTC))) for ca in found]
        except UNREADABLE:
            raise InputError(f"{flag}: {path} holds a damaged certificate. Replace it.") from None
        if all(fault for _, fault in faults):
            name, fault = faults[0]
            raise InputError(f"{flag}: {name!r} in {path} {fault}. Give the certificate of a CA.")
        cas += found
    return list(dict.fromkeys(cas))


@contextlib.contextmanager
def serve_logins(
    *,
    pki: str | Path = DEFAULT_PKI,
    cas: Paths = (),
    intermediates: Paths = (),
    bind: str = LOOPBACK,
    port: int = DEFAULT_PORT,
    origin: str | None = None,
    algorithms: Sequence[str] = tuple(SCHEMES),
    challenge_seconds: float = DEFAULT_CHALLENGE_SECONDS,
    log: str | Path | None = None,
) -> Iterator[LoginService]:
    """Runs a web service that accepts Web eID tokens, for the length of a `with` block.
    The arguments are the options of `qrig token serve`. Port 0 picks a free one."""
    settings = from_options(LoginSettings, {**locals(), "algorithm": algorithms})
    between = _cas_in(intermediates, "--intermediate")
    trusted = _cas_in(cas, "--ca") or [Authority.open_or_create(Path(pki)).certificate]
    beside = [each.parent for path in _listed(cas) for each in (path.absolute(), path.resolve())]
    folder = Path(pki).absolute()
    with running_login_service(
        trusted,
        settings.algorithm,
        intermediates=between,
        log=Path(log) if log else None,
        registers=list(dict.fromkeys([folder, *beside])),
        clients=folder if (folder / clients.FILE).exists() else None,
        **settings.model_dump(exclude={"algorithm", "registers", "clients"}),
    ) as service:
        yield service
