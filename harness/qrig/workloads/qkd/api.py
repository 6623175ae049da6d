"""The simulated pair of key managers on its own."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from qrig.services.addresses import LOOPBACK
from qrig.services.options import from_options
from qrig.workloads.qkd.dimensions import DEFAULT_KEY_RATE, DEFAULT_STORE
from qrig.workloads.qkd.kme import SimulatedKme, running_kme
from qrig.workloads.qkd.kme.settings import DEFAULT_PKI, DEFAULT_PORT, KmeSettings


@contextlib.contextmanager
def simulate_kme(
    *,
    pki: str | Path = DEFAULT_PKI,
    bind: str = LOOPBACK,
    port: int = DEFAULT_PORT,
    hosts: Sequence[str] = (),
    key_rate: float = DEFAULT_KEY_RATE,
    store: int = DEFAULT_STORE,
    delay_ms: float = 0,
    log: str | Path | None = None,
) -> Iterator[SimulatedKme]:
    """Runs a simulated pair of ETSI GS QKD 014 key managers for the length of a `with` block.
    The arguments are the options of `qrig kme`. Port 0 picks a free one."""
    settings = from_options(KmeSettings, locals())
    with running_kme(
        Path(pki),
        hosts=[hosts] if isinstance(hosts, str) else hosts,
        log=Path(log) if log else None,
        **settings.model_dump(),
    ) as running:
        yield running
