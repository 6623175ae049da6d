"""A key manager that can be made to misbehave, and that remembers every key."""

import base64
import contextlib
import json
import os
import ssl
import threading
import uuid
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from qrig.services import certificates, pki
from qrig.workloads.qkd.rig_settings import QkdSettings
from qrig.workloads.qkd.sampler.key_managers import external_managers


def container(key_id, key):
    return {"keys": [{"key_ID": key_id, "key": base64.b64encode(key).decode()}]}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 60

    def do_GET(self):
        url, kme = urlsplit(self.path), self.server.kme
        method = url.path.rpartition("/")[2]
        kme.calls.append(method)
        kme.paths.append(self.path)
        code, body = getattr(kme, method)(*parse_qs(url.query).get("key_ID", []))
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(code)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def setup(self):
        self.server.kme.connections += 1
        super().setup()

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    def handle_error(self, request, client_address):
        pass  # clients hang up on purpose


class MockKme:
    """Unlike a sound one, it delivers a key to Bob as often as he asks."""

    def __init__(self, folder):
        self.folder, self.keys, self.calls, self.paths = folder, {}, [], []
        self.stored, self.connections = 1000, 0
        folder.mkdir()
        ca = certificates.new_ca("ecdsa-p256")
        pki.save_credential(folder / "ca", ca)
        own = certificates.new_server_certificate("ecdsa-p256", "kme", ca, hosts=["127.0.0.1"])
        pki.save_credential(folder / "kme", own)
        for name in ("alice", "bob"):
            client = certificates.new_client_certificate("ecdsa-p256", name, ca, timedelta(1))
            pki.save_credential(folder / name, client)
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=folder / "ca.pem")
        context.load_cert_chain(folder / "kme.pem", folder / "kme.key")
        context.verify_mode = ssl.CERT_REQUIRED
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.socket = context.wrap_socket(
            self._server.socket, server_side=True, do_handshake_on_connect=False
        )
        self._server.kme = self
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def status(self):
        return 200, {"stored_key_count": self.stored, "key_size": 256}

    def enc_keys(self):
        if not self.stored:
            return 503, {"message": "no keys"}
        self.stored -= 1
        self.keys[key_id := str(uuid.uuid4())] = os.urandom(32)
        return 200, container(key_id, self.keys[key_id])

    def dec_keys(self, key_id):
        return (200, container(key_id, self.keys[key_id])) if key_id in self.keys else (400, {})

    def settings(self):
        """A rig file's [qkd]."""
        return {
            name: {
                "url": f"https://127.0.0.1:{self._server.server_port}",
                "sae_id": f"{name} 1",
                "certificate": str(self.folder / f"{name}.pem"),
                "key": str(self.folder / f"{name}.key"),
                "ca": str(self.folder / "ca.pem"),
            }
            for name in ("alice", "bob")
        }

    def managers(self):
        return external_managers(QkdSettings(**self.settings()))


@contextlib.contextmanager
def mock_kme(folder):
    with contextlib.closing(MockKme(folder / "kme")) as kme:
        yield kme
