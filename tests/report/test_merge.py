import shutil

import pytest

import qrig as api
from qrig.store.energy import read_traces
from qrig.store.run_folder import open_run
from support.cli import exported, qrig, rows
from support.paths import DATA
from support.reports import caveats, kinds, report_of
from support.runs import about, edit_manifest, handshake, made_up_run

QUANTUM, CLASSICAL = handshake("ml-kem-512", "ml-dsa-44"), handshake("p256", "ecdsa-p256")


def summary(folder):
    found = rows((folder / "summary.csv").read_text())
    return [(r["board"], r["kex"], r["n"], r["boots"], r["run"]) for r in found]


def test_sessions_become_one_report_that_keeps_each_ones_budgets(tmp_path):
    for name, cell, mean in (("a", QUANTUM, 10_000), ("b", CLASSICAL, 20_000)):
        run = made_up_run(tmp_path / "runs" / name, {cell: about(mean)})
        (run.logs / "board.log").write_text(name)
    edit_manifest(
        tmp_path / "runs/a", campaign=lambda c: c.update(budgets=[{"p95_instructions": 9000}])
    )
    merged = api.merge(tmp_path / "runs", tmp_path / "runs/all")
    assert summary(merged.folder) == [
        ("rv32", "ml-kem-512", "20", "5", "a"),
        ("rv32", "p256", "20", "5", "b"),
    ]
    (problem,) = merged.problems
    assert problem.startswith(f"{QUANTUM.name}: p95_instructions")
    assert "is the cheapest verified handshake" in merged.report.read_text()
    assert sorted(log.read_text() for log in merged.folder.rglob("board.log")) == ["a", "b"]
    boots = [{s["boot"] for s in exported(merged.folder) if s["run"] == name} for name in "ab"]
    assert boots[0].isdisjoint(boots[1])
    assert len(api.load(tmp_path / "runs")) == 40
    with pytest.raises(api.InputError, match="was merged"):
        api.resume_run(merged)


def test_a_cell_that_was_measured_alike_twice_is_pooled(tmp_path):
    runs = [made_up_run(tmp_path / name, {QUANTUM: about(10_000, name)}).path for name in "ab"]
    assert qrig("merge", *runs, "--out", tmp_path / "all").returncode == 0
    assert summary(tmp_path / "all") == [("rv32", "ml-kem-512", "40", "10", "a, b")]
    assert "incomplete" not in kinds(caveats(tmp_path / "all"))


@pytest.mark.parametrize(
    "change",
    [
        {"boards": lambda boards: setattr(boards["rv32"], "machine", "another")},
        {"boards": lambda boards: setattr(boards["rv32"], "heap", 60_000)},
        {"boards": lambda boards: setattr(boards["rv32"].images["fast"], "build_id", "other")},
        {"campaign": lambda campaign: campaign.update(mtu=600)},
        {"rig": {"server": {"api": "qeaas"}}},
    ],
)
def test_other_builds_or_conditions_are_kept_apart(tmp_path, change):
    runs = [made_up_run(tmp_path / name, {QUANTUM: about(10_000, name)}).path for name in "ab"]
    edit_manifest(runs[1], **change)
    folder = api.merge(runs, tmp_path / "all").folder
    assert summary(folder) == [
        ("rv32", "ml-kem-512", "20", "5", "a"),
        ("rv32@b", "ml-kem-512", "20", "5", "b"),
    ]
    assert "kept-apart" in kinds(caveats(folder))
    assert [part.manifest for part in open_run(folder).manifest.merged] == [
        open_run(run).manifest for run in runs
    ]


def test_each_set_of_settings_is_described_with_its_own(tmp_path):
    for name, size in (("a", 32), ("b", 64)):
        run = made_up_run(tmp_path / name, {QUANTUM: about(10_000)})
        edit_manifest(run, campaign=lambda campaign, size=size: campaign.update(request_size=size))
    folder = api.merge([tmp_path / "a", tmp_path / "b"], tmp_path / "all").folder
    said = {s.title: s.intro for s in report_of(folder) if s.name.startswith("handshake")}
    assert "for 32 bytes" in said["Handshake (a)"]
    assert "for 64 bytes" in said["Handshake (b)"]


@pytest.mark.needs_workload("primitives", "qkd", "token")
def test_runs_of_every_workload_lose_nothing(tmp_path):
    runs = sorted(DATA.glob("88d5b1c/runs/*"))
    merged = api.merge(runs, tmp_path / "all")
    columns = ["run", "trial", "metric", "n", "mean", "ci_high"]
    then, now = (
        api.summarize(each)[columns].sort_values(columns, ignore_index=True)
        for each in (runs, merged)
    )
    assert now[columns[:4]].equals(then[columns[:4]])
    assert now[columns[4:]].to_numpy() == pytest.approx(then[columns[4:]].to_numpy(), nan_ok=True)
    assert "energy_uj" in set(now.metric)
    assert len(read_traces(open_run(merged.folder))) == len(read_traces(open_run(runs[0])))


def test_what_cannot_be_merged_is_refused_before_anything_is_written(tmp_path):
    first = made_up_run(tmp_path / "a", {QUANTUM: about(10_000)}).path
    with pytest.raises(api.InputError, match="is a copy of"):
        api.merge([first, shutil.copytree(first, tmp_path / "b")], tmp_path / "out")
    with pytest.raises(api.InputError, match="merged already"):
        api.merge(api.merge(first, tmp_path / "c"), tmp_path / "out")
    with pytest.raises(api.InputError, match="already holds a run"):
        api.merge(first, tmp_path / "b")
    assert not (tmp_path / "out").exists()
