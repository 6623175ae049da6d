"""OpenSSL's DTLS 1.3 against the server and the boards. `nox -s interop` runs these."""

import os
import select
import subprocess

import aiocoap
import pytest

from qrig.services.pki import open_or_create
from qrig.workloads.entropy.server import upkeep
from qrig.workloads.entropy.server.process import running_server
from support.openssl_pki import LEAF, OpenSslPki
from support.other_servers import listening
from support.udp import relay, unused_port

OPENSSL = os.environ.get("QRIG_OPENSSL")
pytestmark = pytest.mark.skipif(
    not OPENSSL, reason="QRIG_OPENSSL does not name an OpenSSL 4.1; run `nox -s interop`"
)

SCHEMES = {
    "ecdsa-p256": "ecdsa_secp256r1_sha256",
    "ed25519": "ed25519",
    "ml-dsa-44": "mldsa44",
    "ml-dsa-65": "mldsa65",
    "ml-dsa-87": "mldsa87",
}
GROUPS = ["P-256", "X25519", "MLKEM512", "MLKEM768", "X25519MLKEM768", "SecP256r1MLKEM768"]


def s_client(port, pki, groups, sig, *options, ca="ca.pem", seconds=30):
    """Asks for 32 bytes. Returns the reply if there is one, and what s_client said."""
    name = f"{sig}.qrig.test"
    command = [
        *(OPENSSL, "s_client", "-dtls1_3", "-connect", f"127.0.0.1:{port}", "-brief"),
        *("-groups", groups, "-sigalgs", ":".join(SCHEMES.values()), "-nocommands"),
        *("-servername", name, "-verify_hostname", name),
        *("-verifyCAfile", pki.folder / ca, "-verify_return_error", *options),
    ]
    request = aiocoap.Message(code=aiocoap.GET, uri_path=["entropy"], uri_query=["bytes=32"])
    request.mtype, request.mid, request.token = aiocoap.CON, 1, b"t"
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, bufsize=0, **pipes) as client:
        try:
            client.stdin.write(request.encode())
            spoke = select.select([client.stdout], [], [], seconds)[0]
            reply = client.stdout.read(4096) if spoke else b""
        finally:
            client.kill()
        return aiocoap.Message.decode(reply) if reply else None, client.stderr.read().decode()


def assert_served(reply, said):
    assert reply, said
    assert (reply.code, reply.token, len(reply.payload)) == (aiocoap.CONTENT, b"t", 32)
    assert "Protocol version: DTLSv1.3" in said
    assert "Verification: OK" in said


@pytest.mark.parametrize("sig", SCHEMES)
@pytest.mark.parametrize("group", GROUPS)
def test_it_verifies_the_server_and_gets_entropy(server, pki, group, sig):
    # The client offers one group, so no other can have been used.
    reply, said = s_client(server.coaps_port, pki, group, sig)
    assert_served(reply, said)
    assert f"Signature type: {SCHEMES[sig]}\n" in said
    assert f"Verified peername: {sig}.qrig.test" in said


@pytest.mark.parametrize("suite", ["TLS_AES_128_GCM_SHA256", "TLS_CHACHA20_POLY1305_SHA256"])
def test_each_cipher(server, pki, suite):
    reply, said = s_client(server.coaps_port, pki, "MLKEM512", "ml-dsa-44", "-ciphersuites", suite)
    assert_served(reply, said)
    assert f"Ciphersuite: {suite}" in said


def test_the_client_does_verify(server, pki):
    other_ca = "ml-dsa-65.qrig.test.ca.pem"
    reply, said = s_client(server.coaps_port, pki, "X25519", "ml-dsa-44", ca=other_ca)
    assert (reply, "certificate verify failed" in said) == (None, True), said


def test_a_group_that_the_server_lacks_is_refused(server, pki):
    reply, said = s_client(server.coaps_port, pki, "P-521", "ecdsa-p256")
    assert (reply, "alert handshake failure" in said) == (None, True), said


def test_a_post_quantum_server_refuses_classical_groups(server_program, pki):
    with running_server(server_program, pki, groups=["ml-kem-512", "x25519-ml-kem-768"]) as server:
        for group in ("P-256", "X25519", "MLKEM768"):
            reply, said = s_client(server.coaps_port, pki, group, "ml-dsa-44")
            assert (reply, "alert handshake failure" in said) == (None, True), said
        assert_served(*s_client(server.coaps_port, pki, "X25519MLKEM768", "ml-dsa-44"))
        # The client's first share is classical, and the server asks for another.
        assert_served(*s_client(server.coaps_port, pki, "X25519:MLKEM512", "ml-dsa-44"))


def test_the_hybrid_hello_fits_an_ethernet_frame(server, pki):
    with relay(server.coaps_port) as (port, seen):
        assert_served(*s_client(port, pki, "X25519MLKEM768", "ml-dsa-65", "-mtu", "1500"))
    assert max(len(datagram) for _, datagram in seen) <= 1472


def test_the_largest_hello_is_read_where_the_link_carries_it_whole(server, pki):
    assert_served(*s_client(server.coaps_port, pki, "MLKEM1024", "ml-dsa-87"))
    assert_served(*s_client(server.coaps_port, pki, "SecP384r1MLKEM1024", "ml-dsa-87"))


def test_a_fragmented_first_hello_gets_no_answer(server, pki):
    """A known limit, which docs/load.md explains. Update that page if this starts to work."""
    with relay(server.coaps_port) as (port, seen):
        reply, _ = s_client(port, pki, "MLKEM1024", "ml-dsa-87", "-mtu", "1500", seconds=4)
    assert (reply, {direction for direction, _ in seen}) == (None, {"up"})


@pytest.mark.parametrize("sig", ["ecdsa-p256", "ml-dsa-44"])
def test_client_certificates(server_program, tmp_path, sig):
    ours, theirs = (open_or_create(tmp_path / name) for name in ("ours", "theirs"))
    member, stranger = (upkeep.issue_client(pki, "board", sig, 1) for pki in (ours, theirs))

    def ask(certificate=None):
        options = certificate and ["-cert", certificate, "-key", certificate.with_suffix(".key")]
        # On loopback it would otherwise send an ML-DSA certificate in datagrams of 4,096 bytes.
        return s_client(server.coaps_port, ours, "MLKEM512", sig, "-mtu", "1500", *(options or ()))

    with running_server(server_program, ours, client_auth=True) as server:
        for certificate, alert in [(None, "certificate required"), (stranger, "unknown ca")]:
            reply, said = ask(certificate)
            assert (reply, f"alert {alert}" in said) == (None, True), said
        assert_served(*ask(member))


@pytest.mark.parametrize("kind", ["server", "mutual", "psk"])
def test_boards_measure_its_server(lab, kind):
    own, port, key = OpenSslPki(lab.folder / "own").site(), unused_port(), os.urandom(32).hex()
    client = own.issue("board", "ml-dsa-65", own.root, *LEAF)
    (lab.folder / "psk").write_text(f"board:{key}")
    options, more = {
        "server": ((), {}),
        "mutual": (
            ("-Verify", 1, "-verify_return_error", "-verifyCAfile", own.root.pem),
            {"client_chain": client.pem, "client_key": client.key},
        ),
        "psk": (("-psk", key, "-psk_identity", "board"), {"psk": lab.folder / "psk"}),
    }[kind]
    kexes = ["ml-kem-768", "x25519-ml-kem-768", "secp256r1-ml-kem-768", "secp384r1-ml-kem-1024"]
    command = [
        *(OPENSSL, "s_server", "-dtls1_3", "-accept", f"127.0.0.1:{port}", "-mtu", 1400),
        *("-groups", "MLKEM768:X25519MLKEM768:SecP256r1MLKEM768:SecP384r1MLKEM1024", *options),
        *("-cert", own.server.pem, "-key", own.server.key, "-cert_chain", own.intermediate.pem),
    ]
    server = {"url": f"coaps://127.0.0.1:{port}", "protocol": "dtls", "ca": own.root.pem}
    matrix = {"kex": kexes[: 4 if kind == "server" else 1], "sig": "ml-dsa-65"}
    matrix["session"] = "psk" if kind == "psk" else "full"
    with listening(command, port, lab.folder):
        done = lab.run_boards(
            {"sim": {"target": "host"}},
            {"iterations": 3, "matrix": matrix},
            server | {"chain": own.chain} | more,
        )
    assert set(done.statuses()) == {"ok"}, [sample["error"] for sample in done.samples]
    assert {s["negotiated_client_sig"] for s in done.samples} == {
        {"server": "none", "mutual": "ml-dsa-65", "psk": ""}[kind]
    }
