"""Whole runs, through the command line."""

import json
import os
import pty
import re
import select
import statistics
import subprocess
from collections import Counter

import pytest

import qrig as api
from qrig.core.workload import workloads
from support.cli import QRIG, exported, qrig, rows
from support.reports import caveats, kinds

pytestmark = pytest.mark.builds

CONTRACT = (
    "board target trial kex sig verify profile algorithm op size boot block iteration status error "
    "negotiated_kex time_us instructions heap_peak stack_peak tx_bytes rx_bytes"
)
TINY = ("quick", "--board", "host", "--only", "pool", "--iterations", "2")


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run") / "quick"
    done = qrig("run", "quick", "--seed", "7", "--out", folder)
    assert done.returncode == 0, done.stderr
    return folder, done


def test_every_cell_gets_its_samples_over_five_boots(quick):
    samples = exported(quick[0])
    removed = set() if workloads().keys() & {"primitives", "token"} else {"algorithm"}
    assert set(CONTRACT.split()) - removed <= samples[0].keys()
    assert {sample["status"] for sample in samples} == {"ok"}
    cells = {}
    for sample in samples:
        cells.setdefault(tuple(sample.values())[:10], []).append(sample)
    assert len(cells) == 36
    for taken in cells.values():
        assert sorted(int(sample["iteration"]) for sample in taken) == list(range(10))
        assert list(Counter(sample["boot"] for sample in taken).values()) == [2] * 5


def test_samples_hold_only_what_applies(quick):
    for sample in exported(quick[0]):
        emulated, secured = sample["target"] == "rv32", sample["sig"] != ""
        assert (sample["time_us"] == "", sample["instructions"] != "") == (emulated, emulated)
        assert sample["negotiated_kex"] == sample["kex"]
        assert sample["verify"] == ("true" if secured else "")
        assert sample["negotiated_cipher"] == sample["cipher"]
        assert sample["cipher"] == ("chacha20-poly1305" if secured else "")
        assert (sample["tx_bytes"] == "") == (sample["trial"] == "pool")
        if sample["trial"] == "handshake":
            cost = "instructions" if emulated else "time_us"
            assert float(sample[f"first_response_{cost}"]) > float(sample[cost]) > 0


def test_the_summary_agrees_with_the_export(quick):
    samples, summary = exported(quick[0]), rows((quick[0] / "summary.csv").read_text())
    assert len(summary) > 36 * 2
    for row in summary:
        cell = tuple(row.values())[:10]
        values = [float(s[row["metric"]]) for s in samples if tuple(s.values())[:10] == cell]
        expected = (len(values), statistics.mean(values), statistics.stdev(values))
        assert tuple(float(row[key]) for key in ("n", "mean", "sd")) == pytest.approx(expected)
        assert float(row["ci_low"]) <= float(row["mean"]) <= float(row["ci_high"])


def test_the_folder_says_where_its_figures_came_from(quick):
    folder, _ = quick
    manifest = json.loads((folder / "manifest.json").read_text())
    assert (manifest["format"], manifest["seed"], manifest["server"]["quantum"]) == (2, 7, False)
    assert manifest["libraries"]["wolfssl"]["version"] == "5.9.4"
    build = manifest["boards"]["rv32"]["images"]["fast"]["build_id"]
    assert f"build={build}" in (folder / "logs/board-2-rv32.log").read_text()
    assert not any(b"PRIVATE KEY" in f.read_bytes() for f in folder.rglob("*") if f.is_file())

    page = (folder / "report.html").read_text()
    for expected in (build, "not quantum", "Board rv32 (emulated)", "Fits in 56,320"):
        assert expected in page
    assert "sanitized" in kinds(caveats(folder))
    assert {
        link[:1] for link in re.findall(r'(?:src|href)="([^"]*)"', page.replace("data:", "#"))
    } == {"#"}


def test_output_is_plain_lines_off_a_terminal(quick):
    folder, done = quick
    assert not re.search("[\x1b\r]", done.stdout + done.stderr)
    assert "360/360 samples, 0 failed" in done.stderr
    assert "ML-KEM-512 + ML-DSA-44, verified" in done.stdout
    assert done.stdout.endswith(f"Report: {folder}/report.html\n")


def test_report_rewrites_the_same_files(quick):
    files = [quick[0] / "report.html", quick[0] / "summary.csv"]
    before = [file.read_bytes() for file in files]
    for file in files:
        file.unlink()
    assert qrig("report", quick[0], env=os.environ).returncode == 0
    assert [file.read_bytes() for file in files] == before


def test_a_run_is_never_overwritten(quick, tmp_path):
    before = (quick[0] / "samples.jsonl").read_bytes()
    (tmp_path / "notes.txt").touch()
    for out, message in (
        (quick[0], "never overwritten"),
        (tmp_path, "not empty"),
        (tmp_path / "notes.txt", "cannot make"),
    ):
        done = qrig("run", *TINY, "--out", out)
        assert (done.returncode, message in done.stderr) == (2, True)
    assert (quick[0] / "samples.jsonl").read_bytes() == before


def test_a_terminal_gets_a_bar_with_the_time_left(tmp_path):
    ours, theirs = pty.openpty()
    env = {**os.environ, "TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(
        [*QRIG, "run", *TINY], stdout=theirs, stderr=theirs, cwd=tmp_path, env=env
    ) as run:
        shown = b""
        while select.select([ours], [], [], 0.2)[0] or run.poll() is None:
            if select.select([ours], [], [], 0)[0]:
                shown += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert run.returncode == 0
    assert re.search(r"━.*6/6 samples, 0 failed, 0:00 left", shown.decode())
    assert len(list(tmp_path.glob("results/*-quick/report.html"))) == 1


def test_a_cell_with_no_valid_sample_fails_the_run_and_keeps_its_cause(tmp_path):
    rig = tmp_path / "rig.toml"
    rig.write_text("[boards.small]\ntarget = 'rv32'\nheap = 23500\n")
    out = tmp_path / "run"
    done = qrig(
        "run", "quick", "--rig", rig, "--only", "handshake/p256", "--iterations", 2, "--out", out
    )
    assert done.returncode == 1
    assert "small/handshake/p256+ml-dsa-44+verify/32/fast has no valid sample" in done.stderr
    samples = exported(out)
    assert {(s["sig"], s["status"]) for s in samples} == {
        ("ecdsa-p256", "ok"),
        ("ml-dsa-44", "out-of-memory"),
    }
    for sample in samples:
        failed = sample["status"] != "ok"
        assert ("heap is too small" in sample["error"], sample["failed_after_us"] != "") == (
            failed,
            failed,
        )


def test_the_cipher_and_aes_hardening_are_recorded(tmp_path):
    seen = []
    run = api.run_campaign(
        boards="rv32",
        only="handshake/ml-kem-512+ml-dsa-44+verify",
        iterations=1,
        out=tmp_path,
        on_progress=seen.append,
    )
    assert (run.ok, seen[-1].done, seen[-1].total) == (True, 2, 2)
    assert {
        (s["profile"], s["negotiated_cipher"], s["aes_hardening"]) for s in exported(run.folder)
    } == {
        ("paper", "aes-128-gcm", "false"),
        ("fast", "chacha20-poly1305", ""),
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run qiuck", "Did you mean 'quick'"),
        ("run quick --board rv23", "Did you mean 'rv32'"),
        ("run quick --iterations 0", "iterations"),
        ("run quick --seed -1", "--seed"),
        ("run quick --only nothing", "matches no cell"),
        ("run quick --rig missing.toml", "missing.toml"),
        ("run --resume missing", "not a run folder"),
        ("run quick --resume .", "Give it alone"),
        ("export .", "not a run folder"),
        ("report missing", "not a run folder"),
        ("serve --source quantum", "unknown source"),
        ("serve --bind nowhere", "not an IP address"),
        ("serve --coap-port 70000", "--coap-port: should be less than or equal to 65535"),
    ],
)
def test_bad_input_is_exit_2_before_anything_starts(tmp_path, arguments, message):
    done = qrig(*arguments.split(), cwd=tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert message in done.stderr
