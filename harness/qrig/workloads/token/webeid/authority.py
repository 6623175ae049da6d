"""The CA that certifies tokens' keys, and its folder."""

import unicodedata
from contextlib import AbstractContextManager
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Self

from cryptography import x509
from cryptography.exceptions import InvalidSignature

from qrig.core.errors import InputError, QrigError
from qrig.core.files import printable
from qrig.core.names import choose
from qrig.services import certificates
from qrig.services.certificates import Credential
from qrig.services.pki_folders import CA, CaFolder
from qrig.workloads.token.webeid import der, register
from qrig.workloads.token.webeid.certificate import LARGEST_CERTIFICATE, TokenCertificate
from qrig.workloads.token.webeid.signatures import is_public_key

SIGNATURES = ("ml-dsa-87", "ecdsa-p384")
_FOLDER = CaFolder(
    "token-ca.json",
    version=1,
    remedy="issue the certificates again",
    others={"kme.json": "simulated key managers"},
)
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


def _new_ca(sig: str) -> Credential:
    try:
        return certificates.new_ca(choose(sig, SIGNATURES, "CA signature"), "token ")
    except ValueError as error:
        raise InputError(str(error)) from None


class Authority:
    def __init__(self, ca: Credential) -> None:
        if certificates.signature_of(ca.certificate) not in SIGNATURES:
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
        with _FOLDER.open(folder, {CA: _new_ca(sig)}) as found:
            return cls(found[CA])

    def register(self, folder: Path) -> AbstractContextManager[register.Register]:
        """To change, in a `with` block."""
        empty = register.Register(ca=register.key_id(self.certificate))
        return empty.or_stored(folder / register.FILE)

    def has_issued(self, certificate: TokenCertificate) -> bool:
        try:
            certificate.parsed.verify_directly_issued_by(self.certificate)
        except (ValueError, TypeError, InvalidSignature):
            return False
        return True

    def issue(self, algorithm: str, public_key: bytes, name: str, days: int = 365) -> bytes:
        """A DER certificate for logging in. It ends no later than the CA's own."""
        name = check_request(name, days)
        if not is_public_key(algorithm, public_key):
            raise QrigError(f"these {len(public_key):,} bytes are not a public key of {algorithm}")
        ends = min(timedelta(days=days), self.certificate.not_valid_after_utc - datetime.now(UTC))
        # Made for a key that is thrown away, and then given the token's.
        model = certificates.new_client_certificate("ed25519", name, self._ca, ends).certificate
        made = der.with_key(
            model, algorithm, public_key, partial(certificates.signature_by, self._ca.key)
        )
        if len(made) > LARGEST_CERTIFICATE:
            raise InputError(
                f"the certificate has {len(made):,} bytes, and a token has room for "
                f"{LARGEST_CERTIFICATE:,}. Use a CA with a shorter name."
            )
        return made
