"""Choosing, from a user's file, the certificate that a board is to trust."""

from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding

from qrig.core.errors import InputError
from qrig.services import certificates
from qrig.services.pki import read_certificates
from qrig.workloads.entropy.rig_settings import ServerSettings

# What the agent has room for.
_LARGEST_CA = 8192


def check_files(settings: ServerSettings) -> None:
    for key in ("ca", "certificate"):
        if path := getattr(settings, key):
            read_certificates(Path(path), f"server.{key}")


def ca_for(path: Path, sig: str) -> bytes:
    """As DER. A board trusts one CA: the only one, or the one with the signature's kind of key."""
    cas = read_certificates(path, "server.ca")
    fitting = cas if len(cas) == 1 else [ca for ca in cas if certificates.signature_of(ca) == sig]
    if len(fitting) != 1:
        raise InputError(
            f"server.ca: {path} has {len(cas)} certificates, and {len(fitting)} of them have "
            f"{sig} keys. Keep one for each signature."
        )
    der = fitting[0].public_bytes(Encoding.DER)
    if len(der) > _LARGEST_CA:
        raise InputError(
            f"server.ca: a board has room for {_LARGEST_CA:,} bytes, not {len(der):,}."
        )
    return der


def _is_ca(certificate: x509.Certificate) -> bool:
    values = (extension.value for extension in certificate.extensions)
    return any(isinstance(value, x509.BasicConstraints) and value.ca for value in values)


def pin_for(path: Path, sig: str) -> bytes:
    """The SHA-256 of the server's own certificate for this signature. The file may be a chain."""
    found = read_certificates(path, "server.certificate")
    fitting = [each for each in found if certificates.signature_of(each) == sig]
    if len(fitting) > 1:
        fitting = [each for each in fitting if not _is_ca(each)]
    if len(fitting) != 1:
        raise InputError(
            f"server.certificate: {path} has {len(fitting)} server certificates with {sig} keys. "
            "Give one for each signature that is pinned."
        )
    return fitting[0].fingerprint(SHA256())
