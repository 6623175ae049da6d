"""Handshakes that should work, and what they measure."""

import os

import pytest

from qrig.core.algorithms import KEY_EXCHANGES, PLAIN, SIGNATURES
from support import c_programs
from support.udp import relay

PAIRS = [
    ("p256", "ecdsa-p256"),
    ("x25519", "ed25519"),
    ("ml-kem-512", "ml-dsa-44"),
    ("ml-kem-768", "ml-dsa-65"),
    ("ml-kem-1024", "ml-dsa-87"),
    ("x25519-ml-kem-768", "ml-dsa-65"),
    ("secp256r1-ml-kem-768", "ml-dsa-65"),
]


def test_every_algorithm_works_through_one_port(board, server, pki):
    assert {kex for kex, _ in PAIRS} == set(KEY_EXCHANGES) - {PLAIN, "secp384r1-ml-kem-1024"}
    assert {sig for _, sig in PAIRS} == set(SIGNATURES)
    cipher = {"paper": "aes-128-gcm", "fast": "chacha20-poly1305"}[board.profile]
    for kex, sig in PAIRS:
        board.trust(pki, server.coaps_port, kex, sig)
        reply = board.run("handshake")
        negotiated = [reply.get(key) for key in ("negotiated_kex", "negotiated_sig", "cipher")]
        assert (reply["status"], negotiated, reply["source"]) == (
            "ok",
            [kex, sig, cipher],
            "system",
        )


def test_plain_coap_works(board, server):
    board.configure(server.coap_port, "none", "")
    reply = board.run("handshake")
    assert (reply["status"], reply["tx_bytes"], reply["first_response_tx_datagrams"]) == (
        "ok",
        0,
        1,
    )
    assert "cipher" not in reply


def test_sessions_leave_nothing_on_the_heap(board, server, pki):
    board.trust(pki, server.coaps_port)
    board.run("handshake")
    settled = board.heap_live
    assert [board.run(verb)["status"] for verb in ("handshake", "request", "refill")] == ["ok"] * 3
    assert board.heap_live > settled
    board.run("close")
    assert board.heap_live == settled


def test_traffic_counts_match_what_a_relay_saw(board, server, pki):
    with relay(server.coaps_port) as (port, seen):
        board.trust(pki, port)
        reply = board.run("handshake")
    for counter, direction in (("tx", "up"), ("rx", "down")):
        sizes = [len(datagram) for way, datagram in seen if way == direction]
        connected, answered = (
            reply[f"{span}{counter}_datagrams"] for span in ("", "first_response_")
        )
        assert answered == connected + 1
        # After the response there is only the farewell.
        assert len(sizes) - answered in (0, 1)
        assert reply[f"{counter}_bytes"] == sum(sizes[:connected])
        assert reply[f"first_response_{counter}_bytes"] == sum(sizes[:answered])
        assert max(sizes) <= 1400


def test_a_request_reuses_the_open_session(boot, server, pki):
    board = boot()
    with relay(server.coaps_port) as (port, seen):
        board.trust(pki, port)
        board.run("request")
        before = len(seen)
        reply = board.run("request", size=256)
        assert len(seen) == before + 2
    assert reply["status"] == "ok"
    assert 256 < reply["rx_bytes"] < 320


@pytest.mark.parametrize(("mode", "bits"), [("verified", 256), ("unverified", 0), ("plain", 0)])
def test_fetched_bytes_are_always_mixed_in_but_credited_only_if_verified(
    boot, server, pki, tmp_path, monkeypatch, mode, bits
):
    monkeypatch.setenv("INJECTIONS", os.fspath(tmp_path / "injected"))
    board = boot(
        program=c_programs.with_core(tmp_path, "shows_injections", wrap=["qr_entropy_add"])
    )
    if mode == "verified":
        board.trust(pki, server.coaps_port)
    elif mode == "unverified":
        board.configure(server.coaps_port)
    else:
        board.configure(server.coap_port, "none", "")
    reply = board.run("refill")
    injected, claimed, copies = (tmp_path / "injected").read_text().split()
    assert (reply["status"], reply["credited_bits"]) == ("ok", bits)
    assert (len(injected), int(claimed)) == (64, bits)
    if mode != "plain":
        assert copies == "0"
        assert c_programs.memory_holds(board.console.pid, b"ml-dsa-44.qrig.test")
        assert not c_programs.memory_holds(board.console.pid, bytes.fromhex(injected)[8:24])


@pytest.mark.parametrize("profile", ["paper", "fast"])
def test_dtls_is_refused_while_the_pool_has_no_credit(boot, server, pki, tmp_path, profile):
    program = c_programs.with_core(
        tmp_path, "no_hardware", wrap=["qr_port_random"], profile=profile
    )
    board = boot("host", profile, program=program)
    board.trust(pki, server.coaps_port)
    reply = board.run("handshake")
    assert (reply["status"], reply["tx_datagrams"]) == ("no-entropy", 0)
    board.configure(server.coap_port, "none", "")
    assert board.run("request")["status"] == "ok"
    # Bytes from an unauthenticated server must not unlock the pool.
    assert board.run("refill")["status"] == "no-entropy"
