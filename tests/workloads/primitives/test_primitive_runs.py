"""The primitive and leakage trials, from the campaign file to the report."""

import csv
import json
from collections import Counter

import numpy as np
import pytest

import qrig
from qrig.campaign import cells
from qrig.campaign.campaign_file import load_campaign
from qrig.core.errors import InputError
from qrig.runner.setup import PreparedRun
from qrig.workloads.primitives.sampler import bench, known_answers
from support.lab import outcome_of, toml
from support.reports import exhibits, kinds
from support.settings import rig_of
from workloads.primitives.benches import measured

pytestmark = pytest.mark.usefixtures("blank_plots")

HOST, RV32 = {"target": "host"}, {"target": "rv32"}
KYBER = {"algorithm": "kyber-512", "implementation": "pqclean"}
DILITHIUM = {"algorithm": "dilithium2", "implementation": "pqclean"}


def by_op(outcome, column):
    found = {}
    for sample in outcome.samples:
        found.setdefault(sample["op"], set()).add(sample[column])
    return found


@pytest.mark.builds
def test_an_emulator_gives_instructions_memory_and_sizes_but_no_time(tmp_path):
    outcome = measured(tmp_path, RV32, {"algorithm": ["kyber-512", "ecdsa-p256"]})
    assert outcome.run.ok
    assert outcome.statuses() == ["ok"] * 24
    for sample in outcome.samples:
        assert 500_000 < int(sample["instructions"]) < 10_000_000
        assert sample["time_us"] == sample["mean_time_us"] == sample["cycles"] == ""
        assert 300 < int(sample["stack_peak"]) < 16_000
        assert 0 < int(sample["heap_peak"]) < int(sample["heap_needed"])
        assert sample["checked_against"]
    kyber = next(sample for sample in outcome.samples if sample["algorithm"] == "kyber-512")
    sizes = [kyber[f"{part}_bytes"] for part in ("public_key", "secret_key", "ciphertext")]
    assert (kyber["implementation"], sizes) == ("pqclean", ["800", "1632", "768"])
    assert {int(size) for size in by_op(outcome, "signature_bytes")["sign"]} <= set(range(66, 73))
    assert set(outcome.manifest["libraries"]) == {"wolfssl", "pqclean"}


@pytest.mark.builds
def test_two_implementations_stand_side_by_side(tmp_path):
    matrix = {"algorithm": "ML_KEM_512", "op": "encaps", "implementation": ["wolfssl", "liboqs"]}
    outcome = measured(tmp_path, HOST, matrix)
    assert Counter(s["implementation"] for s in outcome.samples if s["status"] == "ok") == {
        "wolfssl": 4,
        "liboqs": 4,
    }
    assert all(
        int(sample["heap_peak"]) > 0 < float(sample["time_us"]) for sample in outcome.samples
    )
    assert "ML-KEM-512 (liboqs)" in outcome.report


@pytest.mark.builds
def test_a_run_for_a_time_keeps_few_samples_and_counts_every_operation(tmp_path):
    outcome = measured(
        tmp_path, HOST, KYBER | {"op": "encaps"}, duration_s=1, boots=1, iterations=5
    )
    operations = [int(sample["operations"]) for sample in outcome.samples]
    busy_us = sum(
        n * float(s["mean_time_us"]) for n, s in zip(operations, outcome.samples, strict=True)
    )
    assert len(operations) <= 5
    assert sum(operations) > 100
    assert busy_us > 50_000
    assert "incomplete" not in kinds(outcome.caveats)


@pytest.mark.builds
def test_a_block_that_has_had_its_time_is_complete_and_not_resumed(tmp_path):
    matrix = {"algorithm": "slh-dsa-sha2-128f", "op": "sign"}
    outcome = measured(tmp_path, HOST, matrix, block_limit_s=0.01, iterations=20)
    assert [(s["iteration"], s["skipped"]) for s in outcome.samples] == [("0", "9"), ("10", "9")]
    assert "incomplete" not in kinds(outcome.caveats)
    file = outcome.run.folder / "samples.jsonl"
    file.write_text(file.read_text().splitlines(keepends=True)[0])
    resumed = outcome_of(qrig.resume_run(outcome.run.folder))
    assert [sample["iteration"] for sample in resumed.samples] == ["0", "10"]


@pytest.mark.builds
def test_a_slow_operation_has_its_own_deadline(tmp_path, monkeypatch):
    monkeypatch.setattr(bench, "_SLACK_SECONDS", 0)
    matrix = {"algorithm": "slh-dsa-sha2-128f", "op": "sign"}
    outcome = measured(tmp_path, HOST, matrix, timeout_s=0.01, iterations=1)
    assert outcome.statuses() == ["ok"]
    assert float(outcome.samples[0]["time_us"]) > 10_000


@pytest.mark.builds
def test_an_operation_that_never_ends_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr("qrig.runner.board_driver._MOST_FAULTS_IN_A_ROW", 1)
    matrix = {"algorithm": "slh-dsa-shake-192s", "op": "sign"}
    outcome = measured(tmp_path, RV32, matrix, operation_timeout_s=0.01, iterations=1)
    assert outcome.statuses() == ["no-answer"]
    assert not outcome.run.ok


@pytest.mark.builds
def test_what_exceeds_the_heap_does_not_fit_and_is_no_failure(tmp_path):
    outcome = measured(tmp_path, RV32 | {"heap": 60_000}, {"algorithm": "falcon-1024"})
    assert outcome.run.ok
    statuses = by_op(outcome, "status")
    assert (statuses["sign"], statuses["verify"]) == ({"does-not-fit"}, {"ok"})
    assert statuses["keygen"] == {"check-does-not-fit"}
    assert by_op(outcome, "error")["sign"] == {"it exhausts the heap of 60,000 bytes"}
    assert exhibits(outcome.run.folder, "absences")
    with (outcome.run.folder / "summary.csv").open() as file:
        (row,) = (row for row in csv.DictReader(file) if row["op"] == "sign")
    assert (row["n"], row["failed"], row["absence"]) == ("0", "0", "does-not-fit")


@pytest.mark.builds
def test_what_exceeds_the_stack_does_not_fit(tmp_path):
    outcome = measured(tmp_path, RV32 | {"stack": 45_000}, DILITHIUM)
    assert by_op(outcome, "status") == {
        "keygen": {"ok"},
        "sign": {"does-not-fit"},
        "verify": {"ok"},
    }
    assert by_op(outcome, "instructions")["sign"] == {""}
    assert "bytes of stack, and has 45,000" in outcome.report


@pytest.mark.builds
def test_a_wrong_known_answer_leaves_no_figure_and_fails_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(known_answers, "SEED", bytes(48))
    outcome = measured(tmp_path, HOST, KYBER | {"op": "keygen"})
    assert set(outcome.statuses()) == {"wrong-implementation"}
    assert "does not give PQClean's known answer" in outcome.problem


@pytest.mark.builds
@pytest.mark.parametrize(("board", "iterations"), [(HOST, 12_000), (RV32, 400)])
def test_the_leaky_control_is_flagged_and_the_constant_one_is_not(tmp_path, board, iterations):
    outcome = measured(
        tmp_path, board, {"algorithm": "falcon-512"}, trials="leakage", iterations=iterations
    )
    assert outcome.run.ok
    assert set(outcome.statuses()) == {"ok"}
    with (outcome.run.folder / "leakage.csv").open() as file:
        verdicts = {row["algorithm"]: row["verdict"] for row in csv.DictReader(file)}
    assert verdicts["leaky-control"] == "leak flagged"
    assert verdicts["constant-control"] == "no leak found"
    (shown,) = exhibits(outcome.run.folder, "leakage")
    said = {each.data["cell"].algorithm: each for each in shown.findings if each.kind == "leakage"}
    assert "public-data" in said["falcon-512"].data["reasons"]
    is_corrupted = np.array(
        [s["input"] == "corrupted" for s in outcome.samples if s["algorithm"] == "leaky-control"]
    )
    # In random order half are corrupted, and half differ from the one before.
    assert 0.35 < is_corrupted.mean() < 0.65
    assert 0.35 < np.diff(is_corrupted).mean() < 0.65


@pytest.mark.builds
def test_the_heaps_own_accounting_does_not_look_like_a_leak(tmp_path):
    """The first decapsulation of a boot raises the heap's peak, which takes instructions."""
    tuned = {"algorithm": "ml-kem-512", "implementation": "tuned"}
    outcome = measured(tmp_path, RV32, tuned, trials="leakage", iterations=30, boots=3)
    counts = {}
    for sample in outcome.samples:
        if sample["algorithm"] == "ml-kem-512":
            counts.setdefault(sample["boot"], set()).add(sample["instructions"])
    assert [len(each) for each in counts.values()] == [1, 1, 1]


@pytest.mark.builds
def test_a_board_without_the_marker_pin_is_given_up_with_the_cause(tmp_path):
    outcome = measured(tmp_path, RV32 | {"marker_pin": 4}, KYBER)
    assert "cannot use marker_pin 4 of GPIO chip 0: No such device" in outcome.problem


def test_a_zephyr_board_needs_no_wifi_and_its_marks_give_energy(lab, monkeypatch):
    monkeypatch.delenv("QRIG_WIFI_SSID")
    wire = lab.board(flashed=False, gpio=lab.folder / "edges")
    board = lab.entry(wire, marker_pin=4)
    outcome = measured(lab.folder, board, DILITHIUM | {"op": "sign"}, iterations=12, boots=1)
    assert outcome.statuses() == ["ok"] * 12
    edges = np.loadtxt(lab.folder / "edges")
    rises, falls = (edges[edges[:, 1] == level, 0] / 1000 for level in (1, 0))
    warmups = (outcome.run.folder / "warmups.jsonl").read_text().splitlines()
    marked = [*map(json.loads, warmups), *outcome.samples]
    assert len(rises) == len(falls) == len(marked)
    assert all(falls - rises >= [float(each["time_us"]) - 1 for each in marked])
    gaps = np.diff([float(each["marked_at_us"]) for each in marked])
    assert np.median(abs(np.diff(rises) - gaps)) < 1000


def test_a_stack_overflow_on_a_zephyr_board_is_a_finding(lab):
    board = lab.entry(lab.board(flashed=False), stack=8192)
    matrix = {"algorithm": ["dilithium2", "kyber-512"], "op": "keygen", "implementation": "pqclean"}
    outcome = measured(lab.folder, board, matrix)
    assert outcome.run.ok
    assert {(s["algorithm"], s["status"]) for s in outcome.samples} == {
        ("dilithium2", "does-not-fit"),
        ("kyber-512", "ok"),
    }


@pytest.mark.parametrize("name", ["paper", "primitives", "leakage", "liboqs"])
def test_only_the_campaign_that_measures_liboqs_needs_it(name):
    campaign = load_campaign(name)
    setup = PreparedRun(campaign, rig_of(), cells.expand(campaign, rig_of()))
    needed = {source.name for image in setup.firmware.values() for source in image.sources}
    assert ("liboqs" in needed) == (name == "liboqs")
    assert set(setup.rig.boards) == ({"host"} if name == "liboqs" else {"host", "rv32"})


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ({"matrix": {"algorithm": "mayo-1"}}, "Add 'liboqs' to `implementation`"),
        ({"matrix": {"algorithm": "falcon-513"}}, "Did you mean 'falcon-512'"),
        ({"matrix": {"algorithm": "rsa*"}}, "matches no algorithm"),
        ({"matrix": {"algorithm": "ed25519", "op": "decaps"}}, "none of these combinations"),
        ({"matrix": {"implementation": "control"}}, "unknown implementation"),
        ({"duration_s": 1, "block_limit_s": 1}, "Keep one"),
        ({"duration_s": 1, "trials": "handshake"}, "only trials of single operations"),
        ({"matrix": {"implementation": "liboqs", "profile": "paper"}}, "no paper profile"),
    ],
)
def test_a_mistake_in_the_campaign_is_named(tmp_path, table, complaint):
    (tmp_path / "c.toml").write_text(toml({"trials": "primitive"} | table))
    with pytest.raises(InputError, match=complaint):
        qrig.run_campaign(tmp_path / "c.toml", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
