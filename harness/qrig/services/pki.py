"""The folder of certificates that the server reads. docs/server.md describes it."""

import ipaddress
import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import cast

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.types import CertificateIssuerPrivateKeyTypes
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)

from qrig.core.algorithms import SIGNATURES
from qrig.core.errors import InputError
from qrig.core.saved_text import as_text, read_bytes
from qrig.services import certificates
from qrig.services.certificates import Credential

FORMAT = 2  # an earlier qrig would let revoked clients in
_INDEX = "pki.json"
DOMAIN = "qrig.test"
THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_HOST_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,252}")


@dataclass(frozen=True)
class Pki:
    folder: Path
    names: tuple[str, ...]  # the first is for clients that ask for none of them
    hosts: tuple[str, ...] = ()  # what every certificate is valid for besides its name
    mutual: frozenset[str] = frozenset()  # names whose clients' CAs are in NAME.clients.pem

    @property
    def revoked(self) -> Path:
        return self.folder / "revoked.txt"

    @property
    def client_cas(self) -> Path:
        return self.folder / "client-cas.pem"

    def ca(self, name: str) -> bytes:
        """The DER certificate of the CA behind a server name."""
        return read_certificate(self.folder / f"{name}.ca.pem").public_bytes(Encoding.DER)

    def pin(self, name: str) -> bytes:
        """The SHA-256 of a server name's own certificate."""
        return read_certificate(self.folder / f"{name}.pem").fingerprint(SHA256())


def read_certificate(path: Path) -> x509.Certificate:
    try:
        return x509.load_pem_x509_certificate(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path} is not a PEM certificate") from error


def read_certificates(path: Path, key: str) -> list[x509.Certificate]:
    """PEM, with any number of certificates, or DER. `key` is the setting that gave the path."""
    try:
        data = read_bytes(path)
        if data.startswith((b"\x30\x81", b"\x30\x82")):
            return [x509.load_der_x509_certificate(data)]
        return list(dict.fromkeys(x509.load_pem_x509_certificates(as_text(data).encode())))
    except InputError as error:
        raise InputError(f"{key}: cannot read {error}") from error
    except ValueError as error:
        raise InputError(f"{key}: {path} holds no PEM or DER certificate.") from error


def as_pem(*found: x509.Certificate) -> bytes:
    return b"".join(each.public_bytes(Encoding.PEM) for each in found)


def load_credential(stem: Path) -> Credential:
    path = Path(f"{stem}.key")
    try:
        key = cast(CertificateIssuerPrivateKeyTypes, load_pem_private_key(path.read_bytes(), None))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is not an unencrypted PEM private key") from error
    return Credential(read_certificate(Path(f"{stem}.pem")), key)


def replace(path: Path, data: bytes, mode: int = 0o644) -> None:
    """A server that starts meanwhile sees the old file or the new one."""
    partial = path.with_name(f".{path.name}.partial")
    partial.unlink(missing_ok=True)
    with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
    partial.replace(path)


def save_credential(stem: Path, credential: Credential) -> None:
    key = credential.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    replace(Path(f"{stem}.key"), key, 0o600)
    replace(Path(f"{stem}.pem"), credential.certificate.public_bytes(Encoding.PEM))


def save_index(pki: Pki) -> None:
    index = {"format": FORMAT, "names": pki.names, "hosts": pki.hosts}
    replace(pki.folder / _INDEX, json.dumps(index, indent=2).encode())


def host_name(typed: str) -> str:
    try:
        return str(ipaddress.ip_address(typed))
    except ValueError:
        if not _HOST_NAME.fullmatch(typed):
            raise InputError(
                f"--host: {typed[:80]!r} is not an ASCII host name or an address."
            ) from None
    return typed.lower().rstrip(".")


def create(folder: Path, signatures: Mapping[str, str], hosts: Sequence[str] = ()) -> Pki:
    """Makes a CA and a certificate for each server name, with the signature given for it."""
    folder.mkdir(parents=True, exist_ok=True)
    bundle = b""
    for name, sig in signatures.items():
        ca = certificates.new_ca(sig)
        save_credential(folder / f"{name}.ca", ca)
        save_credential(
            folder / name, certificates.new_server_certificate(sig, name, ca, hosts=hosts)
        )
        bundle += ca.certificate.public_bytes(Encoding.PEM)
    (folder / "ca.pem").write_bytes(bundle)
    save_index(made := Pki(folder, tuple(signatures), tuple(hosts)))
    return made


def create_for_serving(folder: Path, hosts: Sequence[str] = ()) -> Pki:
    """Fills a new folder with a certificate for every signature."""
    all_hosts = list(dict.fromkeys([*THIS_MACHINE, *map(host_name, hosts)]))
    try:
        if (folder / _INDEX).exists():
            raise InputError(f"{folder} has certificates already. `qrig pki renew` renews them.")
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} has other files and no {_INDEX}. Give --pki a new folder.")
        return create(folder, {f"{sig}.{DOMAIN}": sig for sig in SIGNATURES}, all_hosts)
    except OSError as error:
        raise InputError(f"cannot keep certificates in {folder}: {error.strerror}") from error


def open_existing(folder: Path) -> Pki:
    try:
        index = json.loads((folder / _INDEX).read_bytes())
        if index["format"] > FORMAT:
            raise InputError(f"{folder} was made by a newer qrig. Upgrade qrig to use it.")
        names = index["names"]
        if not (isinstance(names, list) and names and all(map(_HOST_NAME.fullmatch, names))):
            raise ValueError("'names' must list the server names")
        return Pki(folder, tuple(names), tuple(map(host_name, index.get("hosts", THIS_MACHINE))))
    except FileNotFoundError:
        raise InputError(f"{folder} has no certificates. Make them with `qrig pki init`.") from None
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder / _INDEX} is damaged: {error}") from error


def open_or_create(folder: Path) -> Pki:
    """For serving, so none may have expired."""
    if not os.path.exists(folder / _INDEX):
        return create_for_serving(folder)
    pki = open_existing(folder)
    for path in (folder / f"{name}.pem" for name in pki.names):
        if (ended := read_certificate(path).not_valid_after_utc) < datetime.now(UTC):
            raise InputError(f"{path} expired on {ended:%Y-%m-%d}. Run `qrig pki renew`.")
    return pki
