import base64
import json
import statistics
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from qrig.services import certificates
from qrig.services.pki import load_credential, save_credential
from qrig.workloads.qkd.kme import ALICE, BOB, prepare_pki, running_kme
from support.paths import ROOT
from workloads.qkd.kme import Application, ids_of, tls_context

QKDSEC = ROOT / ".tools/bin/qkdsec"
NOT_FOUND = (400, {"message": "one or more keys specified are not found on KME"})
UNKNOWN = {"key_ID": str(uuid.UUID(int=1))}


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kme")
    with running_kme(folder, key_rate=0, store=5000, log=folder / "log") as running:
        yield running


@pytest.fixture
def alice(pair):
    with Application(pair, ALICE) as application:
        yield application


@pytest.fixture
def bob(pair):
    with Application(pair, BOB, host="localhost") as application:
        yield application


def test_status_says_that_it_is_simulated(bob):
    _, status = bob.call("status")
    assert (status["master_SAE_ID"], status["slave_SAE_ID"]) == (BOB, ALICE)
    assert status["source_KME_ID"] == "simulated-kme-bob"
    assert status["target_KME_ID"] == "simulated-kme-alice"
    assert status["status_extension"] == {
        "simulated": True,
        "key_rate": 0,
        "displaced_connections": 0,
        "refused_connections": 0,
    }
    assert status["max_key_count"] == 5000


@pytest.mark.parametrize(
    ("call", "body", "number", "size"),
    [
        ("enc_keys", None, 1, 256),
        ("enc_keys", b"", 1, 256),
        ("enc_keys?number=4&size=64", None, 4, 64),
        ("enc_keys", {"number": 2, "size": 512, "extension_optional": [{"x": 1}]}, 2, 512),
        (
            "enc_keys",
            {"size": None, "extension_mandatory": [], "additional_slave_SAE_IDs": []},
            1,
            256,
        ),
    ],
)
def test_either_side_may_be_master_and_the_other_gets_the_keys_once(
    alice, bob, call, body, number, size
):
    for master, slave in ((alice, bob), (bob, alice)):
        before = slave.stored()
        keys = master.keys(call, body)
        assert [8 * len(base64.b64decode(key["key"])) for key in keys] == [size] * number
        assert slave.keys("dec_keys", ids_of(keys)) == keys
        assert slave.call("dec_keys", ids_of(keys)) == NOT_FOUND
        assert slave.stored() == before - number * size // 256


def test_the_limits_are_those_in_status(alice, bob):
    _, status = alice.call("status")
    most, largest, least = (
        status[k] for k in ("max_key_per_request", "max_key_size", "min_key_size")
    )
    for number, size in ((most, largest), (4, least)):
        keys = alice.keys("enc_keys", {"number": number, "size": size})
        assert bob.keys("dec_keys", ids_of(keys)) == keys
    for beyond in ({"number": most + 1}, {"size": largest + 8}, {"size": least - 8}):
        assert alice.call("enc_keys", beyond)[0] == 400


@pytest.mark.parametrize(
    ("call", "body", "words"),
    [
        ("enc_keys?size=257", None, "size shall be a multiple of 8"),
        ("enc_keys?number=0", None, "number"),
        ("enc_keys?number=1.5", None, "number"),
        ("enc_keys?number=1&number=2", None, "once"),
        ("enc_keys?extension_mandatory=x", None, "only number and size"),
        ("enc_keys?number=2", {"size": 256}, "nothing in its query"),
        ("enc_keys", {"number": True}, "number"),
        (
            "enc_keys",
            {"extension_mandatory": [{"x": 1}]},
            "not all extension_mandatory parameters are supported",
        ),
        ("enc_keys", {"additional_slave_SAE_IDs": ["sae-eve"]}, "max_SAE_ID_count is 0"),
        ("enc_keys", b"\xff{", "Invalid JSON"),
        pytest.param("enc_keys", b"[" * 5000, "Invalid JSON", id="deep"),
        ("enc_keys", [], "body"),
        ("dec_keys", None, "key_ID"),
        ("dec_keys", {"key_IDs": []}, "key_IDs"),
        ("dec_keys?key_ID=none", None, "not found on KME"),
    ],
)
def test_a_bad_request_is_explained_and_costs_nothing(alice, call, body, words):
    before = alice.stored()
    status, reply = alice.call(call, body)
    assert status == 400
    assert words in reply["message"]
    assert alice.stored() == before


def test_the_path_must_name_the_other_application(alice):
    assert [alice.call("enc_keys", peer=peer)[0] for peer in (ALICE, "sae-eve")] == [400, 400]
    assert alice.call("status", peer="sae%2Dbob")[0] == 200
    assert alice.call("other")[0] == 404


def test_only_the_slave_gets_a_key_and_refusals_leave_it_there(pair, alice, bob, tmp_path):
    ca = load_credential(pair.pki / "ca")
    third = certificates.new_client_certificate("ecdsa-p256", "sae-eve", ca, timedelta(days=1))
    save_credential(tmp_path / "sae-eve", third)
    (key,), (bobs_own,), before = alice.keys(), bob.keys(), alice.stored()
    with Application(pair, "sae-eve", context=tls_context(pair.pki, "sae-eve", tmp_path)) as eve:
        for peer in (ALICE, BOB):
            assert alice.call("dec_keys", ids_of([key]), peer=peer)[0] == 401
            assert eve.call("dec_keys", ids_of([key]), peer=peer)[0] == 401
        assert [eve.call(name)[0] for name in ("enc_keys", "status")] == [401, 401]
    assert bob.call("dec_keys", ids_of([key]), peer=BOB) == NOT_FOUND
    assert bob.call("dec_keys", ids_of([key, UNKNOWN])) == NOT_FOUND
    assert bob.call("dec_keys", ids_of([key, key]))[0] == 400
    assert bob.call("dec_keys", ids_of([key, bobs_own]))[0] == 401
    assert bob.keys(f"dec_keys?key_ID={key['key_ID'].upper()}") == [key]
    assert alice.stored() == before


def test_a_client_needs_a_certificate_from_its_ca(pair, alice, tmp_path):
    before = alice.stored()
    for context in (tls_context(pair.pki), tls_context(pair.pki, ALICE, prepare_pki(tmp_path))):
        with (
            Application(pair, ALICE, context=context) as stranger,
            pytest.raises(OSError, match=r"alert|EOF|reset|pipe|closed"),
        ):
            stranger.call("enc_keys")
    assert alice.stored() == before


def test_of_slaves_that_ask_at_once_one_gets_each_key(pair, alice):
    keys = alice.keys("enc_keys?number=20")

    def collect(_):
        with Application(pair, BOB) as bob:
            return [bob.call("dec_keys", ids_of([key]))[0] for key in keys]

    with ThreadPoolExecutor(4) as pool:
        answers = zip(*pool.map(collect, range(4)), strict=True)
    assert [sorted(each) for each in answers] == [[200, 400, 400, 400]] * 20


def test_the_log_has_calls_and_neither_keys_nor_ids(pair, alice, bob):
    (key,) = alice.keys()
    bob.keys(f"dec_keys?key_ID={key['key_ID']}")
    bob.call(f"dec_keys?key_ID={key['key']}")
    text = (pair.pki / "log").read_text()
    for line in ("sae-alice enc_keys 200", "sae-bob dec_keys 200", "sae-bob dec_keys 400"):
        assert line in text
    for secret in (key["key"], key["key_ID"], base64.b64decode(key["key"]).hex()):
        assert secret not in text


def test_an_empty_store_answers_503_until_it_has_refilled_at_its_rate(tmp_path):
    with running_kme(tmp_path, store=1, key_rate=1024) as pair, Application(pair, ALICE) as alice:
        assert alice.call("enc_keys?number=2")[0] == 503
        started = time.monotonic()
        alice.keys()
        while (status := alice.call("enc_keys")[0]) == 503 and time.monotonic() < started + 30:
            time.sleep(0.01)
        assert status == 200
        assert time.monotonic() - started >= 256 / 1024


def test_the_delay_is_added_to_each_key_call(tmp_path):
    with (
        running_kme(tmp_path, delay_ms=150) as pair,
        Application(pair, ALICE) as alice,
        Application(pair, BOB) as bob,
    ):
        started = time.monotonic()
        keys = alice.keys()
        between = time.monotonic()
        bob.keys("dec_keys", ids_of(keys))
        assert min(between - started, time.monotonic() - between) >= 0.15


@pytest.mark.parametrize("options", [[], ["--data", "{}"], ["--no-tcp-nodelay", "--data", "{}"]])
def test_curl_keeps_its_connection_and_never_waits_for_an_acknowledgement(pair, options):
    command = ["curl", "-fsS", "--noproxy", "*", "--cacert", "ca.pem", *options]
    command += ["--cert", f"{ALICE}.pem", "--key", f"{ALICE}.key"]
    command += ["--write-out", "%{stderr}%{num_connects} %{time_total}\n"]
    command += [f"{pair.url}/api/v1/keys/{BOB}/enc_keys"] * 41
    done = subprocess.run(command, cwd=pair.pki, capture_output=True, check=True, timeout=60)
    calls = [tuple(map(float, line.split())) for line in done.stderr.splitlines()]
    assert [connects for connects, _ in calls] == [1] + [0] * 40
    # A delayed acknowledgement takes 40 ms.
    assert statistics.median(seconds for _, seconds in calls) < 0.02


def qkdsec(pair, sae, *arguments):
    assert QKDSEC.exists(), "run `make test-tools`"
    identity = ["--ca-cert", "ca.pem", "--cert", f"{sae}.pem", "--key", f"{sae}.key"]
    # An empty environment has no proxy.
    command = [QKDSEC, *arguments, *identity]
    return subprocess.run(
        command, cwd=pair.pki, env={}, capture_output=True, timeout=60, check=False
    )


def probes(done, status):
    results = json.loads(done.stdout)["results"]
    return {each["name"]: each["summary"] for each in results if each["status"] == status}


def test_qkdsec_finds_it_conformant(pair, alice):
    before = alice.stored()
    done = qkdsec(pair, ALICE, "doctor", pair.url, "--no-consume", "--format", "json")
    assert done.returncode == 0
    assert {"reachability", "status_fields", "error_contract_400"} <= probes(done, "pass").keys()
    # It wants 404 for an unknown key id, where the standard has 400.
    assert list(probes(done, "warn")) == ["error_contract_404"]
    assert alice.stored() == before


def test_qkdsec_is_refused_only_where_it_plays_both_sides(pair):
    done = qkdsec(pair, ALICE, "doctor", pair.url, "--format", "json")
    assert list(failed := probes(done, "fail")) == ["dec_keys_roundtrip"]
    assert "401" in failed["dec_keys_roundtrip"]
    consuming = {"enc_keys_get", "enc_keys_post", "enc_keys_caps", "extensions_accepted"}
    assert consuming <= probes(done, "pass").keys()


def test_qkdsec_completes_the_round_trip_as_alice_and_bob(pair):
    keys = json.loads(qkdsec(pair, ALICE, "keys", "get", pair.url, BOB, "-n", "2", "--json").stdout)
    assert [key["size_bits"] for key in keys] == [256, 256]
    retrieve = ["keys", "retrieve", pair.url, ALICE, *(key["key_id"] for key in keys), "--json"]
    assert json.loads(qkdsec(pair, BOB, *retrieve).stdout) == keys
    assert b"not found on KME" in qkdsec(pair, BOB, *retrieve).stderr
