"""The HTTPS server, which knows its callers by their certificates."""

import asyncio
import ssl
import time
from pathlib import Path
from typing import IO

from qrig.core.errors import InputError
from qrig.services.json_server.connections import Limits
from qrig.services.json_server.messages import Reply, Request
from qrig.services.json_server.server import JsonServer
from qrig.services.pki_folders import CA
from qrig.workloads.qkd.kme.folder import SERVER
from qrig.workloads.qkd.kme.protocol import KeyManagers, call_in
from qrig.workloads.qkd.kme.settings import ALICE, BOB

_STRANGER = "unknown-sae"


def _tls_context(pki: Path) -> ssl.SSLContext:
    # Not create_default_context, which writes session secrets to $SSLKEYLOGFILE.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.verify_mode = ssl.CERT_REQUIRED
    try:
        context.load_verify_locations(pki / f"{CA}.pem")
        context.load_cert_chain(pki / f"{SERVER}.pem", pki / f"{SERVER}.key")
    except ssl.SSLError as error:
        raise InputError(
            f"cannot use the certificates in {pki}: {error.reason}. "
            "Restore them, or give --pki a new folder."
        ) from None
    return context


async def _sleep(seconds: float) -> None:
    """The event loop's timers round up to whole milliseconds, so it polls for the last two."""
    due = time.monotonic() + seconds
    while (left := due - time.monotonic()) > 0:
        await asyncio.sleep(left - 0.002)


class KmeServer(JsonServer):
    applications = (ALICE, BOB)

    def __init__(
        self,
        pki: Path,
        managers: KeyManagers,
        delay_ms: float,
        limits: Limits,
        log: IO[bytes] | None,
    ) -> None:
        super().__init__(limits, log)
        self.tls, self._managers, self._delay = _tls_context(pki), managers, delay_ms / 1000

    async def answer(self, request: Request) -> Reply:
        caller, target = request.application, request.target
        if self._delay and caller and call_in(target) in ("enc_keys", "dec_keys"):
            await _sleep(self._delay)
        posted = bytes(request.body) if request.method == "POST" else None
        content = self._managers.answer(caller or _STRANGER, target, posted)
        if extension := content.get("status_extension"):
            extension["displaced_connections"] = self.displaced
            extension["refused_connections"] = self.refused
        return Reply(content)

    def log_line(self, request: Request, reply: Reply) -> str:
        caller, call = request.application or _STRANGER, call_in(request.target) or "-"
        return f"{caller} {call} {reply.status:d}"
