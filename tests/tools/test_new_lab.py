"""A lab outside the checkout, used as its README says."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

import qrig as api
from support.cli import qrig


@pytest.fixture
def folder(tmp_path):
    assert qrig("new", "lab", tmp_path / "our lab").returncode == 0
    return tmp_path / "our lab"


def run(folder, *command, **variables):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "TMPDIR": str(folder.parent), **variables}
    env = {key: value for key, value in env.items() if not key.startswith("PYTEST_")}
    done = subprocess.run(
        command, cwd=folder, env=env, capture_output=True, text=True, timeout=900, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def test_nothing_is_overwritten(folder):
    (folder / "rig.toml").write_text("ours")
    (folder / "campaign.toml").unlink()
    done = qrig("new", "lab", folder)
    assert (done.returncode, "rig.toml" in done.stderr) == (2, True)
    assert ((folder / "rig.toml").read_text(), (folder / "campaign.toml").exists()) == (
        "ours",
        False,
    )


@pytest.mark.builds
def test_its_workflow_runs_its_tests_and_keeps_a_history(folder, tmp_path):
    workflow = yaml.safe_load((folder / ".github/workflows/nightly.yml").read_text())
    steps = {step.get("name"): step.get("run") for step in workflow["jobs"]["measure"]["steps"]}
    variables = {"HISTORY": str(tmp_path / "kept"), "GITHUB_RUN_ID": "7", "FAIL_ABOVE": "5"}
    run(folder, "bash", "-ec", steps["Measure"], **variables)
    said = run(
        folder, "bash", "-ec", steps["Gate on the history"], ACCEPT="a first level", **variables
    )
    assert "Accepted the levels" in said.stdout

    (night,) = (tmp_path / "kept").glob("*/")
    assert set(api.load(night / "tests").kex) == {"ml-kem-768"}
    assert (
        "ML-KEM-768" in (folder / "results/report.html").read_text().partition("Your own tests")[2]
    )
    assert "ml-kem-512" in (folder / "results/history.html").read_text()
    cases = ElementTree.parse(folder / "results/junit.xml").iterfind(".//testcase")
    (own,) = (case for case in cases if "leaves_room" in case.get("name"))
    properties = {each.get("name"): each.get("value") for each in own.iterfind(".//property")}
    assert 0 < float(properties["instructions.ci_low"]) < float(properties["instructions.mean"])


@pytest.mark.builds
def test_its_tests_alone_get_a_report_and_a_build_is_announced(folder):
    (folder / "tests/test_building.py").write_text(
        "import logging\ndef test_it(server):\n"
        "    logging.getLogger('qrig.build.images').info('Building %s', 'an image')\n"
    )
    done = run(folder, "pytest")
    assert "qrig: Building an image" in done.stderr
    (report,) = folder.glob("results/*-tests/report.html")
    assert f"Report of your own tests: {report}" in done.stdout


@pytest.mark.builds
def test_its_nox_sessions_measure_and_run_the_notebooks(folder):
    session = "config(p256+ml-dsa-44+verify/fast)"
    assert session in run(folder, "nox", "--list").stdout
    run(folder, "nox", "--session", session, "--", "--iterations=2", "--out=one")
    assert list(api.load(folder / "one").kex) == ["p256"] * 2
    notebooks = sorted(folder.glob("notebooks/*.ipynb"))
    run(folder, "jupyter", "execute", "--inplace", *notebooks)
    assert ['"image/png"' in each.read_text() for each in notebooks] == [True] * 4
