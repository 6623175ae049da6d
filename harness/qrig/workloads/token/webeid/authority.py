"""The CA that certifies tokens' keys, and its folder."""

import json
import os
import unicodedata
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, mldsa
from cryptography.hazmat.primitives.hashes import SHA384

from qrig.core.errors import InputError, QrigError
from qrig.core.files import printable
from qrig.core.names import choose
from qrig.services import certificates, pki
from qrig.services.certificates import Credential
from qrig.services.pki_folders import check_format, load_sound, locked
from qrig.workloads.token.webeid import der
from qrig.workloads.token.webeid.certificate import LARGEST_CERTIFICATE
from qrig.workloads.token.webeid.signatures import is_public_key

FORMAT = 1
SIGNATURES = ("ml-dsa-87", "ecdsa-p384")
_INDEX, _STEM = "token-ca.json", "ca"
_OTHER_KINDS = {"pki.json": "an entropy server", "kme.json": "simulated key managers"}
_LONGEST_NAME = 64  # bytes, by X.509's limit on a common name
_MOST_DAYS = 3650


def check_request(name: str, days: int) -> str:
    """Raises InputError unless `issue` takes these. Returns the name as it will be written."""
    try:
        name = printable(unicodedata.normalize("NFC", name))
    except ValueError as error:
        raise InputError(f"the certificate's name: {error}") from None
    if (length := len(name.encode())) > _LONGEST_NAME:
        raise InputError(
            f"the certificate's name has {length} bytes of UTF-8. Shorten it to {_LONGEST_NAME}."
        )
    if not 1 <= days <= _MOST_DAYS:
        raise InputError(f"a certificate lasts 1 to {_MOST_DAYS:,} days, not {days}.")
    return name


def _create(folder: Path, ca: Credential) -> None:
    for index, owner in _OTHER_KINDS.items():
        if os.path.lexists(folder / index):
            raise InputError(f"{folder} belongs to {owner}. Give --pki another folder.")
    paths = [folder / f"{_STEM}.{ending}" for ending in ("pem", "key")]
    if taken := next(filter(os.path.lexists, paths), None):
        raise InputError(
            f"{taken} exists without {_INDEX}, and is never overwritten. Give --pki another folder."
        )
    try:
        pki.save_credential(folder / _STEM, ca)
        pki.replace(folder / _INDEX, json.dumps({"format": FORMAT}).encode())
    except BaseException:
        for path in paths:
            path.unlink(missing_ok=True)
        raise


def _open(folder: Path) -> Credential:
    check_format(folder / _INDEX, FORMAT)
    try:
        return load_sound(folder / _STEM, None)
    except InputError as error:
        raise InputError(
            f"{error}. Restore it, or give --pki a new folder and issue the certificates again."
        ) from None


def _new_ca(sig: str) -> Credential:
    try:
        return certificates.new_ca(choose(sig, SIGNATURES, "CA signature"), "token ")
    except ValueError as error:
        raise InputError(str(error)) from None


class Authority:
    check_request = staticmethod(check_request)

    def __init__(self, ca: Credential) -> None:
        key = ca.key
        if isinstance(key, mldsa.MLDSA87PrivateKey):
            self._sign: Callable[[bytes], bytes] = key.sign
        elif isinstance(key, ec.EllipticCurvePrivateKey) and key.curve.name == "secp384r1":
            self._sign = lambda body: key.sign(body, ec.ECDSA(SHA384()))
        else:
            raise InputError(
                f"the CA's key is not {' or '.join(SIGNATURES)}. Give --pki a new folder."
            )
        self._ca = ca
        self.certificate: x509.Certificate = ca.certificate

    @classmethod
    def new(cls, sig: str = SIGNATURES[0]) -> Self:
        """In memory only."""
        return cls(_new_ca(sig))

    @classmethod
    def open_or_create(cls, folder: Path, sig: str = SIGNATURES[0]) -> Self:
        """`sig` is for a new CA. One that is there keeps its key."""
        spare = _new_ca(sig)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with locked(folder):
                if not os.path.lexists(folder / _INDEX):
                    _create(folder, spare)
                return cls(_open(folder))
        except OSError as error:
            raise InputError(f"cannot keep a CA in {folder}: {error.strerror}") from error

    def issue(self, algorithm: str, public_key: bytes, name: str, days: int = 365) -> bytes:
        """A DER certificate for logging in. It ends no later than the CA's own."""
        name = check_request(name, days)
        if not is_public_key(algorithm, public_key):
            raise QrigError(f"these {len(public_key):,} bytes are not a public key of {algorithm}")
        ends = min(timedelta(days=days), self.certificate.not_valid_after_utc - datetime.now(UTC))
        # Made for a key that is thrown away, and then given the token's.
        model = certificates.new_client_certificate("ed25519", name, self._ca, ends).certificate
        made = der.with_key(model, algorithm, public_key, self._sign)
        if len(made) > LARGEST_CERTIFICATE:
            raise InputError(
                f"the certificate has {len(made):,} bytes, and a token has room for "
                f"{LARGEST_CERTIFICATE:,}. Use a CA with a shorter name."
            )
        return made
