"""Chains as the server reads them: in a folder that lasts only until it has started."""

import contextlib
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from cryptography import x509

from qrig.services import pki
from qrig.services.pki import Pki
from qrig.workloads.entropy.credentials.chains import Chain


@contextlib.contextmanager
def private_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="qrig-pki-") as name:
        yield Path(name)


def save_chains(
    folder: Path, chains: Mapping[str, Chain], client_cas: Mapping[str, Sequence[x509.Certificate]]
) -> Pki:
    """Both are by server name."""
    for name, chain in chains.items():
        assert chain.key
        pki.replace(folder / f"{name}.pem", pki.as_pem(*chain.certificates))
        pki.replace(folder / f"{name}.key", chain.key.as_pem(), 0o600)
    for name, cas in client_cas.items():
        pki.replace(folder / f"{name}.clients.pem", pki.as_pem(*cas))
    return Pki(folder, tuple(chains), mutual=frozenset(client_cas))
