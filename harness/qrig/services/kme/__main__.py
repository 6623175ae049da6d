"""The pair's own process. It prints one line, with its port or why it cannot start."""

import contextlib
import errno
import gc
import json
import sys
from pathlib import Path

from qrig.services.addresses import with_port
from qrig.services.kme.connections import Limits
from qrig.services.kme.https import KmeServer
from qrig.services.kme.protocol import KeyManagers
from qrig.services.kme.settings import KmeSettings
from qrig.services.kme.store import KeyStore

_REMEDIES = {
    errno.EADDRINUSE: "Stop what uses it, or give another --port.",
    errno.EADDRNOTAVAIL: "Give --bind an address of this machine.",
    errno.EACCES: "Give a --port above 1023.",
}


def _say(**answer: object) -> None:
    print(json.dumps(answer), flush=True)


def _serve(settings: KmeSettings, pki: Path, log: str) -> None:
    managers = KeyManagers(KeyStore(settings.store, settings.key_rate), settings.delay_ms)
    address = settings.bind, settings.port
    with contextlib.ExitStack() as stack:
        try:
            file = stack.enter_context(open(log, "ab", buffering=0)) if log else None
        except OSError as error:
            return _say(error=f"cannot write {log}: {error.strerror}")
        try:
            server = stack.enter_context(KmeServer(address, pki, managers, Limits(), file))
        except OSError as error:
            remedy = _REMEDIES.get(error.errno or 0, "")
            return _say(error=f"cannot listen on {with_port(*address)}: {error.strerror}. {remedy}")
        # A full collection would otherwise add milliseconds to some call.
        gc.freeze()
        server.note(f"simulated key managers started: {settings}")
        _say(port=server.server_address[1])
        return server.serve_forever()


if __name__ == "__main__":
    _serve(KmeSettings.model_validate_json(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
