"""Pinned and resumed sessions, ciphers, and connection ids."""

import time

import pytest
from cryptography.hazmat.primitives.serialization import Encoding

from qrig.core.networks import Network
from qrig.services import pki as pki_folder
from qrig.services.relay.control import running_relay
from qrig.workloads.entropy.server.process import running_server
from support import c_programs
from support.board import TARGETS, dated_pki
from support.service import metrics
from support.udp import relay, unused_port

PAIRS = [("ml-kem-512", "ml-dsa-44"), ("ml-kem-1024", "ml-dsa-87"), ("p256", "ecdsa-p256")]
every_target = pytest.mark.parametrize("target", TARGETS)


def leaf(pki, sig="ml-dsa-44"):
    return pki_folder.read_certificate(pki.folder / f"{sig}.qrig.test.pem").public_bytes(
        Encoding.DER
    )


def outcome(reply):
    return reply["status"], reply.get("negotiated_session")


@every_target
@pytest.mark.parametrize(("kex", "sig"), PAIRS)
def test_a_pinned_session_needs_no_ca_and_earns_credit(boot, server, pki, target, kex, sig):
    board = boot(target)
    board.configure(server.coaps_port, kex, sig, pin=leaf(pki, sig))
    reply = board.run("refill")
    assert (outcome(reply), reply["negotiated_sig"]) == (("ok", "pinned"), sig)
    assert reply["credited_bits"] == 256


def test_a_pin_refuses_any_other_certificate_even_from_a_trusted_ca(boot, server, pki):
    board, altered = boot(), bytearray(leaf(pki))
    altered[-1] ^= 1
    board.trust(pki, server.coaps_port, pin=bytes(altered))
    assert board.run("handshake")["status"] == "wrong-certificate"


@pytest.mark.parametrize(
    ("starts", "ends", "status"), [(-9, -1, "expired-certificate"), (1, 9, "premature-certificate")]
)
def test_a_pinned_certificates_dates_are_checked(
    boot, server_program, tmp_path, starts, ends, status
):
    dated, board = dated_pki(tmp_path, "ml-dsa-44", starts, ends), boot()
    with running_server(server_program, dated) as server:
        board.configure(server.coaps_port, pin=leaf(dated))
        assert board.run("handshake")["status"] == status


def test_a_pinned_certificates_name_is_checked(boot, server, pki):
    board = boot()
    board.configure(server.coaps_port, sig="ecdsa-p256", pin=leaf(pki, "ecdsa-p256"), name="x.test")
    assert board.run("handshake")["status"] == "wrong-name"


def test_a_pinned_server_must_still_prove_that_it_has_the_key(boot, server, pki, tmp_path):
    program = c_programs.with_core(tmp_path, "spoils_signatures", wrap=["wc_MlDsaKey_VerifyCtx"])
    board = boot(program=program)
    board.configure(server.coaps_port, pin=leaf(pki))
    assert board.run("handshake")["status"] == "tls-error"


@every_target
@pytest.mark.parametrize(("kex", "sig"), PAIRS)
def test_a_resumed_session_has_a_fresh_exchange_and_no_certificate(
    boot, server, pki, target, kex, sig
):
    board = boot(target)
    board.trust(pki, server.coaps_port, kex, sig, session="resumed")
    replies = [board.run("handshake") for _ in range(3)]
    assert {(*outcome(r), r["negotiated_kex"], r.get("negotiated_sig")) for r in replies} == {
        ("ok", "resumed", kex, None)
    }
    ciphertext = {"ml-kem-512": 768, "ml-kem-1024": 1568, "p256": 65}[kex]
    assert ciphertext < replies[-1]["rx_bytes"] < ciphertext + 800
    assert replies[1]["heap_after"] == replies[2]["heap_after"]
    assert board.run("refill")["credited_bits"] == 256
    board.run("close")
    assert board.heap_live == 0


def hellos(seen):
    """The extensions of each of the client's hellos that fits one datagram."""
    for direction, datagram in seen:
        if direction == "up" and (datagram[0], datagram[13]) == (22, 1):
            at = 25 + 2 + 32
            for width in (1, 1, 2, 1):  # session id, cookie, suites, compression
                at += width + int.from_bytes(datagram[at : at + width])
            at, found = at + 2, {}
            while at < len(datagram):
                length = int.from_bytes(datagram[at + 2 : at + 4])
                found[int.from_bytes(datagram[at : at + 2])] = datagram[at + 4 : at + 4 + length]
                at += 4 + length
            yield found


def test_resuming_offers_no_early_data_and_reuses_no_key_or_ticket(boot, server, pki):
    pre_shared_key, early_data, modes, key_share = 41, 42, 45, 51
    board = boot()
    with relay(server.coaps_port) as (port, seen):
        board.trust(pki, port, "x25519", session="resumed")
        assert [outcome(board.run("handshake")) for _ in range(3)] == [("ok", "resumed")] * 3
    resuming = [
        each for each in hellos(seen) if pre_shared_key in each and len(each[key_share]) > 2
    ]
    assert len({each[key_share] for each in resuming}) == 3
    assert len({each[pre_shared_key][:80] for each in resuming}) == 3
    assert {(each[modes], early_data in each) for each in hellos(seen)} == {(b"\1\1", False)}


def test_a_client_that_will_not_resume_gets_no_ticket(board, server, pki):
    board.trust(pki, server.coaps_port)
    reply = board.run("handshake")
    assert reply["first_response_rx_datagrams"] == reply["rx_datagrams"] + 1


@pytest.mark.parametrize("is_impostor", [False, True])
def test_a_server_that_declines_the_ticket_is_verified_afresh(
    boot, server_program, pki, tmp_path, is_impostor
):
    board, port = boot(), unused_port()
    board.trust(pki, port, session="resumed")
    with running_server(server_program, pki, coaps_port=port):
        assert outcome(board.run("handshake")) == ("ok", "resumed")
    second = pki_folder.open_or_create(tmp_path / "other") if is_impostor else pki
    with running_server(server_program, second, coaps_port=port):
        found = [outcome(board.run("handshake")) for _ in range(2)]
    if is_impostor:
        assert found == [("untrusted-certificate", None)] * 2
    else:
        assert found == [("not-resumed", "full"), ("ok", "resumed")]


def test_resuming_does_not_put_off_the_next_certificate_for_ever(boot, server, pki):
    board = boot()
    board.trust(pki, server.coaps_port, session="resumed")
    assert outcome(board.run("handshake")) == ("ok", "resumed")
    board.agent.tell("time", unix=int(time.time()) + 4 * 3600)
    assert outcome(board.run("handshake")) == ("ok", "resumed")
    board.agent.tell("time", unix=int(time.time()) + 7 * 3600)
    assert outcome(board.run("handshake")) == ("not-resumed", "full")


@pytest.mark.parametrize("cipher", ["aes-128-gcm", "chacha20-poly1305"])
def test_the_cipher_asked_for_is_the_one_used(boot, server, pki, cipher):
    board = boot()
    board.trust(pki, server.coaps_port, cipher=cipher, session="resumed")
    reply = board.run("handshake")
    assert (outcome(reply), reply["cipher"]) == (("ok", "resumed"), cipher)


@pytest.mark.parametrize(
    ("profile", "options"),
    [
        ("paper", {"session": "resumed"}),
        ("paper", {"cipher": "chacha20-poly1305"}),
        ("fast", {"cipher": "rc4"}),
    ],
)
def test_what_a_profile_lacks_is_refused(boot, server, pki, profile, options):
    board = boot("host", profile)
    board.trust(pki, server.coaps_port, **options)
    assert board.run("handshake")["status"] == "bad-argument"


def test_an_unverified_session_is_never_resumed(boot, server):
    board = boot()
    board.configure(server.coaps_port, session="resumed")
    assert board.run("handshake")["status"] == "bad-argument"


@pytest.mark.parametrize("workers", [1, 4])
def test_a_session_survives_changes_of_address(boot, serve, pki, workers):
    server, board = serve(workers=workers), boot()
    with running_relay() as nat:
        nat.lead_to(("127.0.0.1", server.coaps_port), Network())
        board.trust(pki, nat.port, wait=5)
        for _ in range(12):
            reply = board.run("request")
            assert (reply["status"], reply["retransmissions"]) == ("ok", 0)
            nat.rebind()
    assert metrics(server)["qrig_dtls_handshakes_total"] == 1


def test_without_a_connection_id_it_does_not(boot, server, pki):
    board = boot("host", "paper")
    with running_relay() as nat:
        nat.lead_to(("127.0.0.1", server.coaps_port), Network())
        board.trust(pki, nat.port, wait=3)
        assert board.run("request")["status"] == "ok"
        nat.rebind()
        assert board.run("request")["status"] == "timeout"
