"""A booted board, driven one trial at a time."""

import contextlib
import hashlib
import tempfile
from dataclasses import dataclass
from datetime import timedelta

from qrig.boards.zephyr.settings import PortSettings
from qrig.device.agent import Agent
from qrig.device.target import targets
from qrig.services import certificates
from qrig.services import pki as pki_folder
from qrig.services.pki import DOMAIN

PROFILES = ("paper", "fast")
TARGETS = {name: kind for name, kind in targets().items() if not kind.has_flash}


def any_board(target, **keys):
    """Enough to build for. It need not say where it is."""
    kind = PortSettings if targets()[target].standalone else targets()[target].settings
    return kind(target=target, **keys)


def dated_pki(folder, sig, starts, ends):
    name = f"{sig}.qrig.test"
    ca = certificates.new_ca(sig)
    issued = certificates.new_server_certificate(sig, name, ca, timedelta(starts), timedelta(ends))
    pki_folder.save_credential(folder / f"{name}.ca", ca)
    pki_folder.save_credential(folder / name, issued)
    return pki_folder.Pki(folder, (name,))


@dataclass
class Board:
    agent: Agent
    console: object
    target: str
    profile: str

    def configure(
        self,
        port,
        kex="ml-kem-512",
        sig="ml-dsa-44",
        *,
        ca=None,
        name=None,
        wait=20,
        pin=None,
        **more,
    ):
        """Verifies if it is given a CA, or the certificate to pin."""
        # Patient by default, so that a busy machine causes no retransmission.
        more = {"least_retry_ms": 2000, "address": "7f000001", **more}
        more.setdefault("verify", int(ca is not None or pin is not None))
        if pin is not None:
            self.agent.tell("pin", hex=hashlib.sha256(pin).hexdigest())
            more["session"] = "pinned"
        if ca is not None:
            self.agent.load("ca", ca)
        self.agent.tell(
            "configure",
            port=port,
            kex=kex,
            sig=sig,
            name=name or f"{sig}.{DOMAIN}",
            timeout_ms=round(wait * 1000),
            **more,
        )

    def trust(self, pki, port, kex="ml-kem-512", sig="ml-dsa-44", **options):
        self.configure(port, kex, sig, ca=pki.ca(f"{sig}.{DOMAIN}"), **options)

    def run(self, verb, **arguments):
        reply = self.agent.ask(verb, {"size": 32, **arguments}, 60)
        return {k: int(v) if v.lstrip("-").isdigit() else v for k, v in reply.items()}

    @property
    def heap_live(self):
        return self.run("hello")["heap_live"]


@contextlib.contextmanager
def booted(folder, target="host", profile="fast", *, heap=None, program=None, extras=()):
    kind = TARGETS[target]
    image = kind.image(profile, extras=extras)
    with tempfile.TemporaryFile("a+b", buffering=0, dir=folder) as log:
        console = kind.boot(program or image.build(), heap or kind.default_heap, log)
        try:
            agent = Agent(console, log)
            agent.start(image.build_id)
            yield Board(agent, console, target, profile)
        finally:
            if target == "host":
                # The leak check runs at exit, and takes a while on a busy machine.
                console.stop(patience=30)
            else:
                console.close()
            log.seek(0)
            said = [line for line in log if not line.startswith((b"< @", b"> @"))]
            assert not said, b"".join(said).decode(errors="replace")
