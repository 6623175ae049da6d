"""Runs beside other runs, and beside other programs."""

import contextlib
import itertools
import logging
import os
import time

import pytest

import qrig
from qrig.core import threads
from qrig.core.processes import Child
from qrig.runner import turns
from qrig.runner.cpu_waits import with_cpu_waits
from qrig.store.run_folder import open_run
from qrig.store.samples import read_samples
from support.reports import caveats, data_of

HANDSHAKE = "host/handshake/ml-kem-512+ml-dsa-44"


def run_into(folder, iterations):
    run = qrig.run_campaign(
        "quick", boards="host", only=HANDSHAKE, iterations=iterations, out=folder
    )
    return open_run(run.folder)


@pytest.mark.builds
def test_two_runs_never_measure_at_the_same_time(tmp_path, monkeypatch):
    # matplotlib is not for threads.
    monkeypatch.setattr("qrig.report.report._render", lambda *_: "")
    runs = threads.side_by_side([lambda n=n: run_into(tmp_path / n, 40) for n in "ab"])
    samples = [
        (sample["timestamp"], run.path.name, sample["boot"])
        for run in runs
        for sample in read_samples(run.samples)
    ]
    stretches = [boot for boot, _ in itertools.groupby(each[1:] for each in sorted(samples))]
    assert len(stretches) == len(set(stretches)) == 10
    assert all(sample["cpu_wait_us"] >= 0 for sample in read_samples(runs[0].samples))
    assert not any(run.manifest.boards["host"].ran_beside_others for run in runs)


def test_a_run_that_waits_gets_the_next_turn(caplog):
    caplog.set_level(logging.INFO)
    first, order = turns.Turns(), []

    def wait():
        with turns.Turns().take(alone=True):
            order.append("waiting")

    def hand_over(held):
        deadline = time.monotonic() + 30
        while "Taking turns" not in caplog.text and time.monotonic() < deadline:
            time.sleep(0.01)
        held.close()
        with first.take(alone=True):
            order.append("again")

    with contextlib.ExitStack() as held:
        held.enter_context(first.take(alone=True))
        threads.side_by_side([wait, lambda: hand_over(held)])
    assert order == ["waiting", "again"]


@pytest.mark.builds
def test_untimed_work_shares_a_turn_and_a_turn_that_never_comes_is_recorded(tmp_path, monkeypatch):
    monkeypatch.setattr(turns, "_PATIENCE_SECONDS", 0.2)
    with turns.Turns().take(alone=False), turns.Turns().take(alone=False) as is_shared:
        run = run_into(tmp_path, 2)
    assert is_shared
    assert run.manifest.boards["host"].ran_beside_others
    assert data_of(caveats(run), "shared-machine") == {"board": "host"}


def test_other_users_can_take_the_locks_whatever_the_umask(tmp_path, monkeypatch):
    monkeypatch.delenv(turns.FOLDER_VARIABLE)
    monkeypatch.setattr("qrig.core.lock_files.shared_folder", lambda: tmp_path)
    before = os.umask(0o077)
    try:
        with turns.Turns().take(alone=True):
            assert [lock.stat().st_mode & 0o777 for lock in tmp_path.iterdir()] == [0o444] * 2
    finally:
        os.umask(before)


def test_a_folder_that_is_missing_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv(turns.FOLDER_VARIABLE, str(tmp_path / "none"))
    with pytest.raises(qrig.QrigError, match=r"none/qrig-turn\.lock: No such file"):
        run_into(tmp_path / "run", 1)


def test_samples_say_how_long_they_waited_for_a_processor():
    samples, processor = [], {min(os.sched_getaffinity(0))}
    record = with_cpu_waits(lambda _, new, __: samples.extend(new), harness_takes_part=False)
    with contextlib.ExitStack() as stack:
        for _ in range(2):
            hog = Child(["sh", "-c", "while :; do :; done"], None)
            stack.callback(hog.stop)
            os.sched_setaffinity(hog.pid, processor)
        began = time.monotonic()
        time.sleep(0.4)
        record(None, [{}], False)
        elapsed_us = 1e6 * (time.monotonic() - began)
    idle = Child(["cat"], None)
    record(None, [{}], False)
    record(None, [{}], False)
    idle.stop()
    crowded, _, alone = (sample["cpu_wait_us"] for sample in samples)
    # While one of them runs, the other waits.
    assert 0.4 * elapsed_us < crowded < 4 * elapsed_us
    assert alone < crowded / 4
