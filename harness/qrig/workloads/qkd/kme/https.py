"""The HTTPS server, which knows its callers by their certificates."""

import socket
import ssl
from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path
from typing import IO, Any

from qrig.services.json_server.connections import Limits
from qrig.services.json_server.handler import JsonHandler, JsonServer
from qrig.services.pki_folders import CA
from qrig.workloads.qkd.kme.folder import SERVER
from qrig.workloads.qkd.kme.protocol import KeyManagers, call_in
from qrig.workloads.qkd.kme.settings import ALICE, BOB


def _tls_context(pki: Path) -> ssl.SSLContext:
    # Not create_default_context, which writes session secrets to $SSLKEYLOGFILE.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.verify_mode = ssl.CERT_REQUIRED
    context.load_verify_locations(pki / f"{CA}.pem")
    context.load_cert_chain(pki / f"{SERVER}.pem", pki / f"{SERVER}.key")
    return context


def _sae_id(link: ssl.SSLSocket) -> str:
    subject: Any = (link.getpeercert() or {}).get("subject", ())
    names = [value for part in subject for key, value in part if key == "commonName"]
    return str(names[0]) if names in ([ALICE], [BOB]) else "unknown-sae"


class _Handler(JsonHandler):
    server: "KmeServer"

    def handle(self) -> None:
        self.connection.do_handshake()
        self._caller = _sae_id(self.connection)
        if self._caller in (ALICE, BOB):
            self.server.connections.trust(self.connection, self._caller)
        super().handle()

    def answer(self, body: bytes) -> None:
        posted = body if self.command == "POST" else None
        content = self.server.managers.answer(self._caller, self.path, posted)
        if extension := content.get("status_extension"):
            extension["displaced_connections"] = self.server.connections.displaced
            extension["refused_connections"] = self.server.connections.refused
        self.reply(HTTPStatus.OK, content)

    def log_line(self, status: int, content: Mapping[str, Any]) -> str:
        return f"{self._caller} {call_in(self.path) or '-'} {status:d}"


class KmeServer(JsonServer):
    def __init__(
        self,
        address: tuple[str, int],
        pki: Path,
        managers: KeyManagers,
        limits: Limits,
        log: IO[bytes] | None = None,
    ) -> None:
        self.managers, self._tls = managers, _tls_context(pki)
        super().__init__(address, _Handler, limits, log)

    def get_request(self) -> tuple[socket.socket, Any]:
        link, address = self.socket.accept()
        # The handshake is left to the connection's own thread.
        return self._tls.wrap_socket(link, server_side=True, do_handshake_on_connect=False), address
