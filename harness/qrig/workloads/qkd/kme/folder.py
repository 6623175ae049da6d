"""The pair's folder of certificates."""

import json
import os
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from qrig.core.errors import InputError
from qrig.services import certificates, pki
from qrig.services.certificates import Credential
from qrig.services.pki_folders import check_format, load_sound, locked
from qrig.workloads.qkd.kme.settings import ALICE, BOB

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


def _sound(stem: Path, ca: Credential | None) -> Credential:
    credential = load_sound(stem, ca)
    name = _SERVER_NAME if stem.name == SERVER else stem.name
    if ca and credential.certificate.subject.rfc4514_string() != f"CN={name}":
        raise InputError(f"{stem}.pem is not the certificate of {name}")
    return credential


def _reuse(folder: Path, hosts: Sequence[str]) -> None:
    check_format(folder / _INDEX, FORMAT)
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
        with locked(folder):
            (_reuse if os.path.lexists(folder / _INDEX) else _create)(folder, all_hosts)
    except OSError as error:
        raise InputError(f"cannot keep certificates in {folder}: {error.strerror}") from error
    return folder
