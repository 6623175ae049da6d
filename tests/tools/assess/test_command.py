import base64
import functools
import json
import os
import random
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.cli import children_of, is_running, qrig, wait_until
from support.paths import ROOT

pytest.importorskip("sp800_90b", reason="run `make estimators`")

ASSESS = [sys.executable, "-m", "qrig", "assess"]
DATA = random.Random(1).randbytes(30_000)


@pytest.fixture
def assess(tmp_path):
    (tmp_path / "raw.bin").write_bytes(DATA)
    return functools.partial(qrig, "assess", cwd=tmp_path)


def test_a_file_gives_a_result_and_a_page_and_keeps_no_sample(assess, tmp_path):
    name = "<script>[red]$x$\udcff.bin"
    (tmp_path / name).write_bytes(DATA)
    done = assess(name, "--bytes", "10000", "--claim", "5")

    assert done.returncode == 0, done.stderr
    (folder,) = (tmp_path / "results").iterdir()
    assert sorted(os.listdir(folder)) == ["assessment.json", "report.html"]
    stored, page = (folder / "assessment.json").read_text(), (folder / "report.html").read_text()
    result = json.loads(stored)
    assert (result["format"], result["samples"], len(result["estimates"])) == (1, 10_000, 17)
    for shown in (done.stdout, page):
        assert f"estimate: {str(result['entropy']['min_entropy'])[:6]} bits a byte" in shown
        for words in ("tells nothing about its source", "Too little data", "no restart test"):
            assert words in shown
        assert "Only the first 10,000 of the file" in shown
        assert "not below the claim of 5 bits a byte" in shown
    assert "<script>[red]" in done.stdout
    assert "<script" not in page
    assert page.count('<img src="data:image/svg+xml') == 4
    for sample in (DATA[:6].hex(), base64.b64encode(DATA[:6]).decode(), str(list(DATA[:6]))[1:-1]):
        assert sample.replace(" ", "") not in "".join((stored + page + done.stdout).split())


def test_digits_are_one_bit_samples_and_a_missed_claim_fails(assess, tmp_path):
    (tmp_path / "digits").write_text("".join("01"[value < 64] for value in DATA))
    done = assess("digits", "--encoding", "bits", "--claim", "0.5", "--out", "out")

    assert done.returncode == 1
    assert "BELOW the claim of 0.5 bits a 1-bit sample" in done.stdout
    result = json.loads((tmp_path / "out/assessment.json").read_text())
    assert result["estimates"][0]["bits"] == pytest.approx(0.415, abs=0.03)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        pytest.param(["device:."], 1, "Is a directory", marks=pytest.mark.builds),
        (["sytsem"], 2, "no such file, and it is not a source"),
        (["raw.bin", "--bytes", "0"], 2, "no estimate is possible"),
        (["raw.bin", "--claim", "nan"], 2, "--claim: nan"),
        (["raw.bin", "--bits-per-sample", "4"], 2, "values of 8 bits"),
        (["raw.bin", "--out", "."], 2, "never overwritten"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(assess, tmp_path, arguments, status, cause):
    done = assess(*arguments)
    assert done.returncode == status
    assert cause in done.stderr
    assert [path.name for path in tmp_path.rglob("*") if path.name != "results"] == ["raw.bin"]


def test_without_the_library_it_says_what_to_install(assess, tmp_path):
    (tmp_path / "sp800_90b.py").write_text("raise ImportError('libdivsufsort.so.3 is missing')")
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    done = assess("raw.bin", env=os.environ | {"PYTHONPATH": path})

    assert done.returncode == 2
    assert "apt-get install g++ libdivsufsort-dev libbz2-dev" in done.stderr
    project = (ROOT / "pyproject.toml").read_text()
    assert f'assess = ["{done.stderr.split()[-1]}"]' in project


def test_ctrl_c_ends_the_estimators_and_leaves_no_folder(tmp_path):
    (tmp_path / "raw.bin").write_bytes(random.Random(1).randbytes(1_000_000))
    command = [*ASSESS, "raw.bin", "--out", "out"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        try:
            wait_until(lambda: (tmp_path / "out").exists() and children_of(process.pid), 60)
            (child,) = children_of(process.pid)
            wait_until(lambda: "sp800_90b" in Path(f"/proc/{child}/maps").read_text(), 60)
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=20)[1]
        finally:
            process.kill()

    assert (process.returncode, errors.strip()) == (130, b"")
    assert not is_running(child)
    assert not (tmp_path / "out").exists()
