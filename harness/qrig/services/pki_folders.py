"""A folder with one CA and what it has issued. It is made once, and checked at each start."""

import contextlib
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import InvalidSignature

from qrig.core import lock_files
from qrig.core.errors import InputError
from qrig.services import pki
from qrig.services.certificates import Credential

CA = "ca"
_LOCK_SECONDS = 10


def _check_format(index: Path, version: int) -> None:
    try:
        is_newer = json.loads(index.read_bytes())["format"] > version
    except (ValueError, KeyError, TypeError):
        raise InputError(f'{index} is damaged. It should hold {{"format": {version}}}.') from None
    if is_newer:
        raise InputError(f"{index.parent} was made by a newer qrig. Upgrade qrig to use it.")


def _load_sound(stem: Path, ca: Credential | None, subject: x509.Name) -> Credential:
    """With no `ca`, it must have signed itself, and may have any subject."""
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
    if ca and certificate.subject != subject:
        raise InputError(f"{stem}.pem is not the certificate of {subject.rfc4514_string()[3:]}")
    return credential


@dataclass(frozen=True)
class CaFolder:
    """A kind of folder. Its `index` file marks a folder as one, and holds the format's version."""

    index: str
    version: int
    remedy: str  # what else a user must do after starting a new folder
    others: Mapping[str, str] = field(default_factory=dict)  # other kinds' owners, by their index

    def _create(self, folder: Path, credentials: Mapping[str, Credential]) -> None:
        for index, owner in {"pki.json": "an entropy server", **self.others}.items():
            if os.path.lexists(folder / index):
                raise InputError(f"{folder} belongs to {owner}. Give --pki another folder.")
        paths = [folder / f"{stem}.{ending}" for stem in credentials for ending in ("pem", "key")]
        if taken := next(filter(os.path.lexists, paths), None):
            raise InputError(
                f"{taken} exists without {self.index}, and is never overwritten. "
                "Give --pki another folder."
            )
        try:
            for stem, credential in credentials.items():
                pki.save_credential(folder / stem, credential)
            pki.replace(folder / self.index, json.dumps({"format": self.version}).encode())
        except BaseException:
            # Half a set would be refused at the next start, as somebody else's files.
            for path in paths:
                path.unlink(missing_ok=True)
            raise

    def _load(self, folder: Path, like: Mapping[str, Credential]) -> dict[str, Credential]:
        _check_format(folder / self.index, self.version)
        found: dict[str, Credential] = {}
        try:
            for stem, model in like.items():
                found[stem] = _load_sound(folder / stem, found.get(CA), model.certificate.subject)
        except InputError as error:
            raise InputError(
                f"{error}. Restore it, or give --pki a new folder and {self.remedy}."
            ) from None
        return found

    @contextlib.contextmanager
    def open(self, folder: Path, new: Mapping[str, Credential]) -> Iterator[dict[str, Credential]]:
        """Gives the folder's credentials by their files' stems. A new folder is filled with `new`,
        which starts with the CA. The lock keeps two processes from mixing their sets."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with lock_files.locked_folder(folder, _LOCK_SECONDS):
                if not os.path.lexists(folder / self.index):
                    self._create(folder, new)
                yield self._load(folder, new)
        except OSError as error:
            raise InputError(f"cannot keep certificates in {folder}: {error.strerror}") from error
