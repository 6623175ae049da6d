"""The firmware against the original QEaaS server's format, and on each of our paths."""

import itertools
import json
import random

import aiocoap
import pytest

import qrig
from support import c_programs
from support.reports import answer, data_of
from support.udp import coap_stand_in


def point(board, port, **settings):
    plain = {"address": "7f000001", "kex": "none", "sig": "", "name": "", "verify": 0}
    board.agent.tell("configure", port=port, timeout_ms=20000, **plain, **settings)


def original(*bodies, code=aiocoap.CONTENT):
    turns = itertools.cycle(bodies)
    return coap_stand_in(lambda: aiocoap.Message(code=code, payload=next(turns), content_format=0))


def number(value, **more):
    return json.dumps({"random_number": value, "return": 0, **more}, indent=1).encode() + b"\n"


def test_the_numbers_reach_the_pool_exactly_and_little_endian(boot, tmp_path):
    values = [2**64 - 2, 2**53 + 1, 7]
    shown = tmp_path / "injected"
    program = c_programs.with_core(tmp_path, "writes_injections", wrap=["qr_entropy_add"])
    with pytest.MonkeyPatch.context() as patch, original(*map(number, values)) as port:
        patch.setenv("INJECTIONS", str(shown))
        point(board := boot(program=program), port, original=1)
        reply = board.run("refill", size=20)
    assert (reply["status"], reply["tx_datagrams"], reply["credited_bits"]) == ("ok", 3, 0)
    assert shown.read_bytes() == b"".join(value.to_bytes(8, "little") for value in values)[:20]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b'{"error_message": "no \\"device\\"", "return": 1}', "error-reply"),
        (number(2**64), "malformed-reply"),
        (number(-5), "malformed-reply"),
        (number(1.5e18), "malformed-reply"),
        (number("77"), "malformed-reply"),
        (number(12345)[:-4], "malformed-reply"),
        (b'{"return": 0}', "malformed-reply"),
        (number(0), "bad-entropy"),
        (number(12345), "bad-entropy"),
    ],
)
def test_a_bad_reply_is_never_taken_for_entropy(boot, body, status):
    with original(body) as port:
        point(board := boot(), port, original=1)
        assert board.run("request")["status"] == status


def test_one_reply_from_a_fallback_marks_the_fetch(boot):
    chance = random.Random(6)
    marks = [False, True, False, False]
    with original(
        *(number(chance.getrandbits(64), source="usb", fallback=m) for m in marks)
    ) as port:
        point(board := boot("rv32"), port, original=1)
        assert board.run("request")["source"] == "usb+fallback"


@pytest.mark.parametrize("size", [16, 44, 45, 99, 256])
@pytest.mark.parametrize("mixed", [0, 1])
def test_a_plain_request_is_padded_to_earn_its_reply(boot, serve, size, mixed):
    point(board := boot(), serve(source="device:/dev/zero", fallback=True).coap_port, mixed=mixed)
    reply = board.run("request", size=size)
    assert (reply["status"], reply["rx_datagrams"]) == ("ok", 1)
    assert reply["source"] == ("system" if mixed else "system-fallback")


def test_a_campaign_in_the_original_format(lab):
    campaign = {"trials": "refill", "iterations": 2, "matrix": {"kex": ["ml-kem-512", "none"]}}
    outcome = lab.run_boards({"rv32": {"target": "rv32"}}, campaign, {"api": "qeaas"})
    assert {(s["status"], s["tx_datagrams"], s["source"]) for s in outcome.samples} == {
        ("ok", "4", "system")
    }
    assert {s["credited_bits"] for s in outcome.samples} == {"256", "0"}
    assert "a round trip for every 8 bytes" in outcome.report


def test_the_path_is_a_dimension_of_a_campaign(lab, quantis):
    matrix = {"kex": ["ml-kem-512", "p256"], "path": ["direct", "Mixed"]}
    campaign = {"trials": ["handshake", "pool"], "pool_sizes": 32, "boots": 2, "matrix": matrix}
    boards, server = {"rv32": {"target": "rv32"}}, {"source": "quantis:usb:0"}
    outcome = lab.run_boards(boards, campaign, server)
    seen = {(s["trial"], s["path"], s["source"]) for s in outcome.samples}
    assert seen == {
        ("handshake", "direct", "quantis-usb"),
        ("handshake", "mixed", "system"),
        ("pool", "", ""),
    }
    assert outcome.manifest["server"]["quantum"] is True
    assert "verified, mixed path" in outcome.report
    assert data_of(answer(outcome.run.folder, "rv32"), "surely-cheapest") == {"rivals": 1}
    quantis.behave("gone")
    with pytest.raises(qrig.QrigError, match="gives no bytes: there is no quantis-usb 0"):
        lab.run_boards(boards, campaign, server)
