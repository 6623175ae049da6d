"""`qrig choose`, on made-up runs whose answers can be worked out by hand, and on a real one."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qrig
from qrig.store.manifest import ServerRecord
from qrig.store.run_folder import reopen_run
from support import cli, reports
from support.runs import handshake, made_up_run

LOW, HIGH = handshake("ml-kem-512", "ml-dsa-44"), handshake("ml-kem-768", "ml-dsa-65")
PSK = HIGH.but(sig=None, session="psk")
# The cost, the bytes each way and the heap of a handshake. A refill has 10, 50 and 1,000.
FIGURES = {
    LOW: (600, 4000, 30_000),
    HIGH: (900, 6000, 50_000),
    HIGH.but(session="resumed"): (300, 1500, 25_000),
    HIGH.but(intermediates=1): (1200, 8000, 61_000),
    HIGH.but(ca_sig="ecdsa-p256"): (950, 4000, 40_000),
    HIGH.but(ca_sig="ecdsa-p256", session="pinned"): (700, 4000, 35_000),
    HIGH.but(client_sig="ml-dsa-44"): (2000, 9000, 55_000),
    HIGH.but(cipher="aes-128-gcm"): (800, 6000, 50_000),
    HIGH.but(verify=False): (500, 6000, 45_000),
    PSK: (250, 1400, 24_000),
}


def sample(cost, each_way, heap, prefix=""):
    wire = {
        f"{way}_{what}": n
        for way in ("tx", "rx")
        for what, n in (("bytes", each_way), ("datagrams", 1))
    }
    return {prefix + key: value for key, value in ({"instructions": cost} | wire).items()} | {
        "heap_needed": heap
    }


def run_of(folder, figures=FIGURES, *, psk_bits=256, refills=True, spoilt=()):
    costs = {}
    for cell, (cost, each_way, heap) in figures.items():
        whole = sample(cost + 10, each_way + 50, heap, "first_response_") | sample(
            cost, each_way, heap
        )
        costs[cell] = [*spoilt, *[whole] * (10 - len(spoilt))]
        if refills:
            costs[cell.but(trial="refill")] = [sample(10, 50, 1000)] * 10
    made_up_run(folder, costs)
    with reopen_run(folder) as run:
        run.manifest.server = ServerRecord(image=None, source="system", psk_bits=psk_bits)
        run.save_manifest()
    return folder


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return run_of(tmp_path_factory.mktemp("choose") / "run")


def rows(folder, **limits):
    return qrig.choose(folder, **limits).set_index(["cell", "strategy"])


def test_a_day_of_each_strategy(run):
    found = rows(run, refill_every="1min")
    expected = {
        (HIGH.name, "keep open"): 900 + 1440 * 10,
        (HIGH.name, "reconnect"): 1440 * 910,
        (HIGH.but(session="resumed").name, "resume"): 4 * 910 + 1436 * 310,
    }
    assert {key: found.loc[key, "instructions_a_day"] for key in expected} == expected
    assert found.loc[(HIGH.name, "reconnect"), "bytes_a_day"] == 1440 * 2 * (6050 + 28)
    # The ticket is earned by a full handshake, which must fit too.
    assert found.loc[(HIGH.but(session="resumed").name, "resume"), "heap_needed"] == 50_000
    assert found[["energy_uj_a_day", "battery_days"]].isna().all(axis=None)
    assert not any("time" in column for column in found)


def test_what_is_out_says_why(run):
    found = rows(run, level=3, heap="60 kB").xs("reconnect", level="strategy")
    assert list(found.dropna(subset="rank").sort_values("rank").index) == [
        cell.name for cell in (PSK, HIGH.but(ca_sig="ecdsa-p256", session="pinned"), HIGH)
    ]
    for cell, cause in {
        LOW: "key exchange (ML-KEM-512) is level 1",
        HIGH.but(intermediates=1): "61,000 bytes of heap",
        HIGH.but(ca_sig="ecdsa-p256"): "CA's signature (ECDSA P-256) is not post-quantum",
        HIGH.but(client_sig="ml-dsa-44"): "client's signature (ML-DSA-44) is level 2",
        HIGH.but(cipher="aes-128-gcm"): "cipher (AES-128-GCM) is level 1",
        HIGH.but(verify=False): "does not verify",
    }.items():
        assert cause in found.loc[cell.name, "why_out"]


def test_a_short_pre_shared_key_lowers_the_level(tmp_path):
    found = rows(run_of(tmp_path / "run", psk_bits=128), level=3)
    assert "128 bits" in found.loc[(PSK.name, "keep open"), "why_out"]


@pytest.mark.parametrize(
    ("every", "possible"),
    [
        ("299s", {"keep open", "resume", "reconnect"}),
        ("5min", {"resume", "reconnect"}),
        ("6h", {"reconnect"}),
    ],
)
def test_sessions_and_tickets_run_out(run, every, possible):
    assert set(qrig.choose(run, refill_every=every).dropna(subset="rank")["strategy"]) == possible


@settings(max_examples=15)
@given(
    st.integers(1, 5),
    st.integers(20_000, 70_000),
    st.integers(1, 100_000),
    st.sampled_from(["cost", "bytes"]),
)
def test_every_option_is_ranked_within_the_limits_or_explained(run, level, heap, every, by):
    found = qrig.choose(run, level=level, heap=heap, refill_every=every, by=by)
    ranked = found.dropna(subset="rank")
    assert (found["rank"].isna() == found["why_out"].notna()).all()
    assert ((ranked["level"] >= level) & (ranked["heap_needed"] <= heap)).all()
    assert ranked["bytes_a_day" if by == "bytes" else "instructions_a_day"].is_monotonic_increasing


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"refills": False}, "no refill trial"),
        ({"spoilt": ["timeout"] * 2}, "2 of 10 attempts"),
        ({"spoilt": ["out-of-memory"]}, "ran out of the board's heap"),
        ({"spoilt": ["wrong-chain"]}, "wrong result"),
    ],
)
def test_what_was_not_measured_well_is_not_recommended(tmp_path, change, cause):
    found = rows(run_of(tmp_path / "run", {HIGH: FIGURES[HIGH]}, **change))
    assert cause in found.loc[(HIGH.name, "keep open"), "why_out"]


def test_battery_life_comes_only_from_a_meter(tmp_path):
    folder = run_of(tmp_path / "run", {HIGH: FIGURES[HIGH]})
    assert rows(folder, battery="2Wh")["battery_days"].isna().all()
    with pytest.raises(qrig.InputError, match="did not measure the energy"):
        qrig.choose(folder, by="energy")
    samples = [json.loads(line) for line in (folder / "samples.jsonl").read_text().splitlines()]
    for each in samples:
        each |= {"time_us": 1000, "energy_uj": 90_000 if each["trial"] == "handshake" else 10_000}
    (folder / "samples.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in samples))
    found = rows(folder, battery="2Wh", idle_power="50uW").loc[HIGH.name, "reconnect"]
    # That is 144 J a day, or 40 mWh, and idling takes 1.2 more.
    assert (found["energy_uj_a_day"], found["battery_days"]) == pytest.approx((144e6, 2000 / 41.2))
    (table,) = reports.exhibits(folder, "energy", topic="handshake")
    assert reports.rows_in(table)[0][1].startswith("90.0")


@pytest.mark.parametrize(
    ("options", "status"),
    [
        (("--level", 3, "--heap", "60,000", "--refill-every", "60s"), 0),
        (("--level", 5), 1),
        (("--refill-every", "soon"), 2),
        (("--refill-every", "0s"), 2),
        (("--battery", "2000mAh"), 2),
        (("--only", "nothing"), 2),
        (("--board", "nobody"), 2),
    ],
)
def test_exit_status(run, options, status):
    assert cli.qrig("choose", run, *options).returncode == status


def test_from_the_shipped_campaign(lab):
    run = qrig.run_campaign(
        "battery", boards="rv32", only="ml-kem-768", iterations=2, seed=1, out="run"
    )
    found = qrig.choose(run.folder, level=3, heap=100_000)
    assert found["why_out"].isna().all(), found["why_out"]
    assert list(found["strategy"][:3]) == ["keep open"] * 3
    reconnecting = found[found["strategy"] != "keep open"]
    assert list(reconnecting["session"][-2:]) == ["pinned", "full"]
