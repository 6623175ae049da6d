"""What the hybrid trial needs on this machine: key managers, certificates and Bob's server."""

import contextlib
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from qrig.campaign.campaign_file import Campaign
from qrig.campaign.rig_file import Rig
from qrig.core.cell import Cell
from qrig.services import certificates, pki
from qrig.workloads.entropy.sampler.service import resolve_address
from qrig.workloads.qkd import dimensions as hybrid
from qrig.workloads.qkd import kme
from qrig.workloads.qkd.rig_settings import QkdSettings, Site
from qrig.workloads.qkd.sampler.access import Access, access_of, certificates_pem, key_pem
from qrig.workloads.qkd.sampler.server import HybridServer, hybrid_image, running_hybrid_server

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


@dataclass(frozen=True)
class KeyManagers:
    alice: Access
    bob: Access
    check: Callable[[], None] = lambda: None  # raises if a simulator of ours has stopped


def external_managers(settings: QkdSettings | None) -> KeyManagers | None:
    """Raises InputError if a file is of no use."""
    if not (settings and settings.alice and settings.bob):
        return None
    alice, bob = settings.alice, settings.bob
    return KeyManagers(access_of("alice", alice, bob), access_of("bob", bob, alice))


@contextlib.contextmanager
def _simulated_managers(rig: Rig, log: Path) -> Iterator[KeyManagers]:
    settings, address = rig.qkd or QkdSettings(), resolve_address(rig.server)
    with contextlib.ExitStack() as stack:
        # The keys are deleted once they have been read. Run folders get shared.
        with tempfile.TemporaryDirectory(prefix="qrig-kme-") as name:
            folder = Path(name)
            running = stack.enter_context(
                kme.running_kme(
                    folder,
                    bind=rig.server.bind,
                    hosts=[address],
                    log=log,
                    **settings.model_dump(
                        include={"key_rate", "store", "delay_ms"}, exclude_none=True
                    ),
                )
            )
            alice, bob = (
                Site(
                    url=f"https://{address}:{running.port}",
                    sae_id=sae,
                    certificate=str(folder / f"{sae}.pem"),
                    key=str(folder / f"{sae}.key"),
                    ca=str(folder / "ca.pem"),
                )
                for sae in (kme.ALICE, kme.BOB)
            )
            sides = access_of("alice", alice, bob), access_of("bob", bob, alice)
        yield KeyManagers(*sides, running.check)


class Link:
    def __init__(
        self, campaign: Campaign, rig: Rig, managers: KeyManagers | None, logs: Path
    ) -> None:
        self.managers = managers
        self.address = resolve_address(rig.server)
        self.reconnects = bool(rig.qkd and rig.qkd.reconnect)
        self.boards = len(rig.boards)
        self._campaign, self._bind, self._logs = campaign, rig.server.bind, logs
        self._program = hybrid_image().build()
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
    ) -> contextlib.AbstractContextManager[HybridServer]:
        campaign = self._campaign
        settings = {
            **{key: getattr(cell, key) for key in ("tls", "kex", "sig", "combiner", "nodelay")},
            "bind": self._bind,
            "port": 0,
            "certificate": identity.certificate,
            "key": identity.key,
            "fallback": campaign.when_no_key == hybrid.POST_QUANTUM,
            "keys_per_minute": campaign.keys_per_minute,
            "timeout_ms": round(campaign.timeout_s * 1000),
            "kme": self.managers and {**asdict(self.managers.bob), "reconnect": self.reconnects},
        }
        return running_hybrid_server(self._program, settings, self._logs / "hybrid-server.log")


@contextlib.contextmanager
def open_link(campaign: Campaign, rig: Rig, logs: Path, *, needs_keys: bool) -> Iterator[Link]:
    with contextlib.ExitStack() as stack:
        managers = external_managers(rig.qkd) if needs_keys else None
        if needs_keys and not managers:
            managers = stack.enter_context(_simulated_managers(rig, logs / "kme.log"))
        yield Link(campaign, rig, managers, logs)
