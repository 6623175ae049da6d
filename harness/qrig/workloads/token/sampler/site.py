"""What the token trial needs on this machine: authorities, a login service and storage."""

import contextlib
import tempfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from qrig.core.paths import cache_folder
from qrig.workloads.token import webeid


@dataclass(frozen=True)
class Site:
    authorities: dict[str, webeid.Authority]  # by the token's algorithm
    service: webeid.LoginService
    folder: Path


@contextlib.contextmanager
def open_site(algorithms: Collection[str], logs: Path) -> Iterator[Site]:
    webeid.prepare(algorithms)
    # The baseline's certificate is classical throughout, or it would be no baseline for size.
    signers = {name: name if name == "ecdsa-p384" else "ml-dsa-87" for name in algorithms}
    made = {sig: webeid.Authority.new(sig) for sig in set(signers.values())}
    cas = [authority.certificate for authority in made.values()]
    with (
        # In the cache, because /tmp may be memory, where syncing costs nothing.
        tempfile.TemporaryDirectory(dir=cache_folder("tokens")) as folder,
        webeid.running_login_service(
            cas, list(algorithms), log=logs / "login-service.log"
        ) as service,
    ):
        yield Site({name: made[sig] for name, sig in signers.items()}, service, Path(folder))
