import json
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import qrig as api
from qrig.report.history import cache
from support.cli import qrig, rows
from support.paths import DATA, ROOT
from support.runs import about, edit_manifest, handshake, made_up_run

QUANTUM, CLASSICAL = handshake("ml-kem-512", "ml-dsa-44"), handshake("p256", "ecdsa-p256")
START = datetime(2026, 1, 1, tzinfo=UTC)


@pytest.fixture
def night(tmp_path):
    made = []

    def add(costs, **options):
        if not isinstance(costs, dict):
            costs = {QUANTUM: about(costs, len(made)), CLASSICAL: about(50_000, len(made))}
        run = made_up_run(tmp_path / f"runs/night-{len(made):02}", costs, **options)
        made.append(edit_manifest(run, started=START + timedelta(len(made))))
        return made[-1].path

    return add


def test_a_creep_that_passes_every_comparison_fails_until_it_is_accepted(night, tmp_path):
    runs = [night(10_000 * 1.04**at) for at in range(3)]
    assert api.compare(*runs[1:], fail_above=5).ok
    assert api.history(runs[:2], fail_above=5).ok
    done = qrig("history", tmp_path / "runs", "--fail-above", "5%")
    assert done.returncode == 1
    assert f"{QUANTUM.name}: instructions is up by +8." in done.stdout
    assert CLASSICAL.name not in done.stdout

    assert qrig("history", *runs, "--fail-above", 5, "--accept", "=a <b>new CA").returncode == 0
    (record,) = json.loads((tmp_path / "runs/accepted.json").read_text())["acceptances"]
    assert (record["run"], record["reason"], bool(record["by"])) == (
        "night-02",
        "=a <b>new CA",
        True,
    )
    assert "=a &lt;b&gt;new CA" in (tmp_path / "runs/history.html").read_text()
    for run in runs:
        shutil.rmtree(run)
    night(11_000)
    assert api.history(tmp_path / "runs", fail_above=5).ok
    night(11_600)
    assert "since night-02" in api.history(tmp_path / "runs", fail_above=5).regressions[0]


def test_accepting_some_cells_leaves_the_others_held(night, tmp_path):
    for scale in (1, 1.2):
        night({QUANTUM: about(10_000 * scale), CLASSICAL: about(50_000 * scale)})
    api.history(tmp_path / "runs", only="p256", accept="slower on purpose")
    (regression,) = api.history(tmp_path / "runs", fail_above=5).regressions
    assert regression.startswith(QUANTUM.name)


def test_a_step_is_shown_with_what_else_changed_there(night, tmp_path):
    def new_compiler(boards):
        boards["rv32"].images["fast"].compiler = "gcc <14>"
        boards["rv32"].images["fast"].build_id = "1" * 16

    for at in range(8):
        run = night(10_000 if at < 5 else 11_000)
        edit_manifest(run, boards=new_compiler if at >= 5 else len, labels={"room": f"{at // 5}"})
    page = api.history(tmp_path / "runs").write().read_text()
    assert "compiler: from none to gcc &lt;14&gt;" in page
    assert "label room: from 0 to 1" in page
    assert "1" * 16 not in page
    table = rows((tmp_path / "runs/history.csv").read_text())
    ((run, cell, step),) = ((r["run"], r["cell"], float(r["step"])) for r in table if r["step"])
    assert (run, cell, step) == ("night-05", QUANTUM.name, pytest.approx(1.1, abs=0.005))


@pytest.mark.parametrize("stored", sorted(DATA.glob("*/runs/*")), ids=lambda path: path.name)
def test_its_figures_are_those_of_the_report(stored):
    ours = api.history(stored).table().dropna(subset="mean").query("metric != 'flash_bytes'")
    both = ours.merge(api.summarize(stored), on=["cell", "metric", "origin"])
    assert len(both) == len(ours) > 0
    assert list(both.mean_x) == pytest.approx(list(both.mean_y))
    assert list(both.n_x) == list(both.n_y)
    both = both.dropna(subset="ci_high_y")
    assert list(both.ci_high_x) == pytest.approx(list(both.ci_high_y))


def test_heap_and_flash_are_gated_too(night, tmp_path):
    for heap, flash in ((1000, 5000), (1100, 6000)):
        run = night({QUANTUM: about(10_000)}, heap_peak=heap)
        edit_manifest(
            run,
            boards=lambda b, flash=flash: setattr(b["rv32"].images["fast"], "flash_bytes", flash),
        )
    found = api.history(tmp_path / "runs", fail_above=5)
    assert [each.split()[1] for each in found.regressions] == ["heap_peak", "flash_bytes"]
    assert api.history(tmp_path / "runs", fail_above=5, metric="cost").ok
    found.write(tmp_path / "out")
    ((name, measures),) = json.loads((tmp_path / "out/bencher.json").read_text()).items()
    assert name == f"{QUANTUM.name} [Board rv32 (emulated)]"
    assert measures["flash-bytes"]["value"] == 6000
    cost = measures["instructions"]
    assert 9950 < cost["lower_value"] < cost["value"] < cost["upper_value"] < 10_050


def test_another_machine_starts_a_new_line(night, tmp_path):
    night(10_000)
    night(20_000, machine="another")
    done = qrig("history", tmp_path / "runs", "--fail-above", 5)
    assert (done.returncode, "nothing to compare" in done.stdout) == (0, True)
    assert api.history(tmp_path / "runs").table().step.isna().all()


@pytest.mark.parametrize(
    ("costs", "objection"),
    [
        ({QUANTUM: about(10_000)}, "but not in the newest run"),
        ({QUANTUM: ["timeout"] * 20, CLASSICAL: about(50_000)}, "fails more often"),
        ({QUANTUM: [*about(10_000)[1:], "wrong-group"], CLASSICAL: about(50_000)}, "wrong result"),
        ({QUANTUM: [10_000], CLASSICAL: [50_000]}, "too little data"),
    ],
)
def test_the_gate_does_not_pass_what_it_cannot_vouch_for(night, tmp_path, costs, objection):
    night(10_000)
    night(costs)
    found = api.history(tmp_path / "runs", fail_above=5)
    assert not found.ok
    assert objection in " ".join(found.regressions + found.unchecked)


@pytest.mark.parametrize(
    ("file", "damage", "why"),
    [
        ("manifest.json", lambda text: text[:50], "damaged"),
        ("manifest.json", None, "no manifest.json"),
        ("samples.jsonl", lambda text: text[: text.index("\n") + 1], "unfinished, with 1 of 40"),
        ("samples.jsonl", lambda text: text[:-30], "cut short"),
        ("samples.jsonl", lambda text: text + text, "an iteration twice"),
    ],
)
def test_a_damaged_or_unfinished_run_is_named_and_left_out(night, tmp_path, file, damage, why):
    night(10_000)
    path = night(30_000) / file
    assert not api.history(tmp_path / "runs", fail_above=5).left_out
    path.write_text(damage(path.read_text())) if damage else path.unlink()
    found = api.history(tmp_path / "runs", fail_above=5)
    (sentence,) = found.left_out
    assert sentence.startswith("night-01 is left out")
    assert why in sentence
    assert (found.regressions, found.ok) == ((), False)
    night(10_000)
    assert api.history(tmp_path / "runs", fail_above=5).ok


def test_copies_and_merged_runs_count_once(night, tmp_path):
    runs = [night(10_000), night(10_000)]
    shutil.copytree(runs[0], tmp_path / "runs/night-copy")
    api.merge(runs, tmp_path / "runs/both")
    found = api.history(tmp_path / "runs")
    assert (len(found.left_out), set(found.table().run)) == (2, {"night-00", "night-01"})


def test_a_run_is_read_once_and_side_by_side_reading_gives_the_same(night, tmp_path, monkeypatch):
    runs = [night(10_000) for _ in range(4)]
    alone = [cache.digest_of(cache.open_run(run)) for run in runs]
    monkeypatch.setattr(cache, "_RUNS_WORTH_A_PROCESS", 1)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1})
    monkeypatch.delattr(cache, "digest_of")
    assert list(cache.digests(runs)) == alone


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only": "nothing"}, "matches no cell"),
        ({"metric": "stack"}, "unknown figure"),
        ({"accept": " "}, "give the reason"),
        ({"fail_above": -1}, "0 or more"),
        ({"accepted": "absent.json"}, "there is no absent.json"),
    ],
)
def test_bad_input(night, options, message):
    with pytest.raises(api.InputError, match=message):
        api.history(night(10_000), **options)


@pytest.mark.parametrize(("text", "message"), [("{", "damaged"), ('{"format": 2}', "newer qrig")])
def test_a_record_that_cannot_be_read_is_left_alone(night, text, message):
    (file := night(10_000).parent / "accepted.json").write_text(text)
    with pytest.raises(api.InputError, match=message):
        api.history(file.parent, accept="why")
    assert file.read_text() == text


def test_the_labs_gate_holds_main_to_its_accepted_level(night, tmp_path):
    summary = tmp_path / "summary.md"

    def gate(mean, is_main, accept=""):
        settings = {"QRIG_CAMPAIGN": "../a b", "QRIG_FAIL_ABOVE": "5", "QRIG_IS_MAIN": is_main}
        settings |= {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        env = {**os.environ, **settings, "GITHUB_STEP_SUMMARY": summary, "QRIG_ACCEPT": accept}
        command = ["sh", ROOT / "scripts/gate.sh", night(mean), tmp_path / "kept"]
        return subprocess.run(command, env=env, timeout=120, check=False).returncode

    assert [gate(10_000, "true"), gate(12_000, "true"), gate(12_000, "false")] == [0, 1, 1]
    assert [gate(12_000, "true", "a new CA"), gate(12_000, "false")] == [0, 0]
    assert summary.read_text().count("Regression") == 2
