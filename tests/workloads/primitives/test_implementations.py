"""Each implementation computes what it is labelled with, and the checks can fail."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qrig.build import sources
from qrig.workloads.primitives.algorithms import IMPLEMENTATIONS, PRIMITIVES
from qrig.workloads.primitives.sampler import checks, known_answers
from qrig.workloads.primitives.sampler.bench import Bench, History, StoppedError
from workloads.primitives.benches import agent_of, bench_of, chosen

pytestmark = pytest.mark.builds

# The other sets of SLH-DSA take many seconds under the sanitizers.
SLOW = re.compile(r"slh-dsa-(?!.*128f)")


@pytest.mark.parametrize(
    ("target", "implementation", "profile"),
    [
        ("host", "wolfssl", "fast"),
        ("host", "pqclean", "fast"),
        ("rv32", "wolfssl", "fast"),
        ("rv32", "wolfssl", "paper"),
        ("rv32", "tuned", "fast"),
        ("rv32", "pqclean", "fast"),
    ],
)
def test_every_algorithm_passes_its_check(target, implementation, profile):
    names = [name for name in IMPLEMENTATIONS[implementation] if not SLOW.match(name)]
    if target == "rv32":
        names = [name for name in names if "shake" not in name]
    with agent_of(target, implementation, names[0], heap=1_000_000, profile=profile) as agent:
        for name in names:
            bench = chosen(agent, implementation, name)
            assert checks.check(bench, "keygen")
            bench.choose()
            assert agent.ask("primitive", {"op": "keygen", "burst": 1}, 300)["status"] == "ok"
        agent.tell("close")
        assert agent.query("hello")["heap_live"] == "0"


@pytest.mark.parametrize("name", ["ml-kem-768", "falcon-512", "falcon-padded-1024"])
def test_liboqs_gives_its_own_known_answers(name):
    with bench_of("host", "liboqs", name) as bench:
        assert checks.check(bench, "keygen") == "liboqs's known answer"


def test_the_catalogue_is_what_liboqs_enables_by_default():
    tree = sources.fetch(sources.LIBOQS)
    headers = "".join((tree / f"src/{kind}/{kind}.h").read_text() for kind in ("kem", "sig"))
    theirs = dict(re.findall(r'define OQS_(?:KEM|SIG)_alg_(\w+) "(?!HQC)(.+)"', headers))
    ours = {PRIMITIVES[name].label: PRIMITIVES[name] for name in IMPLEMENTATIONS["liboqs"]}
    assert sorted(ours) == sorted(theirs.values())
    for macro, label in theirs.items():
        assert macro.startswith(ours[label].family.replace("-", "_") + "_")
        assert label in known_answers.of_liboqs(ours[label].kind)


def test_every_algorithm_of_wolfssl_has_something_to_be_checked_against():
    stored = {name for table in known_answers.stored().values() for name in table}
    assert {*stored, *checks.REFERENCES} == set(IMPLEMENTATIONS["wolfssl"])


@pytest.mark.parametrize("name", ["falcon-512", "falcon-1024"])
def test_liboqs_accepts_wolfssls_falcon_signatures(name):
    with bench_of("host", "wolfssl", name) as ours, bench_of("host", "liboqs", name) as theirs:
        ours.run("keygen", "sign")
        theirs.put(**{part: ours.get(part) for part in ("public", "message", "output")})
        assert theirs.succeeds("verify")
        theirs.put(message=b"another")
        assert not theirs.succeeds("verify")


@pytest.mark.parametrize(
    ("implementation", "held", "labelled", "complaint"),
    [
        ("pqclean", "lightsaber", "kyber-512", "PQClean's known answer"),
        ("wolfssl", "ml-kem-768", "ml-kem-512", "liboqs's known answer"),
        ("wolfssl", "slh-dsa-sha2-128f", "slh-dsa-shake-128f", "OpenSSL's known answer"),
        ("wolfssl", "ml-dsa-65", "ml-dsa-44", "refuses cryptography's signature"),
        ("wolfssl", "falcon-1024", "falcon-512", "refuses liboqs's signature"),
    ],
)
def test_an_algorithm_under_the_wrong_label_is_caught(implementation, held, labelled, complaint):
    with agent_of("host", implementation, held) as agent:
        chosen(agent, implementation, held)
        with pytest.raises(StoppedError, match=complaint):
            checks.check(Bench(agent, labelled, implementation, History(), 300), "keygen")


@pytest.mark.parametrize(
    ("name", "op", "spoilt", "status"),
    [
        ("kyber-512", "encaps", "secret", "wrong-result"),
        ("kyber-512", "decaps", "secret", "wrong-result"),
        ("dilithium2", "sign", "public", "wrong-result"),
        ("dilithium2", "verify", "output", "operation-failed"),
    ],
)
def test_a_wrong_result_is_no_valid_sample(name, op, spoilt, status):
    with agent_of("host", "pqclean", name) as agent:
        bench = chosen(agent, "pqclean", name)
        checks.prepare(bench, op)
        assert agent.ask("primitive", {"op": op, "burst": 2}, 60)["status"] == "ok"
        bench.put(**{spoilt: bytes(32)})
        reply = agent.ask("primitive", {"op": op, "burst": 2}, 60)
        assert (reply["status"], "time_ns" in reply) == (status, False)


def test_nothing_is_measured_with_seeded_randomness():
    with agent_of("host", "pqclean", "kyber-512") as agent:
        chosen(agent, "pqclean", "kyber-512").seed(known_answers.SEED)
        assert agent.query("primitive", op="keygen", burst=1)["status"] == "bad-argument"


@pytest.mark.parametrize("implementation", ["wolfssl", "pqclean"])
def test_a_heap_of_any_size_gives_a_right_result_or_runs_out(implementation):
    names = [
        name for name in IMPLEMENTATIONS[implementation] if not name.startswith(("slh", "fal"))
    ]

    @settings(max_examples=25)
    @given(st.sampled_from(names), st.integers(1024, 12_000) | st.integers(12_000, 60_000))
    def check(name, heap):
        with agent_of("host", implementation, name, heap=heap) as agent:
            status = agent.query("choose", algorithm=name)["status"]
            if status == "ok":
                status = agent.ask("primitive", {"op": "keygen", "burst": 1}, 60)["status"]
            assert status in ("ok", "out-of-memory")
            agent.tell("close")
            assert agent.query("hello")["heap_live"] == "0"

    check()


def test_no_argument_reaches_outside_a_buffer():
    with agent_of("host", "wolfssl", "ecdsa-p256") as agent:

        @settings(max_examples=300)
        @given(
            st.sampled_from(["put", "get", "absorb", "run", "choose", "leakage", "close"]),
            st.sampled_from(["public", "secret", "output", "message", "recovered", "other"]),
            st.integers(0, 80),
            st.binary(max_size=80),
            st.sampled_from(["ecdsa-p256", "x25519", "ed25519", "p256"]),
            st.sampled_from(["keygen", "sign", "verify", "encaps", "decaps"]),
        )
        def check(verb, buffer, offset, data, algorithm, op):
            fields = {"buffer": buffer, "offset": offset, "algorithm": algorithm, "op": op}
            fields |= {"count": 2} | ({"hex": data.hex()} if data else {})
            expected = ("ok", "bad-argument", "operation-failed", "wrong-result")
            assert agent.ask(verb, fields, 60)["status"] in expected

        check()
