import os
import subprocess

import pytest

import qrig as api
from qrig.core import commits
from qrig.store.run_folder import open_run
from support.cli import exported, qrig
from support.runs import about, edit_manifest, handshake, made_up_run

CAMPAIGN = {"iterations": 4, "boots": 2, "trials": "pool", "pool_sizes": [32, 64]}


def git(folder, *arguments):
    names = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.check_output(
        ["git", *names, *arguments], cwd=folder, text=True, timeout=60
    ).strip()


@pytest.mark.builds
def test_a_run_records_its_commits_and_is_measured_again_in_the_same_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    git(tmp_path, "init", "--quiet")
    git(tmp_path, "commit", "--quiet", "--allow-empty", "--message=first")
    first = api.run_campaign(
        CAMPAIGN, boards="host", only="extract", out="first", labels={"room": 4}
    )
    manifest = open_run(first).manifest
    assert (manifest.commit, manifest.labels) == (git(tmp_path, "rev-parse", "HEAD"), {"room": "4"})
    assert manifest.qrig_commit == commits.own_commit()
    assert "room=4" in first.report.read_text()
    assert "<img" in first._repr_html_()

    done = qrig("rerun", "first", "--out", "second", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "2 cells compared" in done.stdout
    assert "builds are not" not in done.stdout
    order = [[(s["size"], s["iteration"]) for s in exported(run)] for run in ("first", "second")]
    assert order[0] == order[1]
    assert open_run("second").manifest.seed == manifest.seed

    def other_build(boards):
        vars(boards["host"].images["fast"]).update(build_id="other", compiler="gcc 4")

    edit_manifest(first.folder, boards=other_build, qrig_commit="a" * 40 + commits.EDITED)
    advice = " ".join(api.rerun(first, rig={"boards": {"mine": {"target": "host"}}}).advice)
    assert all(each in advice for each in (f"`git checkout {'a' * 40}`", "uncommitted", "gcc 4"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rig": {"boards": {"rv32": {"target": "host", "ssh": "pi@localhost"}}}}, "board rv32"),
        ({"rig": {"server": {"url": "coaps://localhost"}}}, r"\[server\]"),
        (
            {"campaign": lambda c: c.update(profiles={"mine": {"cflags": ["-O2"]}})},
            "cflags for mine",
        ),
        ({"campaign": lambda c: c.update(profiles={"mine": {"wolfssl": "/theirs"}})}, "/theirs"),
    ],
)
def test_a_strangers_folder_does_not_choose_what_runs_here(tmp_path, change, message):
    run = made_up_run(tmp_path / "run", {handshake("p256", "ml-dsa-44"): about(100)})
    edit_manifest(run, **change)
    with pytest.raises(api.InputError, match=f"{message}.*--trust"):
        api.rerun(run.path, out=tmp_path / "out")
    assert os.listdir(tmp_path) == ["run"]


@pytest.mark.parametrize("labels", [["room"], ["a=1", "a=2"], ["a b=1"], ["a="], ["a=1\n2"]])
def test_bad_labels(tmp_path, labels):
    done = qrig("run", "quick", *(f"--label={each}" for each in labels), cwd=tmp_path)
    assert (done.returncode, "--label" in done.stderr, os.listdir(tmp_path)) == (2, True, [])
