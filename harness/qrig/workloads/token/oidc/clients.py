"""The sites that may ask who a user is, and the key that signs the answers."""

import contextlib
import hashlib
import hmac
import re
import secrets
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from pydantic import BaseModel

from qrig.core.errors import InputError
from qrig.services import pki
from qrig.workloads.token.stored import Stored
from qrig.workloads.token.webeid.token import proper_origin

FILE, KEY_FILE = "oidc.json", "oidc.key"
_LONGEST_ADDRESS = 2000


def _digest(secret: str) -> str:
    # A secret is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Client(BaseModel):
    secret_sha256: str
    redirects: list[str]

    def has_secret(self, secret: str) -> bool:
        return hmac.compare_digest(_digest(secret), self.secret_sha256)


class Clients(Stored):
    clients: dict[str, Client]


def origin_of(address: str) -> str:
    parts = urlsplit(address)
    return proper_origin(f"{parts.scheme}://{parts.netloc}")


def _checked(typed: str) -> str:
    address = typed.strip()
    try:
        if len(address) > _LONGEST_ADDRESS or not re.fullmatch(r"https?://[!\"$-~]+", address):
            raise ValueError
        origin_of(address)
    except ValueError:
        raise InputError(
            f"--redirect: {address[:80]!r} is not an https address in ASCII, with no space or #."
        ) from None
    return address


@contextlib.contextmanager
def _editing(folder: Path) -> Iterator[dict[str, Client]]:
    with Clients(clients={}).or_stored(folder / FILE) as found:
        yield found.clients


def add(folder: Path, name: str, redirects: Sequence[str]) -> str:
    """Returns the new client's secret, which is not kept."""
    if not re.fullmatch(r"[A-Za-z0-9._-]{1,64}", name):
        raise InputError("a client's name has 1 to 64 ASCII letters, digits, '.', '_' and '-'.")
    addresses, secret = list(map(_checked, redirects)), secrets.token_hex(32)
    with _editing(folder) as clients:
        if name in clients:
            raise InputError(f"there is a client {name} already. Remove it first.")
        if not (folder / KEY_FILE).exists():
            key = rsa.generate_private_key(65537, 3072)
            pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
            pki.replace(folder / KEY_FILE, pem, 0o600)
        clients[name] = Client(secret_sha256=_digest(secret), redirects=addresses)
    return secret


def remove(folder: Path, name: str) -> None:
    if name not in known(folder):
        raise InputError(f"{folder} has no client {name!r}.")
    with _editing(folder) as clients:
        clients.pop(name, None)


def known(folder: Path) -> dict[str, Client]:
    return Clients.read(folder / FILE).clients if (folder / FILE).exists() else {}
