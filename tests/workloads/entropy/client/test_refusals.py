"""Sessions and replies that must fail, each with its own cause."""

import os
import time

import pytest
from aiocoap import CONTENT, NOT_FOUND, SERVICE_UNAVAILABLE, Message, OptionNumber

from qrig.services import pki as pki_folder
from qrig.workloads.entropy.server.process import running_server
from support import c_programs
from support.board import dated_pki
from support.udp import coap_stand_in, open_socket, unused_port

NAME = "ml-dsa-44.qrig.test"
both_signatures = pytest.mark.parametrize("sig", ["ecdsa-p256", "ml-dsa-44"])


@both_signatures
def test_wrong_ca(board, server, tmp_path, sig):
    # It has the real CA's name, and another key.
    board.trust(pki_folder.open_or_create(tmp_path / "other"), server.coaps_port, sig=sig)
    assert board.run("handshake")["status"] == "untrusted-certificate"
    board.configure(server.coaps_port, sig=sig)
    assert board.run("handshake")["status"] == "ok"


def test_allowing_expired_certificates_does_not_allow_a_wrong_ca(boot, server, tmp_path):
    wrap = ["coap_new_client_session_pki"]
    program = c_programs.with_core(tmp_path, "allows_expired", wrap=wrap, profile="paper")
    board = boot("host", "paper", program=program)
    board.trust(pki_folder.open_or_create(tmp_path / "other"), server.coaps_port)
    assert board.run("handshake")["status"] == "untrusted-certificate"


def test_wrong_name(board, server, pki):
    # An unknown name gets the server's first certificate, which is from the CA that we trust.
    board.trust(pki, server.coaps_port, sig="ecdsa-p256", name="elsewhere.qrig.test")
    assert board.run("handshake")["status"] == "wrong-name"


@pytest.mark.parametrize(
    ("starts", "ends", "status"), [(-9, -1, "expired-certificate"), (1, 9, "premature-certificate")]
)
def test_certificate_dates(board, server_program, tmp_path, starts, ends, status):
    dated = dated_pki(tmp_path, "ml-dsa-44", starts, ends)
    with running_server(server_program, dated) as server:
        board.trust(dated, server.coaps_port)
        assert board.run("handshake")["status"] == status


def test_dates_follow_the_time_that_the_harness_sent(board, server, pki):
    board.trust(pki, server.coaps_port)
    for moment, status in (
        (0, "premature-certificate"),
        (time.time() + 4e7, "expired-certificate"),
    ):
        board.agent.tell("time", unix=int(moment))
        assert board.run("handshake")["status"] == status


def test_a_ca_that_does_not_load(board, server):
    board.configure(server.coaps_port, ca=b"not a certificate")
    assert board.run("handshake")["status"] == "bad-ca"


def test_a_server_without_the_group_is_never_a_fallback(board, server_program, pki):
    with running_server(server_program, pki, groups=["p256"]) as server:
        board.trust(pki, server.coaps_port, "ml-kem-512")
        assert board.run("handshake")["status"] == "refused"
        board.trust(pki, server.coaps_port, "p256")
        assert board.run("handshake")["status"] == "ok"


def test_another_group_than_the_one_asked_for(boot, server, pki, tmp_path):
    board = boot(program=c_programs.with_core(tmp_path, "offers_p256", wrap=["wolfSSL_set_groups"]))
    board.trust(pki, server.coaps_port, "ml-kem-512")
    reply = board.run("handshake")
    assert (reply["status"], reply["negotiated_kex"]) == ("wrong-group", "p256")


def test_another_signature_than_the_one_asked_for(board, server):
    board.configure(server.coaps_port, sig="ml-dsa-65", name=NAME)
    reply = board.run("handshake")
    assert (reply["status"], reply["negotiated_sig"]) == ("wrong-signature", "ml-dsa-44")


@pytest.mark.parametrize(
    ("code", "payload", "status", "detail"),
    [
        (SERVICE_UNAVAILABLE, os.urandom(32), "error-reply", 503),
        (NOT_FOUND, b"", "error-reply", 404),
        (CONTENT, os.urandom(31), "wrong-length", 31),
        (CONTENT, os.urandom(1000), "wrong-length", 1000),
        (CONTENT, b"", "wrong-length", 0),
        (CONTENT, bytes(32), "bad-entropy", 0),
    ],
    ids=["5.03", "4.04", "short", "long", "empty", "stuck"],
)
def test_bad_replies(board, code, payload, status, detail):
    with coap_stand_in(lambda: Message(code=code, payload=payload)) as port:
        board.configure(port, "none", "")
        for verb in ("handshake", "request", "refill"):
            reply = board.run(verb)
            assert (reply["status"], reply["detail"]) == (status, detail)


def test_a_repeated_reply(board):
    same = os.urandom(32)
    with coap_stand_in(lambda: Message(code=CONTENT, payload=same)) as port:
        board.configure(port, "none", "")
        assert [board.run("handshake")["status"] for _ in range(2)] == ["ok", "bad-entropy"]


def test_a_reply_with_another_token_is_ignored(boot):
    board = boot()
    with coap_stand_in(lambda: Message(code=CONTENT, payload=os.urandom(32)), b"abcd") as port:
        board.configure(port, "none", "", wait=0.3)
        assert board.run("request")["status"] == "timeout"


def test_a_source_label_cannot_add_fields_to_a_sample(boot):
    def answer():
        reply = Message(code=CONTENT, payload=os.urandom(32))
        reply.opt.add_option(OptionNumber(65000).create_option(value=b"x tx_bytes=1\n" + b"y" * 99))
        return reply

    board = boot()
    with coap_stand_in(answer) as port:
        board.configure(port, "none", "")
        reply = board.run("request")
    assert reply["source"] == "x?tx_bytes=1?" + "y" * 10
    assert reply["tx_bytes"] > 1


@pytest.mark.parametrize("kex", ["ml-kem-512", "none"])
def test_no_server(board, kex):
    board.configure(unused_port(), kex)
    assert board.run("handshake")["status"] == "unreachable"
    with open_socket() as silent:
        board.configure(silent.getsockname()[1], kex, wait=0.2)
        reply = board.run("handshake")
    assert reply["status"] == "timeout"
    assert reply.get("first_response_time_ns", reply["time_ns"]) >= 0.2e9
