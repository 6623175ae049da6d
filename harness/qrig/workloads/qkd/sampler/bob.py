"""The server's side of the hybrid trial, with a new certificate for each round."""

import contextlib
import threading
from dataclasses import asdict, dataclass, field
from pathlib import Path

from qrig.campaign.campaign_file import Campaign
from qrig.campaign.rig_file import Rig
from qrig.core.cell import Cell
from qrig.services import certificates, pki
from qrig.workloads.qkd import dimensions
from qrig.workloads.qkd.planner import QkdPlanner
from qrig.workloads.qkd.rig_settings import QkdSettings
from qrig.workloads.qkd.sampler.access import certificates_pem, key_pem
from qrig.workloads.qkd.sampler.key_managers import KeyManagers
from qrig.workloads.qkd.sampler.server import SessionServer, qkd_image, running_session_server

SERVER_NAME = f"hybrid.{pki.DOMAIN}"


@dataclass(frozen=True)
class Identity:
    ca: str
    certificate: str
    key: str = field(repr=False)


def new_identity(sig: str) -> Identity:
    ca = certificates.new_ca(sig)
    own = certificates.new_server_certificate(sig, SERVER_NAME, ca)
    return Identity(
        certificates_pem(ca.certificate), certificates_pem(own.certificate), key_pem(own.key)
    )


class Bob:
    def __init__(
        self, campaign: Campaign, rig: Rig, managers: KeyManagers | None, logs: Path
    ) -> None:
        self.managers = managers
        self.address = rig.server.resolve()
        self.reconnects = rig.table("qkd", QkdSettings).reconnect
        self.boards = len(rig.boards)
        self._campaign, self._bind, self._logs = campaign, rig.server.bind, logs
        self._program = qkd_image().build()
        self._identities: dict[tuple[str, int], Identity] = {}
        self._making = threading.Lock()

    def identity(self, sig: str, block: int) -> Identity:
        """New for each round, since what a signature costs depends on the key."""
        with self._making:
            if (sig, block) not in self._identities:
                self._identities[sig, block] = new_identity(sig)
            return self._identities[sig, block]

    def server(
        self, cell: Cell, identity: Identity
    ) -> contextlib.AbstractContextManager[SessionServer]:
        planner = self._campaign.planner(QkdPlanner)
        settings = {
            **{key: getattr(cell, key) for key in ("tls", "kex", "sig", "combiner", "nodelay")},
            "bind": self._bind,
            "port": 0,
            "certificate": identity.certificate,
            "key": identity.key,
            "fallback": planner.when_no_key == dimensions.POST_QUANTUM,
            "keys_per_minute": planner.keys_per_minute,
            "timeout_ms": round(self._campaign.timeout_s * 1000),
            "kme": self.managers and {**asdict(self.managers.bob), "reconnect": self.reconnects},
        }
        return running_session_server(self._program, settings, self._logs / "hybrid-server.log")
