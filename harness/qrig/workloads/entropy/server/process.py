"""Starting and stopping the entropy server."""

import contextlib
import logging
import os
import threading
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from qrig.core.errors import QrigError
from qrig.core.processes import Child
from qrig.services.log_limit import LogLimit
from qrig.services.options import option
from qrig.services.pki import Pki
from qrig.workloads.entropy.server.nginx import running_nginx
from qrig.workloads.entropy.server.settings import DaemonSettings

_log = logging.getLogger(__name__)
_START_SECONDS = 30
# These are for nginx, or reach the daemon in another form.
_NOT_PASSED = {"plain_bind", "https_port", "groups", "client_auth"}


@dataclass(frozen=True)
class Access:
    """Files that say who is let in, in the forms that the daemon reads."""

    client_ca: Path | None = None
    revoked: Path | None = None
    psks: Path | None = None


@dataclass(frozen=True)
class Server:
    """A running entropy server. A port is None where that front end is off."""

    address: str
    plain_address: str  # of plain CoAP and HTTP
    coap_port: int
    coaps_port: int
    http_port: int | None
    https_port: int | None
    source: str
    quantum: bool
    trouble: str | None  # why the source gave no bytes at the start
    names: tuple[str, ...]  # the server names that it has certificates for
    ca_file: Path | None  # None with a chain of your own
    pid: int
    _children: dict[str, Child]

    def check(self) -> None:
        """Raises QrigError if the server has stopped."""
        for name, child in self._children.items():
            if ending := child.ending():
                raise QrigError(f"{name} {ending}")


class _Messages:
    """Passes on what the server says, to a file or else the logger, and keeps the last of it."""

    def __init__(self, log: Path | None, limit: bool = False) -> None:
        self._last: deque[str] = deque(maxlen=30)
        self._log, self._limit = log, LogLimit(self._write) if limit else None
        self.is_running = False  # until then, messages are kept for the error
        reading, self.descriptor = os.pipe()
        self._thread = threading.Thread(target=self._pass_on, args=(reading,), daemon=True)
        self._thread.start()

    def _pass_on(self, reading: int) -> None:
        write = self._limit.offer if self._limit else self._write
        with open(reading, "rb") as pipe:
            for raw in pipe:
                write(raw.decode(errors="replace").rstrip())
        if self._limit:
            self._limit.sum_up(is_the_end=True)

    def _write(self, line: str) -> None:
        self._last.append(line)
        if self._log:
            with contextlib.suppress(OSError), self._log.open("ab") as file:
                file.write(f"{line}\n".encode())
        elif self.is_running:
            _log.warning("%s", line)

    def close(self) -> str:
        """Once every process that could write has ended."""
        os.close(self.descriptor)
        self._thread.join(_START_SECONDS)
        return "\n".join(self._last)


def _await_ready(child: Child) -> dict[str, str]:
    output = child.read_line(_START_SECONDS)
    fields, _, cause = output.decode(errors="replace").strip().partition(" cause=")
    return dict(field.split("=", 1) for field in fields.split()[1:]) | {"cause": cause}


def _command(program: Path, pki: Pki, access: Access, settings: DaemonSettings) -> list[str]:
    values = settings.model_dump(exclude_none=True, exclude=_NOT_PASSED)
    values |= {"plain_bind": settings.plain_address, "pki": pki.folder}
    values |= {key: path for key, path in vars(access).items() if path}
    if settings.https_port is not None:
        values.setdefault("http_port", 0)
    options = [f"{option(key)}={int(v) if isinstance(v, bool) else v}" for key, v in values.items()]
    return [
        str(program),
        *options,
        *(f"--group={kex}" for kex in settings.groups),
        "--",
        *("+" * (name in pki.mutual) + name for name in pki.names),
    ]


@contextlib.contextmanager
def running_server(
    program: Path,
    pki: Pki,
    *,
    access: Access | None = None,
    log: Path | None = None,
    **settings: Any,
) -> Iterator[Server]:
    """`settings` are those of DaemonSettings."""
    chosen = DaemonSettings(**settings)
    access = access or Access()
    if chosen.client_auth and not access.client_ca:
        access = replace(access, client_ca=pki.client_cas, revoked=pki.revoked)
    messages = _Messages(log)
    child, failure = None, None
    try:
        child = Child(_command(program, pki, access, chosen), messages.descriptor)
        try:
            ready = _await_ready(child)
        except EOFError as ending:
            failure = str(ending)
        else:
            messages.is_running = True
            with contextlib.ExitStack() as stack:
                children, https_port = {"the entropy server": child}, None
                if chosen.https_port is not None:
                    # The server bounds its own messages, and nginx cannot.
                    errors = stack.enter_context(contextlib.closing(_Messages(log, limit=True)))
                    errors.is_running = True
                    front = running_nginx(
                        pki, access.client_ca, chosen, int(ready["http"]), errors.descriptor
                    )
                    children["nginx"], https_port = stack.enter_context(front)
                yield Server(
                    address=chosen.bind,
                    plain_address=chosen.plain_address,
                    coap_port=int(ready["coap"]),
                    coaps_port=int(ready["coaps"]),
                    http_port=int(ready["http"]) or None,
                    https_port=https_port,
                    source=ready["source"],
                    quantum=ready["quantum"] == "1",
                    trouble=None
                    if ready["state"] == "healthy"
                    else ready["cause"] or ready["state"],
                    names=pki.names,
                    ca_file=ca_file if (ca_file := pki.folder / "ca.pem").exists() else None,
                    pid=child.pid,
                    _children=children,
                )
    finally:
        if child and child.stop() != 0:
            failure = failure or child.ending()
        said = messages.close()
    if failure:
        raise QrigError(f"the entropy server {failure}:\n{said}")
