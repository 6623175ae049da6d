"""What an application needs to reach its key manager, read from a user's files."""

from dataclasses import dataclass, field
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from qrig.core.errors import InputError
from qrig.core.saved_text import as_text
from qrig.services.pki import read_certificates
from qrig.workloads.qkd.rig_settings import Site

# What the agent has room for.
_LARGEST_PEM = 32 * 1024


@dataclass(frozen=True)
class Access:
    url: str
    peer: str  # the other side's SAE id
    ca: str
    certificate: str
    key: str = field(repr=False)


def certificates_pem(*certificates: x509.Certificate) -> str:
    return "".join(each.public_bytes(Encoding.PEM).decode() for each in certificates)


def key_pem(key: PrivateKeyTypes) -> str:
    return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()


def _read_key(path: Path, where: str) -> PrivateKeyTypes:
    try:
        data = path.read_bytes()
        if data.startswith(b"\x30") and b"-----" not in data:
            return serialization.load_der_private_key(data, None)
        return serialization.load_pem_private_key(as_text(data).encode(), None)
    except OSError as error:
        raise InputError(f"{where}: cannot read {path}: {error.strerror}") from error
    except TypeError:
        raise InputError(
            f"{where}: {path} is encrypted. Give a copy that is not: `openssl pkey` makes one."
        ) from None
    except (ValueError, UnsupportedAlgorithm):
        raise InputError(f"{where}: {path} holds no PEM or DER private key.") from None


def access_of(name: str, site: Site, peer: Site) -> Access:
    where = f"qkd.{name}"
    key = _read_key(Path(site.key), f"{where}.key")
    chain = read_certificates(Path(site.certificate), f"{where}.certificate")
    chain.sort(key=lambda each: each.public_key() != key.public_key())
    if chain[0].public_key() != key.public_key():
        raise InputError(f"{where}.key: {site.key} is not the key of {site.certificate}.")
    ca = certificates_pem(*read_certificates(Path(site.ca), f"{where}.ca"))
    certificate = certificates_pem(*chain)
    for part, text in (("ca", ca), ("certificate", certificate)):
        if len(text) > _LARGEST_PEM:
            raise InputError(
                f"{where}.{part}: that is over 32 KiB. Keep only what this link needs."
            )
    return Access(site.url, peer.sae_id, ca, certificate, key_pem(key))
