"""The options of `qrig serve` that bring certificates and keys from elsewhere."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from cryptography import x509

from qrig.core.errors import InputError
from qrig.services import certificates, pki
from qrig.services.pki import Pki
from qrig.workloads.entropy.credentials import chains, psks
from qrig.workloads.entropy.credentials.chains import Chain
from qrig.workloads.entropy.credentials.folder import save_chains
from qrig.workloads.entropy.server import revocation
from qrig.workloads.entropy.server.process import Access

File = str | Path
Files = File | Sequence[File]


def _paths(given: Files) -> list[Path]:
    return [Path(given)] if isinstance(given, str | Path) else [*map(Path, given)]


def _by_name(found: Sequence[Chain]) -> dict[str, Chain]:
    """Where several are for one name, the client's own list of signatures chooses among them."""
    hosts = [next(iter(chain.hosts), "").lower() for chain in found]
    return {
        host
        if hosts.count(host) == 1 and re.fullmatch(r"\w[\w.-]{0,200}", host, re.A)
        else f"chain-{number}.invalid": chain
        for number, (host, chain) in enumerate(zip(hosts, found, strict=True), 1)
    }


def own_chains(chain: Files, key: Files, folder: Path) -> tuple[Pki, tuple[str, ...]]:
    """Also gives the names that the certificates are for."""
    paths, keys = _paths(chain), _paths(key)
    if len(paths) != len(keys):
        raise InputError("give one --key for each --chain, in the same order.")
    found = [
        chains.read_chain(*pair, ("--chain", "--key")) for pair in zip(paths, keys, strict=True)
    ]
    names = tuple(dict.fromkeys(host for each in found for host in each.hosts))
    return save_chains(folder, _by_name(found), {}), names


def _client_cas(path: Path) -> list[x509.Certificate]:
    cas = pki.read_certificates(path, "--client-ca")
    try:
        for ca in cas:
            if not (certificates.is_ca(ca) and certificates.signature_of(ca)):
                raise ValueError(f"{chains.called(ca.subject)} is not a CA, or has an RSA key.")
            chains.check_dates(ca)
    except ValueError as error:
        raise InputError(f"--client-ca: {path}: {error}") from None
    return cas


@contextlib.contextmanager
def own_access(
    client_ca: File | None, crl: File | None, psk: File | None, folder: Path
) -> Iterator[Access]:
    if crl and not client_ca:
        raise InputError(
            "--crl goes with --client-ca. For qrig's own clients, use `qrig pki revoke`."
        )
    access = Access(
        folder / "client-cas.pem" if client_ca else None,
        folder / "revoked.txt" if crl else None,
        folder / "psks" if psk else None,
    )
    if psk and access.psks:
        pki.replace(access.psks, psks.as_file(psks.read_psks(Path(psk), "--psk")), 0o600)
    with contextlib.ExitStack() as stack:
        if client_ca and access.client_ca:
            cas = _client_cas(Path(client_ca))
            pki.replace(access.client_ca, pki.as_pem(*cas))
            if crl and access.revoked:
                stack.enter_context(revocation.following(Path(crl), cas, access.revoked))
        yield access
