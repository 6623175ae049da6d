"""qrig without one of its workloads, whose entry point is hidden and whose import fails."""

import os
import re
import subprocess
import sys
from importlib.metadata import distribution

import pytest

from support.cli import qrig, rows
from support.lab import toml
from support.paths import ROOT

from .removable import REMOVABLE


@pytest.fixture(params=REMOVABLE)
def removed(request, tmp_path, monkeypatch):
    """For every Python that the test starts. The first metadata on its path is what counts."""
    ours, site = distribution("qeaas-rig"), tmp_path / "site"
    (metadata := site / f"qeaas_rig-{ours.version}.dist-info").mkdir(parents=True)
    (metadata / "METADATA").write_text(ours.read_text("METADATA"))
    entries = re.sub(rf"(?m)^{request.param} = .*\n", "", ours.read_text("entry_points.txt"))
    (metadata / "entry_points.txt").write_text(entries)
    block = f"import sys\nsys.modules['qrig.workloads.{request.param}'] = None\n"
    (site / "sitecustomize.py").write_text(block)
    monkeypatch.setenv("PYTHONPATH", os.fspath(site), prepend=os.pathsep)
    return request.param


def python(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, cwd=ROOT, capture_output=True, text=True, timeout=300, check=False
    )


def check_its_commands_and_names(removed):
    listed = set(re.findall(r"^\W*([a-z]+)  ", qrig("--help").stdout, re.M))
    assert listed & {"run", "serve", *REMOVABLE[removed].commands} == {"run", "serve"}
    errors = [python("-c", f"from qrig import {n}").stderr for n in REMOVABLE[removed].names]
    if removed == "primitives":
        errors.append(qrig("sources", "--pqclean").stderr)
    for error in errors:
        assert f"needs the workload {removed}, which is not installed" in error


def check_its_stored_run(removed):
    stored = REMOVABLE[removed].runs[0]
    test = f"tests/release/test_stored.py::test_a_stored_run_opens_whole[{stored}]"
    done = python("-m", "pytest", "-q", "-p", "no:cacheprovider", test)
    assert (done.returncode, "1 passed" in done.stdout) == (0, True), done.stdout


@pytest.mark.builds
def test_the_rest_works_without_it(removed, tmp_path):
    check_its_commands_and_names(removed)
    check_its_stored_run(removed)
    campaign = {"trials": "pool", "iterations": 2, "pool_sizes": 32, "matrix": {"profile": "fast"}}
    (file := tmp_path / "pool.toml").write_text(toml(campaign))
    done = qrig("run", file, "--board", "host", "--out", tmp_path / "run")
    assert done.returncode == 0, done.stderr
    assert {row["failed"] for row in rows((tmp_path / "run/summary.csv").read_text())} == {"0"}
