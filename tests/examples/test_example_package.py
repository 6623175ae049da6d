"""examples/qrig-example, installed by pip beside qrig and then taken away again."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import qrig
from qrig import ext
from qrig.report.results import load_results
from qrig.report.sections import sections
from qrig.store.run_folder import open_run
from support import cli
from support.paths import ROOT

EXAMPLE = ROOT / "examples/qrig-example"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Calls qrig with the package in a folder of its own, which no other test can see."""
    folder = tmp_path_factory.mktemp("site")
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", folder]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *options, EXAMPLE], check=True, timeout=300
    )

    def call(*arguments):
        env = os.environ | {"PYTHONPATH": str(folder)}
        command = [*cli.QRIG, *arguments]
        return subprocess.run(
            command, env=env, capture_output=True, text=True, timeout=900, check=False
        )

    return call


@pytest.mark.builds
def test_its_workload_runs_on_its_board_and_on_ours_and_outlives_it(installed, tmp_path):
    folder = tmp_path / "run"
    done = installed("run", "checksum", "--rig", EXAMPLE / "rig.toml", "--out", folder)
    assert done.returncode == 0, done.stderr
    export, summary = installed("export", folder).stdout, (folder / "summary.csv").read_text()

    # This process has never had the package.
    assert "checksum" not in ext.workloads()
    (folder / "summary.csv").unlink()
    qrig.write_report(folder)
    assert cli.rows((folder / "summary.csv").read_text()) == [
        row | {"origin": f"{row['origin']} with labels of its workload missing"}
        for row in cli.rows(summary)
    ]
    assert cli.exported(folder) == cli.rows(export)
    samples = qrig.load(folder)
    assert list(samples.status) == ["ok"] * 160
    assert (samples.bytes_read == samples.length).all()
    assert samples.query("board == 'plain'").time_us.gt(0).all()
    means = samples.query("board == 'rv32'").groupby(["method", "length"]).instructions.mean()
    assert means["crc32", 1024] > 5 * means["adler32", 1024] > 50 * means["adler32", 64]

    results = load_results(open_run(folder))
    assert results.cells[0].cell.name == "plain/checksum/crc32/64/stock"
    (own,) = (each for each in sections(results) if each.title == "Checksums")
    shown = {(each.board, each.kind) for each in own.exhibits}
    assert {(board, kind) for board in ("plain", "rv32") for kind in ("cost", "metrics")} <= shown
    assert qrig.compare(folder, shutil.copytree(folder, tmp_path / "copy")).table().shape[0] == 8
    with pytest.raises(qrig.InputError, match="unknown"):
        qrig.resume_run(folder)
    assert json.loads((folder / "manifest.json").read_text())["boards"]["plain"]["heap"] == 65_536


@pytest.mark.builds
def test_a_board_says_what_it_does_not_offer(installed, tmp_path):
    rig = ["--rig", EXAMPLE / "rig.toml", "--board", "plain"]
    done = installed("run", "quick", *rig, "--only", "pool", "--out", tmp_path / "run")
    assert done.returncode == 1
    assert "needs network, which the port stdio_port does not offer" in done.stderr


def test_every_name_for_other_packages_is_there():
    assert [name for name in ext.__all__ if not hasattr(ext, name)] == []
