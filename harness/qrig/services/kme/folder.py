"""The pair's folder of certificates."""

import contextlib
import fcntl
import json
import os
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.serialization import Encoding

from qrig.common.errors import InputError
from qrig.services import certificates, pki
from qrig.services.certificates import Credential
from qrig.services.kme.settings import ALICE, BOB

FORMAT = 1
CA, SERVER = "ca", "kme"
_INDEX = "kme.json"
_STEMS = (CA, SERVER, ALICE, BOB)
_FILES = [f"{stem}.{ending}" for stem in _STEMS for ending in ("pem", "key")]
# Clients on OpenSSL 3.0 know no post-quantum signature.
_SIGNATURE = "ecdsa-p256"
_SERVER_NAME = f"simulated-kme.{pki.DOMAIN}"
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_LIFETIME = timedelta(days=5 * 365)
_LOCK_SECONDS = 10


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Two pairs that start together must not mix two sets of certificates."""
    handle, deadline = os.open(folder, os.O_RDONLY), time.monotonic() + _LOCK_SECONDS
    try:
        while True:
            try:
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise InputError(f"another process has locked {folder}. Try again.") from None
                time.sleep(0.01)
        yield
    finally:
        os.close(handle)


def _create(folder: Path, hosts: Sequence[str]) -> None:
    if os.path.lexists(folder / "pki.json"):
        raise InputError(f"{folder} belongs to an entropy server. Give --pki another folder.")
    for path in (folder / name for name in _FILES):
        if os.path.lexists(path):
            raise InputError(
                f"{path} exists without {_INDEX}, and is never overwritten. "
                "Give --pki another folder."
            )
    ca = certificates.new_ca(_SIGNATURE, "simulated KME ")
    made = {
        CA: ca,
        SERVER: certificates.new_server_certificate(
            _SIGNATURE, _SERVER_NAME, ca, ends=_LIFETIME, hosts=hosts
        ),
    }
    for sae in (ALICE, BOB):
        made[sae] = certificates.new_client_certificate(_SIGNATURE, sae, ca, _LIFETIME)
    try:
        for stem, credential in made.items():
            pki.save_credential(folder / stem, credential)
        pki.replace(folder / _INDEX, json.dumps({"format": FORMAT}).encode())
    except BaseException:
        # Half a set would be refused at the next start, as somebody else's files.
        for name in _FILES:
            (folder / name).unlink(missing_ok=True)
        raise


def _check_format(index: Path) -> None:
    try:
        is_newer = json.loads(index.read_bytes())["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        raise InputError(f'{index} is damaged. It should hold {{"format": {FORMAT}}}.') from None
    if is_newer:
        raise InputError(f"{index.parent} was made by a newer qrig. Upgrade qrig to use it.")


def _sound(stem: Path, ca: Credential | None) -> Credential:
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
        raise InputError(f"{stem}.pem was not signed by {CA}.pem") from None
    name = _SERVER_NAME if stem.name == SERVER else stem.name
    if ca and certificate.subject.rfc4514_string() != f"CN={name}":
        raise InputError(f"{stem}.pem is not the certificate of {name}")
    return credential


def _reuse(folder: Path, hosts: Sequence[str]) -> None:
    _check_format(folder / _INDEX)
    try:
        ca = _sound(folder / CA, None)
        server, *_ = [_sound(folder / stem, ca) for stem in (SERVER, ALICE, BOB)]
    except InputError as error:
        raise InputError(
            f"{error}. Restore it, or give --pki a new folder and hand its certificates out."
        ) from None
    names = server.certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName)
    known = [str(name.value) for name in names.value]
    if set(hosts) - set(known):
        wider = certificates.for_server(
            server.key, _SERVER_NAME, ca, [*known, *hosts], ends=_LIFETIME
        )
        pki.replace(folder / f"{SERVER}.pem", wider.certificate.public_bytes(Encoding.PEM))


def prepare_pki(folder: Path, hosts: Sequence[str] = ()) -> Path:
    """Makes ca, kme, sae-alice and sae-bob, each as .pem and .key, or checks those that are there.
    kme.pem is valid for this machine and `hosts`. Returns the folder's absolute path."""
    folder = folder.absolute()
    all_hosts = [*_THIS_MACHINE, *map(pki.host_name, hosts)]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder):
            (_reuse if os.path.lexists(folder / _INDEX) else _create)(folder, all_hosts)
    except OSError as error:
        raise InputError(f"cannot keep certificates in {folder}: {error.strerror}") from error
    return folder
