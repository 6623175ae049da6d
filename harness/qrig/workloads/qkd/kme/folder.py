"""The pair's folder of certificates."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from qrig.services import certificates, pki
from qrig.services.certificates import Credential
from qrig.services.pki_folders import CA, CaFolder
from qrig.workloads.qkd.kme.settings import ALICE, BOB

SERVER = "kme"
_KIND = CaFolder("kme.json", version=1, remedy="hand its certificates out")
# Clients on OpenSSL 3.0 know no post-quantum signature.
_SIGNATURE = "ecdsa-p256"
_SERVER_NAME = f"simulated-kme.{pki.DOMAIN}"
_LIFETIME = timedelta(days=5 * 365)


def _new_credentials(hosts: Sequence[str]) -> dict[str, Credential]:
    ca = certificates.new_ca(_SIGNATURE, "simulated KME ")
    made = {
        CA: ca,
        SERVER: certificates.new_server_certificate(
            _SIGNATURE, _SERVER_NAME, ca, ends=_LIFETIME, hosts=hosts
        ),
    }
    for sae in (ALICE, BOB):
        made[sae] = certificates.new_client_certificate(_SIGNATURE, sae, ca, _LIFETIME)
    return made


def _add_hosts(folder: Path, server: Credential, ca: Credential, hosts: Sequence[str]) -> None:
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
    all_hosts = [*pki.THIS_MACHINE, *map(pki.host_name, hosts)]
    with _KIND.open(folder, _new_credentials(all_hosts)) as found:
        _add_hosts(folder, found[SERVER], found[CA], all_hosts)
    return folder
