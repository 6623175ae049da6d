"""Which clients are no longer let in. targets/server/revocations.h has the daemon's side."""

import contextlib
import hashlib
import logging
import threading
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat import asn1

from qrig.core.errors import InputError
from qrig.core.saved_text import as_text, read_bytes
from qrig.services import certificate_der, pki
from qrig.workloads.entropy.credentials.chains import called

_log = logging.getLogger(__name__)
_LARGEST_LIST = 16 << 20
_LOOK_EVERY_SECONDS = 0.25
_PEM_START = "-----BEGIN X509 CRL-----"


def _mark(der: bytes) -> str:
    return hashlib.sha256(der).hexdigest()


def key_mark(certificate: x509.Certificate) -> str:
    """Covers every certificate that was ever issued for this one's key."""
    return _mark(asn1.encode_der(certificate_der.key_info(certificate)))


def _lists_in(path: Path) -> list[x509.CertificateRevocationList]:
    try:
        data = read_bytes(path, _LARGEST_LIST)
        if blocks := as_text(data, errors="replace").split(_PEM_START)[1:]:
            return [x509.load_pem_x509_crl((_PEM_START + each).encode()) for each in blocks]
        return [x509.load_der_x509_crl(data)]
    except InputError as error:
        raise InputError(f"--crl: cannot read {error}") from None
    except ValueError:
        raise InputError(f"--crl: {path} holds no PEM or DER revocation list.") from None


def _has_signed(ca: x509.Certificate, revoked: x509.CertificateRevocationList) -> bool:
    try:
        return ca.subject == revoked.issuer and revoked.is_signature_valid(ca.public_key())  # type: ignore[arg-type]
    except (ValueError, TypeError, UnsupportedAlgorithm):
        return False


def _marks(path: Path, cas: Sequence[x509.Certificate]) -> Iterator[str]:
    for revoked in _lists_in(path):
        if not (issuer := next((ca for ca in cas if _has_signed(ca, revoked)), None)):
            raise InputError(
                f"--crl: no CA in --client-ca has signed the list of {called(revoked.issuer)} in "
                f"{path}. If an intermediate CA issues it, add that CA there."
            )
        if (due := revoked.next_update_utc) and due < datetime.now(UTC):
            # It still names clients that must stay out, and refusing it would stop the service.
            _log.warning("%s was due to be replaced on %s.", path, f"{due:%Y-%m-%d}")
        name, serials = issuer.subject.public_bytes(), {each.serial_number for each in revoked}
        yield from (_mark(name + asn1.encode_der(serial)) for serial in serials)
        # nginx passes on only a client's own certificate, so a revoked CA is known by its name.
        fallen = (ca for ca in cas if ca.issuer == issuer.subject and ca.serial_number in serials)
        yield from (_mark(ca.subject.public_bytes()) for ca in fallen)


def _version(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_ctime_ns


@contextlib.contextmanager
def following(crl: Path, cas: Sequence[x509.Certificate], out: Path) -> Iterator[None]:
    """Keeps the daemon's list as the CRL is. If that turns bad, the last good one stands."""

    def convert() -> None:
        pki.replace(out, "".join(f"{mark}\n" for mark in _marks(crl, cas)).encode())

    def follow(known: tuple[int, int] | None) -> None:
        while not stop.wait(_LOOK_EVERY_SECONDS):
            if (now := _version(crl)) != known:
                known = now
                try:
                    convert()
                except (InputError, OSError) as error:
                    _log.warning("%s The list before it stands.", error)

    stop = threading.Event()
    watcher = threading.Thread(target=follow, args=[_version(crl)], daemon=True)
    convert()
    watcher.start()
    try:
        yield
    finally:
        stop.set()
        watcher.join(60)
