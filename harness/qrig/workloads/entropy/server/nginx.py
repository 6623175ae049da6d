"""HTTPS: nginx in front of the server's own HTTP."""

import contextlib
import ipaddress
import os
import re
import shutil
import socket
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import jinja2

from qrig.core.algorithms import KEY_EXCHANGES
from qrig.core.configuration import PLAIN
from qrig.core.errors import InputError, QrigError
from qrig.core.processes import Child, ToolError, run_tool
from qrig.services.addresses import LOOPBACK, family, loopback_like, with_port
from qrig.services.pki import Pki
from qrig.workloads.entropy.server.settings import DaemonSettings

_START_SECONDS = 20
_HOW_TO_GET_ONE = (
    "Get one with `micromamba create -p DIR -c conda-forge nginx`, and set QRIG_NGINX to "
    "DIR/bin/nginx."
)


def find_nginx() -> str:
    wanted = os.environ.get("QRIG_NGINX") or "nginx"
    if not (program := shutil.which(wanted, path=f"{os.environ.get('PATH', '')}:/usr/sbin")):
        raise InputError(f"--https-port needs nginx, and {wanted} is not there. {_HOW_TO_GET_ONE}")
    # The last version that it names is the one that it runs with.
    versions = re.findall(r"with OpenSSL (\d+)\.(\d+)", run_tool([program, "-V"], seconds=30))
    if not versions or tuple(map(int, versions[-1])) < (3, 5):
        raise InputError(
            f"{program} does not have OpenSSL 3.5 or later, which X25519MLKEM768 needs. "
            + _HOW_TO_GET_ONE
        )
    return program


def _free_port(address: str, wanted: int) -> int:
    """nginx would only keep trying a port that is taken, and cannot choose one."""
    try:
        with socket.create_server((address, wanted), family=family(address)) as listener:
            return int(listener.getsockname()[1])
    except OSError as error:
        raise QrigError(
            f"cannot listen on {address} port {wanted}: {os.strerror(error.errno or 0)}"
        ) from error


def _configuration(pki: Pki, settings: DaemonSettings, port: int, http_port: int) -> str:
    plain = ipaddress.ip_address(settings.plain_address)
    backend = LOOPBACK if plain.is_unspecified else str(plain)
    allowed = [KEY_EXCHANGES[kex] for kex in settings.groups or KEY_EXCHANGES if kex != PLAIN]
    allowed.sort(key=lambda each: each.preference, reverse=True)
    groups = [each.openssl_name or each.label for each in allowed]
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    return templates.get_template("nginx.conf.j2").render(
        is_root=os.geteuid() == 0,
        settings=settings,
        listen=with_port(settings.bind, port),
        backend=with_port(backend, http_port),
        # The server believes X-Real-IP only from loopback.
        loopback=loopback_like(backend),
        # The slashes make it ask again for a better group than the one that a client guessed.
        groups="/".join(groups),
        names=pki.names,
    )


@contextlib.contextmanager
def running_nginx(
    pki: Pki, client_cas: Path | None, settings: DaemonSettings, http_port: int, errors: int
) -> Iterator[tuple[Child, int]]:
    """Gives the process and its port."""
    program, port = find_nginx(), _free_port(settings.bind, settings.https_port or 0)
    with tempfile.TemporaryDirectory(prefix="qrig-nginx-") as name:
        folder = Path(name)
        # A link, so that no path of the user's is ever read as configuration.
        (folder / "pki").symlink_to(pki.folder.absolute())
        if client_cas:
            (folder / "client-cas.pem").symlink_to(client_cas.absolute())
        (folder / "nginx.conf").write_text(_configuration(pki, settings, port, http_port))
        command = [program, "-p", f"{folder}/", "-c", f"{folder}/nginx.conf", "-e", "stderr"]
        try:
            run_tool([*command, "-t", "-q"], seconds=_START_SECONDS)
        except ToolError as error:
            raise QrigError(f"nginx refuses to start:\n{error.output}") from error
        (folder / "nginx.pid").unlink(missing_ok=True)
        # Killed outright, it would leave its workers listening.
        child = Child(command, errors, death_signal="TERM")
        try:
            deadline = time.monotonic() + _START_SECONDS
            # It writes this file once it is listening.
            while not (folder / "nginx.pid").exists():
                if child.ending() or time.monotonic() > deadline:
                    raise QrigError(f"nginx {child.ending() or 'did not start in time'}")
                child.wait(0.02)
            yield child, port
        finally:
            child.stop()
