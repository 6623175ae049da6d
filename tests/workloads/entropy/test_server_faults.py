"""A board against servers and networks that are not as they should be."""

import dataclasses
import re

import pytest

import qrig
from qrig.device import lines
from qrig.device.target import targets
from qrig.workloads.entropy.server.process import running_server
from support import c_programs, udp
from support.lab import at_trials, outcome_of
from support.reports import answer, kinds

HANDSHAKE, CLIENT_HELLO = 22, 1
KEM_768 = {"mtu": 1200, "matrix": {"kex": ["x25519", "ml-kem-768"]}}


def elsewhere(pki, port, **settings):
    server = {"url": f"coaps://127.0.0.1:{port}", "ca": pki.folder / "ca.pem"}
    return server | {"name": "{sig}.qrig.test"} | settings


def alone(lab, campaign, server):
    return lab.run_boards({"sim": lab.entry(lab.board())}, campaign, server)


def test_a_server_that_is_already_running(lab, server, pki):
    matrix = {"kex": ["ml-kem-512", "none"], "sig": ["ml-dsa-44", "ecdsa-p256", "ed25519"]}
    settings = elsewhere(pki, server.coaps_port, coap_port=server.coap_port)
    outcome = lab.run(lab.board(), {"matrix": matrix}, settings)
    assert outcome.statuses() == ["ok"] * 24
    assert f"already running, at coaps://127.0.0.1:{server.coaps_port}" in outcome.report
    assert "quantum)" not in outcome.report
    assert outcome_of(qrig.resume_run(outcome.run.folder)).samples == outcome.samples


def test_a_wrong_server_name_is_explained_before_the_run(lab, server, pki, caplog):
    outcome = alone(lab, {"iterations": 1}, elsewhere(pki, server.coaps_port, name=None))
    assert "fails against this server" in caplog.text
    assert "has no valid sample" in outcome.problem


def test_each_board_proves_that_it_reaches_the_server(lab, pki):
    port = udp.unused_port()
    outcome = alone(lab, None, elsewhere(pki, port))
    assert re.search(
        rf"cannot reach the server at 127.0.0.1, UDP port {port}, from its", outcome.problem
    )
    assert outcome.samples == []


def test_a_real_board_is_not_pointed_at_loopback_and_all_that_is_missing_is_said(lab, monkeypatch):
    monkeypatch.delenv("QRIG_WIFI_SSID")
    with pytest.raises(qrig.InputError) as refusal:
        lab.run(target="zephyr", port="/dev/qrig-none", workspace=lab.folder)
    for missing in ("west workspace", "set `bind`", "QRIG_WIFI_SSID", "no port /dev/qrig-none"):
        assert missing in str(refusal.value)
    assert not list(lab.folder.glob("run-*"))


def test_the_date_comes_from_the_host_and_is_still_checked(lab):
    wire = lab.board()
    assert lab.run(wire).statuses() == ["ok"] * 6
    receive = wire.chip.receive

    def stay_in_1970(data):
        line = lines.decode(data)
        receive(
            lines.encode(line.sequence, "time", {"unix": 5})
            if line and line.word == "time"
            else data
        )

    wire.chip.receive = stay_in_1970
    assert lab.run(wire).statuses() == ["premature-certificate"] * 6


def test_a_session_on_p256_is_never_labelled_post_quantum(lab, monkeypatch):
    program = c_programs.with_core(lab.folder, "offers_p256", wrap=["wolfSSL_set_groups"])
    host = targets()["host"]
    swapped = dataclasses.replace(host, boot=lambda _, heap, log: host.boot(program, heap, log))
    monkeypatch.setitem(targets(), "host", swapped)
    outcome = lab.run_boards({"host": {"target": "host"}})
    assert {(s["status"], s["negotiated_kex"]) for s in outcome.samples} == {
        ("wrong-group", "p256")
    }
    assert kinds(answer(outcome.run.folder, "host")) == ["no-handshake"]


def test_application_data_that_does_not_decrypt_fails_the_sample(lab, server, pki):
    def spoil(direction, datagram):
        # The low bits of an encrypted record's first byte are its epoch, and 3 is the data's.
        # The acknowledgement that ends the handshake is in that epoch too, but shorter.
        is_data = direction == "down" and datagram[0] & 0xE3 == 0x23 and len(datagram) > 200
        return datagram[:-1] + bytes([datagram[-1] ^ 1]) if is_data else datagram

    campaign = {"iterations": 2, "timeout_s": 1.5, "request_size": 256}
    with udp.relay(server.coaps_port, change=spoil) as (port, _):
        outcome = alone(lab, campaign, elsewhere(pki, port))
    assert [(s["status"], s["negotiated_kex"]) for s in outcome.samples] == [
        ("timeout", "ml-kem-512")
    ] * 2
    assert "has no valid sample" in outcome.problem


def drop_hello_fragments(direction, datagram):
    is_hello = direction == "up" and (datagram[0], datagram[13]) == (HANDSHAKE, CLIENT_HELLO)
    return None if is_hello and datagram[14:17] != datagram[22:25] else datagram


def test_a_server_that_cannot_reassemble_a_hello_is_found_before_the_campaign(lab, server, pki):
    with (
        udp.relay(server.coaps_port, change=drop_hello_fragments) as (port, _),
        pytest.raises(qrig.QrigError, match=r"fragmentation: at an MTU of 1,200 .* ml-kem-768"),
    ):
        alone(lab, KEM_768, elsewhere(pki, port))
    assert not next(lab.folder.glob("run-*/samples.jsonl")).read_text()


def test_the_mtu_holds_both_ways_with_a_server_that_can(lab, server_program, pki):
    with (
        running_server(server_program, pki, mtu=1200) as server,
        udp.relay(server.coaps_port) as (port, seen),
    ):
        assert alone(lab, KEM_768, elsewhere(pki, port)).statuses() == ["ok"] * 12
    assert 1100 < max(len(datagram) for _, datagram in seen) <= 1200
    assert any(drop_hello_fragments(*each) is None for each in seen)


@pytest.mark.parametrize("losses", [1, 2])
def test_lost_handshake_datagrams_are_recovered_and_counted(lab, server, pki, losses):
    wire, to_lose = lab.board(), []
    at_trials(wire, {2}, lambda line: (to_lose.extend([True] * losses), line)[1])

    def lose(direction, datagram):
        is_hello = direction == "down" and datagram[0] == HANDSHAKE
        return None if is_hello and to_lose and to_lose.pop() else datagram

    with udp.relay(server.coaps_port, change=lose) as (port, _):
        outcome = lab.run_boards({"sim": lab.entry(wire)}, {"iterations": 3}, elsewhere(pki, port))
    assert outcome.statuses() == ["ok"] * 3
    assert [int(s["retransmissions"]) for s in outcome.samples] == [0, losses, 0]
