"""What a board accepts and refuses of chains, names, clients' certificates and pre-shared keys."""

import ipaddress
import itertools
import ssl
from dataclasses import replace
from urllib.parse import quote

import pytest

from qrig.services import pki as pki_folder
from qrig.workloads.entropy.credentials import psks
from qrig.workloads.entropy.credentials.keys import read_key
from qrig.workloads.entropy.credentials.psks import Psk
from qrig.workloads.entropy.credentials.signers import signers_reported
from qrig.workloads.entropy.sampler.service import give_secret
from qrig.workloads.entropy.server import upkeep
from qrig.workloads.entropy.server.process import Access
from support import c_programs, cli
from support.openssl_pki import CA, LEAF, THIS_MACHINE, Issued, OpenSslPki
from support.service import metrics

EVERY_EXTRA = ("ecdsa-p384", "falcon", "mutual", "psk", "secp384r1-ml-kem-1024", "slh-dsa")
SIG = "ml-dsa-44"


def der(issued):
    return ssl.PEM_cert_to_DER_cert(issued.pem.read_text())


@pytest.fixture
def own(tmp_path):
    return OpenSslPki(tmp_path / "own").site(SIG)


@pytest.fixture
def sending(serve, tmp_path):
    """Starts a server that sends just these certificates, which `qrig serve` might refuse to."""
    numbers = itertools.count()

    def start(*chain, **settings):
        (folder := tmp_path / f"sent-{next(numbers)}").mkdir()
        (folder / "any.pem").write_bytes(b"".join(each.pem.read_bytes() for each in chain))
        (folder / "any.key").write_bytes(chain[0].key.read_bytes())
        return serve(pki_folder.Pki(folder, ("any",)), **settings).coaps_port

    return start


@pytest.fixture
def able(boot):
    return boot(extras=EVERY_EXTRA)


def status(board, port, root, name="localhost", sig=SIG, **more):
    board.configure(port, sig=sig, ca=der(root), name=quote(name, safe=":"), **more)
    return board.run("handshake")["status"]


def test_a_chain_needs_its_intermediate(board, own, sending):
    assert status(board, sending(own.server), own.root) == "untrusted-certificate"
    assert status(board, sending(own.server, own.intermediate), own.root) == "ok"
    assert signers_reported(board.run("handshake")["chain"]) == [SIG, SIG]
    # The last session's intermediate must not vouch for the next.
    assert status(board, sending(own.server), own.root) == "untrusted-certificate"


@pytest.mark.parametrize("extensions", [LEAF, (), (CA[0], "keyUsage=digitalSignature")], ids=str)
def test_an_intermediate_that_is_not_a_ca(board, own, sending, extensions):
    impostor = own.issue("impostor", SIG, own.root, *extensions)
    forged = own.issue("forged", SIG, impostor, *LEAF, THIS_MACHINE)
    assert status(board, sending(forged, impostor), own.root) == "untrusted-certificate"


def test_a_root_that_the_server_brings_is_not_trusted(board, own, sending, tmp_path):
    other = OpenSslPki(tmp_path / "other").site(SIG)
    port = sending(other.server, other.intermediate, other.root)
    assert status(board, port, own.root) == "untrusted-certificate"
    assert status(board, port, other.root) == "ok"


def test_a_pin_vouches_for_the_first_certificate_of_a_chain_alone(boot, own, sending):
    board, port = boot(), sending(own.server, own.intermediate)
    for pinned, expected in ((own.server, "ok"), (own.intermediate, "wrong-certificate")):
        board.configure(port, pin=der(pinned), name="localhost")
        reply = board.run("handshake")
        assert (reply["status"], len(signers_reported(reply["chain"]))) == (expected, 2)


def test_addresses_and_one_word_hosts(board, own, sending):
    port = sending(own.server, own.intermediate, bind="::1")
    expected = dict.fromkeys(
        ["localhost", "LOCALHOST", "127.0.0.1", "::1", "0:0:0:0:0:0:0:1"], "ok"
    )
    expected |= dict.fromkeys(
        ["otherhost", "127.0.0.2", "::2", "1::", "server", "the server"], "wrong-name"
    )
    address = ipaddress.ip_address("::1").packed.hex()
    assert {
        name: status(board, port, own.root, name, address=address) for name in expected
    } == expected


@pytest.mark.parametrize("extensions", [(), ("subjectAltName=IP:127.0.0.1",)], ids=str)
def test_a_common_name_with_spaces_as_the_original_server_has(board, own, sending, extensions):
    port = sending(own.issue("Entity Certificate", SIG, own.root, *LEAF, *extensions))
    assert status(board, port, own.root, "Entity Certificate") == "ok"
    for other in ("Entity Certificat", "Entity Certificate ", "Other Certificate"):
        assert status(board, port, own.root, other) == "wrong-name"


def test_an_address_in_a_common_name_is_no_address(boot, own, sending):
    port = sending(own.issue("127.0.0.1", SIG, own.root, *LEAF))
    assert status(boot(), port, own.root, "127.0.0.1") == "wrong-name"


@pytest.mark.parametrize("root_sig", ["ecdsa-p384", "slh-dsa-sha2-128f", "slh-dsa-shake-128f"])
def test_openssls_roots_need_their_extra(able, boot, sending, tmp_path, root_sig):
    own = OpenSslPki(tmp_path / "own").site(SIG, root_sig)
    port = sending(own.server, own.intermediate)
    assert status(able, port, own.root, kex="secp384r1-ml-kem-1024") == "ok"
    assert signers_reported(able.run("handshake")["chain"]) == [SIG, root_sig]
    stranger = OpenSslPki(tmp_path / "other").issue("Root", root_sig, None, *CA)
    assert status(able, port, stranger) == "untrusted-certificate"
    if root_sig == "ecdsa-p384":
        assert status(boot(), port, own.root) != "ok"


def present(board, pki, port, client, **more):
    board.agent.load("client", der(client))
    give_secret(board.agent, read_key(client.key, "key").for_a_client())
    board.trust(pki, port, mutual=1, **more)
    return board.run("request")


def issue(pki, name, sig=SIG):
    path = upkeep.issue_client(pki, name, sig, 1)
    return Issued(path, path.with_suffix(".key"))


@pytest.mark.parametrize("sig", ["ecdsa-p256", "ed25519", "ml-dsa-44", "ml-dsa-87"])
def test_only_a_trusted_client_is_let_in(able, serve, tmp_path, sig):
    ours, theirs = (pki_folder.create_for_serving(tmp_path / name) for name in ("ours", "theirs"))
    member, stranger = issue(ours, "board", sig), issue(theirs, "board", sig)
    port = serve(ours, client_auth=True).coaps_port
    reply = present(able, ours, port, member)
    assert (reply["status"], reply["client_sig"]) == ("ok", sig)
    assert present(able, ours, port, stranger)["status"] == "refused"
    assert present(able, ours, port, replace(member, key=stranger.key))["status"] != "ok"
    able.trust(ours, port)
    assert able.run("request")["status"] == "refused"


def test_one_client_is_revoked_while_the_server_runs(able, boot, serve, tmp_path):
    pki, other_board = pki_folder.create_for_serving(tmp_path / "pki"), boot(extras=EVERY_EXTRA)
    lost, kept = issue(pki, "lost"), issue(pki, "kept")
    before_renewal = replace(lost, pem=tmp_path / "old.pem", key=tmp_path / "old.key")
    for ending in ("pem", "key"):
        getattr(before_renewal, ending).write_bytes(getattr(lost, ending).read_bytes())
    upkeep.renew(pki, (), 2)
    server = serve(pki, client_auth=True, workers=2)
    assert present(able, pki, server.coaps_port, lost)["status"] == "ok"
    assert present(other_board, pki, server.coaps_port, kept)["status"] == "ok"

    assert cli.qrig("pki", "revoke", "lost", "--pki", pki.folder).returncode == 0
    cli.wait_until(lambda: metrics(server)["qrig_dtls_sessions"] == 1, 20)
    assert able.run("request")["status"] != "ok"
    assert other_board.run("request")["status"] == "ok"
    for port in (server.coaps_port, serve(pki, client_auth=True).coaps_port):
        reply = present(able, pki, port, before_renewal)
        assert (reply["status"], reply["detail"]) == ("refused", 44)
    assert present(able, pki, server.coaps_port, issue(pki, "lost"))["status"] == "ok"
    unknown = cli.qrig("pki", "revoke", "keep", "--pki", pki.folder)
    assert (unknown.returncode, "'kept'" in unknown.stderr) == (2, True)


def knowing(serve, folder, *keys):
    """Any other client needs a certificate."""
    cas = OpenSslPki(folder / "clients").issue("Root", SIG, None, *CA).pem
    (file := folder / "psks").write_bytes(psks.as_file(keys))
    return serve(access=Access(cas, psks=file)).coaps_port


@pytest.mark.parametrize("cipher", ["aes-128-gcm", "chacha20-poly1305"])
def test_a_pre_shared_key_must_be_the_servers(able, serve, tmp_path, cipher):
    right = Psk.random("board 7")

    def attempt(psk):
        give_secret(able.agent, psk.key, psk.identity)
        able.configure(port, "ml-kem-768", "", session="psk", cipher=cipher, verify=1)
        return able.run("refill")

    port = knowing(serve, tmp_path, Psk.random("another"), right)
    reply = attempt(right)
    found = [reply.get(key) for key in ("negotiated_session", "negotiated_kex", "cipher")]
    assert (reply["credited_bits"], found) == (256, ["psk", "ml-kem-768", cipher])
    assert attempt(Psk.random(right.identity))["status"] == "refused"
    # The server shows its certificate instead, which must not do.
    assert attempt(Psk.random("stranger"))["status"] == "psk-not-accepted"


def test_a_secret_is_gone_from_the_board_once_another_comes(able):
    first, second = Psk.random("a").key, Psk.random("a").key
    give_secret(able.agent, first, "a")
    assert c_programs.memory_holds(able.console.pid, first)
    give_secret(able.agent, second, "a")
    assert not c_programs.memory_holds(able.console.pid, first)


def test_an_image_without_the_extras_takes_no_secret(boot):
    agent = boot().agent
    assert {agent.query(verb)["status"] for verb in ("seal", "secret", "client")} == {
        "bad-argument"
    }
