"""A ticket is good only under the trust that earned it."""

import hashlib
import subprocess

import pytest
from cryptography.hazmat.primitives.serialization import Encoding

from qrig.services import pki as pki_folder
from support import c_programs

NAME, SIG = "ml-dsa-44.qrig.test", "ml-dsa-44"


@pytest.fixture(scope="module")
def connect(tmp_path_factory, pki):
    folder = tmp_path_factory.mktemp("tickets")
    program = c_programs.with_core(folder, "ticket_driver", main=True)
    leaf = pki_folder.read_certificate(pki.folder / f"{NAME}.pem").public_bytes(Encoding.DER)
    for name, data in {
        "ca": pki.ca(NAME),
        "other-ca": pki_folder.create(folder / "other", {NAME: SIG}).ca(NAME),
        "pin": hashlib.sha256(leaf).digest(),
        "other-pin": bytes(32),
    }.items():
        (folder / name).write_bytes(data)

    def run(server, *groups):
        command = [program, str(server.coaps_port), *" ".join(groups).split()]
        return subprocess.check_output(command, cwd=folder, text=True, timeout=120).split()

    return run


CA, PIN = f"ca ca {NAME} {SIG}", f"pin pin {NAME} {SIG}"


@pytest.mark.parametrize(
    ("before", "after", "outcome"),
    [
        (CA, f"ca other-ca {NAME} {SIG}", "untrusted-certificate"),
        (PIN, f"pin other-pin {NAME} {SIG}", "wrong-certificate"),
        (CA, f"pin other-pin {NAME} {SIG}", "wrong-certificate"),
        (PIN, CA, "full"),
        (CA, f"ca ca {NAME} ml-dsa-87", "wrong-signature"),
        (CA, f"ca ca {NAME.upper()} {SIG}", "full"),
    ],
    ids=["ca", "pin", "ca-to-pin", "pin-to-ca", "signature", "name"],
)
def test_a_change_of_trust_brings_back_the_certificate(connect, server, before, after, outcome):
    first = "full" if before == CA else "pinned"
    assert connect(server, before, before, before, after) == [first, "resumed", "resumed", outcome]
