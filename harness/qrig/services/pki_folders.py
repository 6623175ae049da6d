"""What every small folder of certificates needs: a lock, a format version and sound files."""

import contextlib
import json
import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from cryptography.exceptions import InvalidSignature

from qrig.core import lock_files
from qrig.core.errors import InputError
from qrig.services import pki
from qrig.services.certificates import Credential

_LOCK_SECONDS = 10


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Two processes that start together must not mix two sets of certificates."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        if not lock_files.take(handle, _LOCK_SECONDS):
            raise InputError(f"another process has locked {folder}. Try again.")
        yield
    finally:
        os.close(handle)


def check_format(index: Path, version: int) -> None:
    try:
        is_newer = json.loads(index.read_bytes())["format"] > version
    except (ValueError, KeyError, TypeError):
        raise InputError(f'{index} is damaged. It should hold {{"format": {version}}}.') from None
    if is_newer:
        raise InputError(f"{index.parent} was made by a newer qrig. Upgrade qrig to use it.")


def load_sound(stem: Path, ca: Credential | None) -> Credential:
    """With no `ca`, it must have signed itself."""
    credential = pki.load_credential(stem)
    certificate, now = credential.certificate, datetime.now(UTC)
    if (ended := certificate.not_valid_after_utc) < now:
        raise InputError(f"{stem}.pem expired on {ended:%Y-%m-%d}")
    if (starts := certificate.not_valid_before_utc) > now:
        raise InputError(f"{stem}.pem is not valid until {starts:%Y-%m-%d}, by this clock")
    if certificate.public_key() != credential.key.public_key():
        raise InputError(f"{stem}.key is not the key of {stem.name}.pem")
    try:
        certificate.verify_directly_issued_by((ca or credential).certificate)
    except (ValueError, TypeError, InvalidSignature):
        raise InputError(f"{stem}.pem was not signed by ca.pem") from None
    return credential
