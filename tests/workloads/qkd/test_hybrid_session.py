"""One client and one server, under the sanitizers, with a key manager that can misbehave."""

import contextlib
import functools
import json
import socket
import subprocess
from dataclasses import asdict
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.hashes import SHA384
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from hypothesis import given, settings
from hypothesis import strategies as st

from qrig.boards.host.target import HostConsole
from qrig.core.cell import Cell
from qrig.device.agent import Agent
from qrig.workloads.qkd.sampler import outcome
from qrig.workloads.qkd.sampler.alice import Alice
from qrig.workloads.qkd.sampler.bob import SERVER_NAME, new_identity
from qrig.workloads.qkd.sampler.server import qkd_image, running_session_server
from support import c_programs
from workloads.qkd.mock_kme import container, mock_kme

pytestmark = pytest.mark.builds

HYBRID = Cell(
    board="host",
    target="host",
    trial="hybrid",
    kex="ml-kem-512",
    sig="ml-dsa-44",
    verify=True,
    profile="fast",
    tls="1.3",
    combiner="concatenate",
    nodelay=True,
)
identity_of = functools.cache(new_identity)


class Pair:
    def __init__(self, folder, stack):
        self.kme = stack.enter_context(mock_kme(folder))
        self._folder, self._stack, image = folder, stack, qkd_image()
        log = stack.enter_context((folder / "board.log").open("wb", buffering=0))
        console = HostConsole(image.build(), None, log)
        stack.callback(self._stop, console)
        agent = Agent(console, log)
        agent.start(image.build_id)
        self.alice = Alice(agent, 60)

    @staticmethod
    def _stop(console):
        assert console.stop(patience=60) == 0

    def start(self, cell=HYBRID, *, ca=None, name=SERVER_NAME, falls_back=False, **bobs):
        self.cell, identity, managers = cell, identity_of(cell.sig), self.kme.managers()
        given = {key: getattr(cell, key) for key in ("tls", "kex", "sig", "combiner", "nodelay")}
        given |= {"bind": "127.0.0.1", "port": 0, "fallback": falls_back, "timeout_ms": 60_000}
        given |= {"certificate": identity.certificate, "key": identity.key, "keys_per_minute": 1000}
        given |= {"kme": asdict(managers.bob) | {"reconnect": False}} | bobs
        running = running_session_server(qkd_image().build(), given, self._folder / "server.log")
        self.port = self._stack.enter_context(running).port
        self.alice.use_key_manager(managers.alice, reconnects=False)
        ca = ca or identity.ca
        self.alice.point(cell, "127.0.0.1", self.port, name, ca, may_fall_back=falls_back)
        return self

    def connect(self):
        return outcome.columns(self.cell, self.alice.connect())


@pytest.fixture
def pair(tmp_path):
    with contextlib.ExitStack() as stack:
        yield Pair(tmp_path, stack)


def steps_of(sample, unit):
    return {
        k[5 : -len(unit)]: v for k, v in sample.items() if k[:5] == "step_" and k.endswith(unit)
    }


@pytest.mark.parametrize(
    ("kex", "sig", "tls", "combiner"),
    [
        ("ml-kem-512", "ml-dsa-44", "1.3", "concatenate"),
        ("ml-kem-1024", "ml-dsa-87", "1.3", "xor"),
        ("x25519-ml-kem-768", "ml-dsa-65", "1.3", "none"),
        ("x25519", "ed25519", "1.3", "none"),
        *(
            (kex, sig, tls, "none")
            for kex in ("x25519", "p256")
            for sig in ("rsa-2048", "ecdsa-p256", "ecdsa-p384")
            for tls in ("1.2", "1.3")
        ),
    ],
)
def test_a_session_is_the_one_asked_for_and_its_steps_add_up(pair, kex, sig, tls, combiner):
    sample = pair.start(HYBRID.but(kex=kex, sig=sig, tls=tls, combiner=combiner)).connect()
    assert (sample["status"], sample["negotiated_combiner"]) == ("ok", combiner)
    times, sizes = steps_of(sample, "_us"), steps_of(sample, "_bytes")
    assert sum(times.values()) == pytest.approx(sample["time_us"])
    assert sum(sizes.values()) == sample["tx_bytes"] + sample["rx_bytes"]
    assert sample["time_us"] < sample["first_response_time_us"]
    assert ("server_finish" in times, "psk_handshake" in times) == (
        tls == "1.2",
        combiner != "none",
    )
    assert max(sizes, key=sizes.get) == "server_flight"
    assert pair.kme.calls == ["enc_keys", "dec_keys"] * (combiner != "none")


def test_each_side_names_the_other_to_its_key_manager(pair):
    pair.start().connect()
    (key_id,) = pair.kme.keys
    assert pair.kme.paths == [
        "/api/v1/keys/bob%201/enc_keys?number=1&size=256",
        f"/api/v1/keys/alice%201/dec_keys?key_ID={key_id}",
    ]


def test_the_data_session_has_no_key_share_and_no_certificate(pair):
    assert pair.start().connect()["step_psk_handshake_bytes"] < 700


@pytest.mark.parametrize("combiner", ["concatenate", "xor"])
def test_a_different_qkd_key_on_one_side_fails(pair, combiner):
    def one_bit_off(key_id):
        key = pair.kme.keys[key_id]
        return 200, container(key_id, key[:-1] + bytes([key[-1] ^ 1]))

    pair.start(HYBRID.but(combiner=combiner), falls_back=True)
    assert pair.connect()["status"] == "ok"
    pair.kme.dec_keys = one_bit_off
    sample = pair.connect()
    assert (sample["status"], "negotiated_combiner" in sample) == ("keys-differ", False)


@pytest.mark.parametrize("spelling", [str, str.upper])
def test_a_replayed_key_id_fails_even_if_the_key_manager_would_deliver_it(pair, spelling):
    assert pair.start(falls_back=True).connect()["status"] == "ok"
    ((key_id, key),) = pair.kme.keys.items()
    pair.kme.enc_keys = lambda: (200, container(spelling(key_id), key))
    sample = pair.connect()
    assert (sample["status"], sample["error"]) == (
        "key-refused",
        "the server has seen this key id before",
    )
    assert pair.kme.calls.count("dec_keys") == 1


def test_a_key_id_that_bobs_manager_does_not_know_fails(pair):
    pair.kme.dec_keys = lambda key_id: (400, {"message": "unknown"})
    assert "does not know this key id" in pair.start(falls_back=True).connect()["error"]


@pytest.mark.parametrize(
    ("doubt", "status"),
    [
        (lambda: {"ca": new_identity("ml-dsa-44").ca}, "untrusted-certificate"),
        (lambda: {"name": "other.qrig.test"}, "wrong-name"),
    ],
)
def test_an_untrusted_server_costs_no_key(pair, doubt, status):
    assert pair.start(**doubt(), falls_back=True).connect()["status"] == status
    assert pair.kme.calls == []


def test_a_client_over_its_limit_takes_no_key(pair):
    pair.start(keys_per_minute=2)
    assert [pair.connect()["status"] for _ in range(4)] == ["ok"] * 2 + ["key-limit"] * 2
    assert len(pair.kme.keys) == 2


@pytest.mark.parametrize(
    ("alice_may", "bob_may", "status"),
    [(False, True, "no-qkd-key"), (True, False, "policy-refused"), (True, True, "fallback")],
)
def test_with_no_key_left_both_ends_must_allow_a_fallback(pair, alice_may, bob_may, status):
    pair.kme.stored = 0
    sample = pair.start(falls_back=alice_may, fallback=bob_may).connect()
    assert sample["status"] == status
    assert sample.get("negotiated_combiner", "none") == "none"


def test_a_refusal_is_a_lack_of_keys_only_if_the_store_is_empty(pair):
    def status(code, stored):
        pair.kme.stored, pair.kme.enc_keys = stored, lambda: (code, {"keys": []})
        return pair.connect()["status"]

    pair.start(falls_back=True)
    assert {status(code, 0) for code in (200, 400, 404, 429, 500)} == {"fallback"}
    assert {status(code, 5) for code in (400, 404, 500)} == {"kme-refused"}
    assert status(200, 5) == "kme-malformed"
    assert {status(code, 0) for code in (401, 403)} == {"kme-refused"}
    # A wrong path gives 404 to every call.
    pair.kme.status = lambda: (404, {})
    assert status(404, 0) == "kme-refused"


@pytest.mark.parametrize("asked", ["none", "xor"])
def test_a_server_takes_only_its_own_combiner(pair, asked):
    pair.start(HYBRID.but(combiner=asked), combiner="concatenate")
    assert pair.connect()["status"] == "policy-refused"
    assert pair.kme.calls == []


def test_a_server_with_another_key_is_caught(pair):
    other = identity_of("ecdsa-p256")
    control = HYBRID.but(kex="x25519", sig="ecdsa-p384", combiner="none")
    pair.start(control, ca=other.ca, certificate=other.certificate, key=other.key)
    assert pair.connect()["error"] == "the server signed with ecdsa-p256"


def test_a_silent_or_babbling_client_holds_the_server_only_until_its_deadline(pair):
    pair.start(HYBRID.but(combiner="none"), timeout_ms=1500)
    for said in (b"", b"\x16\x03\x03\x00\x05hello" * 50):
        with socket.create_connection(("127.0.0.1", pair.port), timeout=60) as intruder:
            intruder.sendall(said)
            with contextlib.suppress(ConnectionResetError):
                while intruder.recv(100):
                    pass
    assert pair.connect()["status"] == "ok"


def test_no_reply_of_a_key_manager_passes_for_a_key(pair):
    pair.start()
    values = st.recursive(
        st.none() | st.integers() | st.text(max_size=80),
        lambda inner: (
            st.lists(inner, max_size=2)
            | st.dictionaries(st.sampled_from(["keys", "key", "key_ID"]), inner)
        ),
    )
    wrong_sizes = st.binary(max_size=200).filter(lambda key: len(key) != 32)
    bad_ids = st.sampled_from(["", "a&b=c", "x" * 65, "é", "a b", "../status"])

    @settings(max_examples=60)
    @given(
        values
        | st.binary(max_size=50)
        | st.builds(container, st.just("id"), wrong_sizes)
        | st.builds(container, bad_ids, st.just(bytes(32)))
        | st.just(json.dumps({"keys": "x" * 20_000}).encode())
    )
    def check(body):
        pair.kme.enc_keys = lambda: (200, body)
        assert pair.connect()["status"] in ("kme-malformed", "kme-unreachable")

    check()
    assert "dec_keys" not in pair.kme.calls


def test_the_combiners_are_as_documented(tmp_path):
    source = Path(__file__).with_name("combine_driver.c")
    driver = c_programs.with_application(tmp_path, source, qkd_image())
    secrets = st.binary(min_size=32, max_size=32)

    @settings(max_examples=20)
    @given(st.sampled_from(["concatenate", "xor"]), secrets, secrets, st.uuids().map(str))
    def check(combiner, exported, key, key_id):
        derive = HKDF(SHA384(), 32, None, f"qrig hybrid 1 {combiner} {key_id}".encode()).derive
        if combiner == "xor":
            expected = bytes(a ^ b for a, b in zip(derive(exported), key, strict=True))
        else:
            expected = derive(exported + key)
        command = [driver, combiner, key_id]
        assert subprocess.check_output(command, input=exported + key, timeout=60) == expected

    check()
