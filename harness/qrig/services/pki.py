"""The folder of certificates that the server reads. docs/server.md describes it."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from qrig.common.algorithms import SIGNATURES
from qrig.common.errors import InputError
from qrig.services import certificates
from qrig.services.certificates import Credential

FORMAT = 1
_INDEX = "pki.json"
DOMAIN = "qrig.test"


@dataclass(frozen=True)
class Pki:
    folder: Path
    names: tuple[str, ...]  # the first is for clients that ask for none of them

    def ca(self, name: str) -> bytes:
        """The DER certificate of the CA behind a server name."""
        return _read_certificate(self.folder / f"{name}.ca.pem").public_bytes(Encoding.DER)


def _read_certificate(path: Path) -> x509.Certificate:
    try:
        return x509.load_pem_x509_certificate(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path} is not a PEM certificate") from error


def save_credential(stem: Path, credential: Credential) -> None:
    Path(f"{stem}.pem").write_bytes(credential.certificate.public_bytes(Encoding.PEM))
    key = credential.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    with open(f"{stem}.key", "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(key)


def create(folder: Path, signatures: Mapping[str, str]) -> Pki:
    """Makes a CA and a certificate for each server name, with the signature given for it."""
    folder.mkdir(parents=True, exist_ok=True)
    bundle = b""
    for name, sig in signatures.items():
        ca = certificates.new_ca(sig)
        save_credential(folder / f"{name}.ca", ca)
        save_credential(folder / name, certificates.new_server_certificate(sig, name, ca))
        bundle += ca.certificate.public_bytes(Encoding.PEM)
    (folder / "ca.pem").write_bytes(bundle)
    (folder / _INDEX).write_text(
        json.dumps({"format": FORMAT, "names": list(signatures)}, indent=2)
    )
    return Pki(folder, tuple(signatures))


def _open(folder: Path) -> Pki:
    try:
        index = json.loads((folder / _INDEX).read_bytes())
        if index["format"] > FORMAT:
            raise InputError(f"{folder} was made by a newer qrig. Upgrade qrig to use it.")
        if not isinstance(index["names"], list) or not index["names"]:
            raise ValueError("'names' must list the server names")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder / _INDEX} is damaged: {error}") from error
    pki = Pki(folder, tuple(map(str, index["names"])))
    for path in (folder / f"{name}.pem" for name in pki.names):
        if (ended := _read_certificate(path).not_valid_after_utc) < datetime.now(UTC):
            raise InputError(
                f"{path} expired on {ended:%Y-%m-%d}. Replace it, or give --pki a new folder."
            )
    return pki


def open_or_create(folder: Path) -> Pki:
    """Reuses the certificates in a folder, or fills a new one with one for every signature."""
    try:
        if (folder / _INDEX).exists():
            return _open(folder)
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} has other files and no {_INDEX}. Give --pki a new folder.")
        return create(folder, {f"{sig}.{DOMAIN}": sig for sig in SIGNATURES})
    except OSError as error:
        raise InputError(f"cannot keep certificates in {folder}: {error.strerror}") from error
