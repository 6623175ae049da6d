"""What a CA has issued and revoked. It is a public file beside the CA's certificate."""

import hashlib
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from pydantic import BaseModel, Field

from qrig.core.errors import InputError
from qrig.workloads.token import stored
from qrig.workloads.token.webeid.certificate import TokenCertificate
from qrig.workloads.token.webeid.refusal import LoginRefusedError

FILE = "issued.json"


def fingerprint(certificate: x509.Certificate) -> str:
    """Of what the CA signed, since anybody can alter an ECDSA signature and keep it valid."""
    return hashlib.sha256(certificate.tbs_certificate_bytes).hexdigest()


def key_id(ca: x509.Certificate) -> str:
    info = ca.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return hashlib.sha256(info).hexdigest()


class Login(NamedTuple):
    certificate: TokenCertificate
    anchor: x509.Certificate  # the trusted CA that its chain ends in

    @property
    def name(self) -> str:
        return self.certificate.name

    @property
    def subject(self) -> str:
        """It outlasts a renewal and a new key, and differs for a namesake under another CA."""
        whose = self.certificate.parsed.subject.public_bytes()
        return hashlib.sha256(key_id(self.anchor).encode() + whose).hexdigest()


class Entry(BaseModel):
    name: str
    ends: datetime
    revoked: datetime | None = None


class Register(stored.Stored):
    ca: str
    certificates: dict[str, Entry] = Field(default_factory=dict)  # by fingerprint
    # A certificate with one of these names is good only if it is on record as good.
    revoked_names: list[str] = Field(default_factory=list)

    def record(self, certificate: TokenCertificate) -> Entry:
        entry = Entry(name=certificate.name, ends=certificate.not_after)
        return self.certificates.setdefault(fingerprint(certificate.parsed), entry)

    def revoke(self, certificate: TokenCertificate) -> None:
        entry = self.record(certificate)
        entry.revoked = entry.revoked or datetime.now(UTC)

    def revoke_name(self, name: str) -> int:
        """Returns how many certificates on record were good until now."""
        good = [e for e in self.certificates.values() if e.name == name and not e.revoked]
        for entry in good:
            entry.revoked = datetime.now(UTC)
        self.revoked_names = sorted({*self.revoked_names, name})
        return len(good)

    def refuses(self, login: Login) -> bool:
        if entry := self.certificates.get(fingerprint(login.certificate.parsed)):
            return entry.revoked is not None
        return login.name in self.revoked_names and key_id(login.anchor) == self.ca


class Revocations:
    """The registers of some folders. They are read at each use, so a change counts at once."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self._paths = [folder / FILE for folder in folders]
        self._seen: set[Path] = set()
        self._registers()

    def _registers(self) -> list[Register]:
        # One that disappears must not bring its certificates back.
        self._seen |= {path for path in self._paths if path.exists()}
        return [Register.read(path) for path in self._seen]

    def check(self, login: Login) -> None:
        try:
            is_revoked = any(register.refuses(login) for register in self._registers())
        except InputError:
            raise LoginRefusedError(
                "revocation-unknown", f"the service cannot read its {FILE}"
            ) from None
        if is_revoked:
            raise LoginRefusedError("certificate-revoked", "the certificate has been revoked")
