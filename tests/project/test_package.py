import os
import subprocess
import sys
import zipfile

import pytest

from qrig.core.commits import own_commit
from qrig.device.target import targets
from qrig.store.run_folder import open_run
from support.cli import exported, qrig
from support.paths import ROOT

pytestmark = pytest.mark.builds


def test_a_wheel_runs_outside_the_checkout(tmp_path):
    # By way of the source distribution, so that both are checked.
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True, timeout=300)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    options = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": os.fspath(site)}}

    where = [sys.executable, "-c", "from qrig.core import paths; print(paths.TARGETS)"]
    assert (
        subprocess.check_output(where, text=True, timeout=60, **options)
        == f"{site}/qrig/_targets\n"
    )
    assert qrig("new", "lab", "lab", **options).returncode == 0
    assert len(list(tmp_path.glob("lab/notebooks/*.ipynb"))) == 4
    done = qrig("run", "quick", "--iterations", 1, "--out", "run", **options)
    assert done.returncode == 0, done.stderr
    assert len(exported(tmp_path / "run")) == 36
    assert open_run(tmp_path / "run").manifest.qrig_commit == own_commit()
    # The same build id means that the wheel has every C file, byte for byte.
    assert targets()["rv32"].image("fast").build_id in (tmp_path / "run/manifest.json").read_text()
