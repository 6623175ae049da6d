"""Renewing a folder's certificates, and issuing and revoking clients' ones."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from qrig.core import lock_files
from qrig.core.errors import InputError
from qrig.core.names import normalize, suggestion
from qrig.services import certificates, pki
from qrig.services.certificates import Credential
from qrig.services.pki import Pki
from qrig.workloads.entropy.server.revocation import key_mark

_CLIENTS, _CLIENT_CAS, _REVOKED = "clients", "client-cas", "revoked"
_LOCK_SECONDS = 10


def _lifetime(days: int, ca: Credential) -> timedelta:
    if not 1 <= days <= 3650:
        raise InputError("--days: give 1 to 3,650.")
    if datetime.now(UTC) + timedelta(days) > (ending := ca.certificate.not_valid_after_utc):
        raise InputError(
            f"the CA expires on {ending:%Y-%m-%d}. Give fewer --days, or make a new folder with "
            "`qrig pki init` and hand out its ca.pem."
        )
    return timedelta(days)


def _client_ca(folder: Pki, sig: str) -> Credential:
    """Apart from the servers' CAs, so that no server's certificate lets a client in."""
    stem = folder.folder / _CLIENT_CAS / sig
    if not Path(f"{stem}.pem").exists():
        stem.parent.mkdir(exist_ok=True)
        pki.save_credential(stem, certificates.new_ca(sig, "client "))
    bundle = b"".join(path.read_bytes() for path in sorted(stem.parent.glob("*.pem")))
    pki.replace(folder.client_cas, bundle)
    return pki.load_credential(stem)


def issue_client(folder: Pki, name: str, sig: str, days: int) -> Path:
    """Returns the certificate's path. Its key is beside it."""
    if not re.fullmatch(r"\w[\w.@-]{0,63}", name, re.A):
        raise InputError("a client's name has up to 64 letters, digits and . _ @ - only.")
    stem = folder.folder / _CLIENTS / name
    if (path := Path(f"{stem}.pem")).exists():
        raise InputError(f"{path} exists. `qrig pki renew` extends it.")
    ca = _client_ca(folder, sig)
    issued = certificates.new_client_certificate(sig, name, ca, _lifetime(days, ca))
    stem.parent.mkdir(exist_ok=True)
    pki.save_credential(stem, issued)
    return path


def _client_files(folder: Pki) -> list[Path]:
    return sorted((folder.folder / _CLIENTS).glob("*.pem"))


def revoke(folder: Pki, name: str) -> Path:
    """Revokes its key, and so its renewed certificates too. Returns where its files now are."""
    with lock_files.locked_folder(folder.folder, _LOCK_SECONDS):
        known = {path.stem: path for path in _client_files(folder)}
        if name not in known:
            raise InputError(
                f"{folder.folder} has no client {name[:80]!r}. "
                + (suggestion(name, {normalize(n): n for n in known}) if known else "It has none.")
            )
        certificate = pki.read_certificate(known[name])
        line = f"{key_mark(certificate)} {datetime.now(UTC):%Y-%m-%d} {name}\n"
        earlier = folder.revoked.read_bytes().rstrip() if folder.revoked.exists() else b""
        pki.save_index(folder)
        pki.replace(folder.revoked, (earlier + b"\n" + line.encode()).lstrip())
        # Out of the way of renewal, and of a new client with the same name.
        kept = folder.folder / _REVOKED / f"{name}.{certificate.serial_number:x}"
        kept.mkdir(parents=True, exist_ok=True)
        for path in filter(Path.exists, (known[name].with_suffix(".key"), known[name])):
            path.rename(kept / path.name)
    return kept


def renew(folder: Pki, hosts: Sequence[str], days: int) -> list[Path]:
    """The keys and the CAs stay, so clients go on trusting the server. Nothing is written unless
    every certificate can be renewed."""
    renewed: dict[Path, x509.Certificate] = {}
    hosts = list(dict.fromkeys([*folder.hosts, *map(pki.host_name, hosts)]))
    for name in folder.names:
        ca, old = (pki.load_credential(folder.folder / stem) for stem in (f"{name}.ca", name))
        made = certificates.for_server(old.key, name, ca, hosts, ends=_lifetime(days, ca))
        renewed[folder.folder / f"{name}.pem"] = made.certificate
    for path in _client_files(folder):
        old_certificate = pki.read_certificate(path)
        ca = _client_ca(folder, certificates.signature_of(old_certificate) or "")
        renewed[path] = certificates.extended(old_certificate, ca, _lifetime(days, ca))
    for path, certificate in renewed.items():
        pki.replace(path, certificate.public_bytes(Encoding.PEM))
    pki.save_index(Pki(folder.folder, folder.names, tuple(hosts)))
    return list(renewed)


def expiries(folder: Pki) -> Iterator[tuple[Path, datetime]]:
    servers = [folder.folder / f"{name}{kind}.pem" for name in folder.names for kind in ("", ".ca")]
    for path in (*servers, *_client_files(folder)):
        if path.exists():
            yield path, pki.read_certificate(path).not_valid_after_utc
