"""The pair's own process."""

import sys
from pathlib import Path
from typing import IO

from qrig.services.json_server.connections import Limits
from qrig.services.json_server.process import serve
from qrig.workloads.qkd.kme.https import KmeServer
from qrig.workloads.qkd.kme.protocol import KeyManagers
from qrig.workloads.qkd.kme.settings import KmeSettings
from qrig.workloads.qkd.kme.store import KeyStore


def _serve(settings: KmeSettings, pki: Path, log: str) -> None:
    managers = KeyManagers(KeyStore(settings.store, settings.key_rate))

    def make(_port: int, file: IO[bytes] | None) -> KmeServer:
        return KmeServer(pki, managers, settings.delay_ms, Limits(), file)

    serve(make, (settings.bind, settings.port), log, f"simulated key managers started: {settings}")


if __name__ == "__main__":
    _serve(KmeSettings.model_validate_json(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
