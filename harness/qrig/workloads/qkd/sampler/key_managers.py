"""The pair of key managers that a run uses: the rig's own, or a simulated one."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from qrig.campaign.rig_file import Rig
from qrig.workloads.qkd import kme
from qrig.workloads.qkd.rig_settings import QkdSettings, Site
from qrig.workloads.qkd.sampler.access import Access, access_of


@dataclass(frozen=True)
class KeyManagers:
    alice: Access
    bob: Access
    check: Callable[[], None] = lambda: None  # raises if a simulator of ours has stopped


def external_managers(settings: QkdSettings) -> KeyManagers | None:
    """Raises InputError if a file is of no use."""
    if not (settings.alice and settings.bob):
        return None
    alice, bob = settings.alice, settings.bob
    return KeyManagers(access_of("alice", alice, bob), access_of("bob", bob, alice))


@contextlib.contextmanager
def simulated_managers(rig: Rig, log: Path) -> Iterator[KeyManagers]:
    settings, address = rig.table("qkd", QkdSettings), rig.server.resolve()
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
