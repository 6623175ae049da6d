"""Killing the harness, its boards and its server."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
from collections import Counter

import pytest

import qrig as api
from qrig.build import images
from qrig.core.paths import TARGETS
from support.cli import QRIG, children_of, exported, is_running, qrig, wait_until

pytestmark = [pytest.mark.builds, pytest.mark.usefixtures("blank_plots")]

CAMPAIGN = """
iterations = 60
trials = ["handshake", "request"]
[matrix]
kex = ["ml-kem-512", "p256"]
"""
PLANNED = 2 * 2 * 2 * 60


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "campaign.toml").write_text(CAMPAIGN)
    return tmp_path / "run"


def count(folder):
    file = folder / "samples.jsonl"
    return file.read_bytes().count(b"\n") if file.exists() else 0


@contextlib.contextmanager
def running(folder, *options):
    """Starts the run or resumes it, in a process group of its own as a shell would."""
    arguments = (
        ["--resume", folder]
        if folder.exists()
        else [folder.parent / "campaign.toml", "--out", folder]
    )
    with subprocess.Popen(
        [*QRIG, "run", *arguments, *options],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def freeze_with(process, program):
    """Stops the harness at a moment when this child is running, and returns its children."""
    found = {}

    def caught():
        assert process.poll() is None
        if program not in children_of(process.pid).values():
            return False
        process.send_signal(signal.SIGSTOP)
        found.update(children_of(process.pid))
        if program not in found.values():
            process.send_signal(signal.SIGCONT)
        return program in found.values()

    wait_until(caught)
    return found


def assert_complete(folder, planned=PLANNED):
    done = qrig("run", "--resume", folder)
    assert done.returncode == 0, done.stderr
    samples = exported(folder)
    keys = Counter((s["board"], s["trial"], s["kex"], s["iteration"]) for s in samples)
    assert (len(keys), max(keys.values()), count(folder)) == (planned, 1, planned)
    return samples


@pytest.mark.parametrize(
    "number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM], ids=lambda n: n.name
)
def test_resuming_after_a_signal_gives_exactly_the_planned_samples(folder, number):
    for program, at_least in (("qrig-server", 0), ("qemu-system-ris", 70), ("qrig-agent", 150)):
        with running(folder) as process:
            wait_until(lambda at_least=at_least: count(folder) >= at_least)
            children = freeze_with(process, program)
            os.killpg(process.pid, number)
            process.send_signal(signal.SIGCONT)
            errors = process.communicate(timeout=60)[1]
        wait_until(lambda children=children: not any(map(is_running, children)), 20)
        assert count(folder) < PLANNED
        if number != signal.SIGKILL:
            assert (process.returncode, "Traceback" in errors) == (130, False)
            assert f"qrig run --resume {folder}" in errors
    before = (folder / "samples.jsonl").read_bytes()
    assert {sample["status"] for sample in assert_complete(folder)} == {"ok"}
    assert (folder / "samples.jsonl").read_bytes().startswith(before[: before.rfind(b"\n")])


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    options = ["--board", "host", "--only", "request", "--iterations", 2]
    assert qrig("run", "quick", *options, "--out", folder).returncode == 0
    return folder


@pytest.mark.parametrize(
    ("cut", "tail"), [(1, b""), (2, b""), (40, b""), (40, b"\0" * 99), (900, b"")]
)
def test_a_torn_last_line(finished, tmp_path, cut, tail):
    folder = shutil.copytree(finished, tmp_path / "run")
    file = folder / "samples.jsonl"
    whole = file.read_bytes()
    file.write_bytes(whole[:-cut] + tail)
    assert qrig("run", "--resume", folder).returncode == 0
    before, after = (
        [json.loads(line) for line in data.splitlines()] for data in (whole, file.read_bytes())
    )
    assert [(s["kex"], s.get("sig"), s["iteration"]) for s in after] == [
        (s["kex"], s.get("sig"), s["iteration"]) for s in before
    ]
    # A line that lacks only its newline is whole. Any other is measured again, in a new boot.
    assert (after == before, after[-1]["boot"] > before[-1]["boot"]) == (cut == 1, cut != 1)


def test_a_changed_build_is_refused(finished, tmp_path, monkeypatch):
    folder = shutil.copytree(finished, tmp_path / "run")
    edited = shutil.copytree(TARGETS, tmp_path / "targets")
    monkeypatch.setattr(images, "TARGETS", edited)
    assert api.resume_run(folder).ok
    with (edited / "runtime/heap.c").open("a") as file:
        file.write("/* changed */\n")
    with pytest.raises(api.InputError, match=r"the fast build of host was .* and is now"):
        api.resume_run(folder)


def test_another_machine_is_refused(finished, tmp_path):
    manifest = shutil.copytree(finished, tmp_path / "run") / "manifest.json"
    stored = json.loads(manifest.read_text())
    stored["boards"]["host"]["machine"] = "a laptop"
    manifest.write_text(json.dumps(stored))
    done = qrig("run", "--resume", manifest.parent)
    assert (done.returncode, "was a laptop" in done.stderr) == (2, True)


def test_a_running_run_is_locked(folder):
    with running(folder) as process:
        freeze_with(process, "qrig-server")
        done = qrig("run", "--resume", folder)
    assert (done.returncode, "another qrig is running" in done.stderr) == (2, True)


def run_losing(folder, program):
    """Kills one of a run's children after the first sample. Returns the exit status and errors."""
    with running(folder, "--board", "rv32") as process:
        wait_until(lambda: count(folder) > 0)
        children = freeze_with(process, program)
        os.kill(next(pid for pid, name in children.items() if name == program), signal.SIGKILL)
        process.send_signal(signal.SIGCONT)
        errors = process.communicate(timeout=600)[1]
    return process.returncode, errors


def test_a_board_that_dies_is_booted_again(folder):
    status, errors = run_losing(folder, "qemu-system-ris")
    assert (status, "ended by signal 9" in errors) == (0, True)
    samples = assert_complete(folder, PLANNED // 2)
    assert max(int(sample["boot"]) for sample in samples) == 6
    assert Counter(sample["status"] for sample in samples)["ok"] >= len(samples) - 1


def test_a_server_that_dies_stops_the_run(folder):
    status, errors = run_losing(folder, "qrig-server")
    assert (status, "the entropy server was ended" in errors) == (1, True)
    samples = assert_complete(folder, PLANNED // 2)
    assert Counter(sample["status"] for sample in samples)["ok"] >= len(samples) - 1
