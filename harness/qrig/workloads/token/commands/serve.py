import contextlib
import time
from pathlib import Path
from typing import Annotated

import typer

from qrig.cli.terminal import PkiOption
from qrig.services.addresses import LOOPBACK
from qrig.workloads.token.login_service import serve_logins
from qrig.workloads.token.webeid import LoginService
from qrig.workloads.token.webeid.certificate import shown
from qrig.workloads.token.webeid.register import FILE
from qrig.workloads.token.webeid.schemes import SCHEMES
from qrig.workloads.token.webeid.settings import (
    DEFAULT_CHALLENGE_SECONDS,
    DEFAULT_PKI,
    DEFAULT_PORT,
    DISCOVERY,
)


def _announce(service: LoginService, source: str) -> None:
    names = ", ".join(shown(ca.subject) for ca in service.cas)
    lines = [
        "Web eID login service.",
        f"Trusted: {names} (from {source})",
        f"Revocations: {', '.join(str(folder / FILE) for folder in service.registers)}",
        f"Algorithms: {', '.join(service.algorithms)}",
        f"Origin: {service.origin}",
        *[f"OpenID Connect: {service.origin}{DISCOVERY}"] * service.is_provider,
        f"Listening: {service.url}",
    ]
    print(*lines, sep="\n", flush=True)


def serve(
    pki: PkiOption = Path(DEFAULT_PKI),
    ca: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Trust these CAs instead of --pki's. Repeatable."),
    ] = None,
    intermediate: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="CAs below a trusted one. Repeatable."),
    ] = None,
    port: Annotated[int, typer.Option(metavar="N", help="0 picks a free one.")] = DEFAULT_PORT,
    bind: Annotated[str, typer.Option(metavar="ADDR", help="The address to listen on.")] = LOOPBACK,
    origin: Annotated[
        str | None,
        typer.Option(metavar="URL", help="What users visit, if a TLS proxy is in front."),
    ] = None,
    algorithm: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"Allow only some of {', '.join(SCHEMES)}. Repeatable."),
    ] = None,
    challenge_seconds: Annotated[
        float, typer.Option(metavar="N", help="How long a challenge lasts.")
    ] = DEFAULT_CHALLENGE_SECONDS,
    log: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Append a line for each request.")
    ] = None,
) -> None:
    """Run a web service that tokens log in to, until Ctrl-C or SIGTERM."""
    starting = serve_logins(
        pki=pki,
        cas=ca or (),
        intermediates=intermediate or (),
        bind=bind,
        port=port,
        origin=origin,
        algorithms=algorithm or tuple(SCHEMES),
        challenge_seconds=challenge_seconds,
        log=log,
    )
    with contextlib.suppress(KeyboardInterrupt), starting as service:
        _announce(service, ", ".join(map(str, ca or [pki.absolute()])))
        while True:
            service.check()
            time.sleep(0.25)
