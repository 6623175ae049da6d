"""The load generator and the benchmark's verdicts. `nox -s load` is what takes the figures."""

import json
import mmap
import os
import subprocess
import sys

import pytest

from qrig import QrigError
from qrig.workloads.entropy.server.process import running_server
from support.paths import ROOT
from support.udp import open_socket, relay

# The benchmarks are no part of the installed package.
sys.path.append(str(ROOT))

from benchmarks.load import handshakes, memory, report, usage
from benchmarks.load.generator import Algorithms, Generator, Tally, Target

HEADLINE = Algorithms("ml-kem-512", "ml-dsa-44")


@pytest.fixture
def program(server_program):
    return server_program.with_name("qrig-load")


@pytest.fixture
def load(program, pki):
    def run(port, *options):
        command = [program, f"--port={port}", "--group=ml-kem-512", "--name=ml-dsa-44.qrig.test"]
        command += [f"--ca={pki.folder / 'ca.pem'}", *options]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
        if done.returncode == 2:
            return done.stderr
        tally = json.loads(done.stdout)
        assert (done.returncode, done.stderr) == (int(bool(tally["errors"])), "")
        return tally

    return run


def test_sessions_are_held_open_and_all_ask(server, load):
    tally = load(server.coaps_port, "--sessions=40", "--seconds=0.2", "--cipher=aes-128-gcm")
    assert (tally["sessions"], tally["open_at_end"], tally["handshakes"]) == (40, 40, 40)
    assert tally["requests"] >= 3 * 40
    assert (tally["errors"], tally["first_error"]) == ({}, None)
    negotiated = tally["group"], tally["signature"], tally["cipher"]
    assert negotiated == ("ml-kem-512", "ml-dsa-44", "aes-128-gcm")


def test_churn_makes_one_request_for_each_handshake(server, load):
    tally = load(server.coaps_port, "--sessions=3", "--seconds=0.2", "--churn")
    assert (tally["sessions"], tally["errors"]) == (3, {})
    assert 3 < tally["handshakes"] == tally["requests"] - 3


@pytest.mark.parametrize(
    ("option", "kind", "message"),
    [
        ("--path=no/such/resource-with-a-long-name", "coap", "CoAP 4.04"),
        ("--query=bytes=0", "coap", "CoAP 4.00"),
        ("--name=other.qrig.test", "tls", "name mismatch"),
        ("--group=p256", "alert", "alert 40"),
    ],
)
def test_a_handshake_without_a_good_reply_is_not_counted(
    server_program, pki, load, option, kind, message
):
    with running_server(server_program, pki, groups=["ml-kem-512"]) as server:
        tally = load(server.coaps_port, "--sessions=2", option)
    assert (tally["handshakes"], tally["requests"], tally["errors"]) == (0, 0, {kind: 2})
    assert message in tally["first_error"]


def test_silence_ends_at_the_deadline(load):
    with open_socket() as silent:
        tally = load(silent.getsockname()[1], "--timeout=0.1", "--seconds=1000")
    assert (tally["handshakes"], tally["errors"]) == (0, {"timeout": 1})


def test_a_lost_datagram_is_resent_and_counted(server, load):
    with relay(server.coaps_port, lose=[("up", 0)]) as (port, _):
        tally = load(port)
    assert (tally["handshakes"], tally["errors"]) == (1, {})
    assert tally["retransmissions"] >= 1


def test_bad_options_are_named(server, load, tmp_path):
    for option, message in [
        ("--sessions=0", "--sessions cannot be '0'"),
        ("--seconds=nan", "--seconds cannot be"),
        ("--port=65536", "--port cannot be"),
        ("--group=kyber512", "--group cannot be"),
        (f"--ca={tmp_path}/missing.pem", "cannot read"),
        ("--cert=without-a-key.pem", "usage:"),
        (f"--path={'x' * 300}", "too long"),
    ]:
        assert message in load(server.coaps_port, option)


def test_another_signature_than_the_label_says_is_refused(server, program, pki):
    class Mislabelled(Algorithms):
        server_name = "ecdsa-p256.qrig.test"

    target, wrong = Target(server.pid, server.coaps_port), Mislabelled("ml-kem-512", "ml-dsa-44")
    with pytest.raises(QrigError, match=r"negotiated .*ecdsa-p256"):
        Generator(program, pki).run(target, wrong, 1, 0)


def test_usage_is_read_from_the_process():
    before = usage.resident_kib(os.getpid())
    # Not from malloc, which may hand out pages that are resident already.
    ballast = mmap.mmap(-1, 64 << 20, flags=mmap.MAP_PRIVATE)
    ballast[:: mmap.PAGESIZE] = b"x" * (len(ballast) // mmap.PAGESIZE)
    assert usage.resident_kib(os.getpid()) - before > len(ballast) / 1024 / 2
    assert (
        sum(os.times()[:2]) - 0.001 <= usage.cpu_seconds(os.getpid()) <= sum(os.times()[:2]) + 0.001
    )


def wave(*held_kib, **changes):
    clean = {"sessions": 1000, "open_at_end": 1000, "errors": {}, "first_error": None}
    return memory.Wave(Tally.model_construct(**clean | changes), list(held_kib))


@pytest.mark.parametrize(
    ("waves", "fault"),
    [
        ([wave(50_000, 50_010), wave(50_100, 50_100)], None),
        ([wave(50_000, 60_000), wave(50_000, 50_000)], "memory grew by 20.0%"),
        ([wave(50_000 + 500 * number) for number in range(10)], "memory grew by 9.0%"),
        ([wave(50_000), wave(50_000, errors={"timeout": 1})], "wave 2 had errors"),
        ([wave(50_000, open_at_end=999)], "kept 999 of 1000"),
        ([wave(50_000), wave()], "no sample"),
    ],
)
def test_the_verdict_on_memory(waves, fault):
    assert [fault in found for found in memory.faults(waves, 1000)] == ([True] if fault else [])


@pytest.mark.parametrize(
    ("ours", "met"),
    [([200, 202, 198], True), ([140, 141, 139], False), ([100, 200, 300], False)],
    ids=["faster", "not fast enough", "too noisy to tell"],
)
def test_the_verdict_on_handshakes(ours, met):
    samples = [
        handshakes.Sample(server, HEADLINE, repeat, count, retransmissions=0, cpu_seconds=1.0)
        for server, counts in [(report.OURS, ours), (report.DEFAULT, [100, 100, 100])]
        for repeat, count in enumerate(counts)
    ]
    assert (report.missed_ratios(samples, [HEADLINE]) == []) is met
