"""A real coordinator and exporter on loopback, with a simulated board behind the place."""

import contextlib
import os
import socket
import subprocess
from pathlib import Path

import pytest

from support import cli
from support.lab import at_trials, put_in_flash
from support.paths import ROOT

TOOLS = ROOT / ".tools/bin"


@contextlib.contextmanager
def running(program, *arguments):
    with (
        open(f"{program}.log", "wb") as log,
        subprocess.Popen([program, *arguments], stdout=log, stderr=log) as process,
    ):
        try:
            yield
        finally:
            process.kill()


class Place:
    def __init__(self, coordinator, wire):
        self.coordinator, self.wire = coordinator, wire
        self.settings = {"place": "bench-1", "coordinator": coordinator}

    def client(self, *arguments, user="tester"):
        command = ["labgrid-client", "-x", self.coordinator, "-p", "bench-1", *arguments]
        env = os.environ | {"LG_USERNAME": user}
        return subprocess.run(
            command, capture_output=True, text=True, timeout=60, env=env, check=False
        )

    def is_free(self):
        return "acquired: None" in self.client("show").stdout


@pytest.fixture
def place(lab, monkeypatch):
    assert (TOOLS / "labgrid-client").exists(), "run `make test-tools`"
    monkeypatch.setenv("PATH", f"{TOOLS}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("no_grpc_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        place = Place(f"127.0.0.1:{reserved.getsockname()[1]}", lab.board(remote=True))
    # A fixed port of our own, because the exporter's ser2net would listen on every interface.
    Path("exports.yaml").write_text(
        f"bench:\n  NetworkSerialPort:\n    host: 127.0.0.1\n    port: {place.wire.number}\n"
    )
    with running("labgrid-coordinator", "--listen", place.coordinator):
        cli.wait_until(lambda: place.client("create").returncode == 0, 60)
        assert place.client("add-match", "*/bench/*").returncode == 0
        with running(
            "labgrid-exporter", "-c", place.coordinator, "--hostname=127.0.0.1", "exports.yaml"
        ):
            cli.wait_until(lambda: "NetworkSerialPort" in place.client("show").stdout, 60)
            yield place


def test_a_campaign_through_a_place(lab, place):
    while_running = []
    at_trials(place.wire, {2}, lambda line: (while_running.append(place.is_free()), line)[1])
    outcome = lab.run(campaign={"boots": 2}, **place.settings)
    assert (outcome.statuses(), outcome.record()["flashes"]) == (["ok"] * 6, 0)
    assert (while_running, place.is_free()) == ([False], True)


def test_a_blank_board_behind_a_place_is_flashed(lab, place):
    put_in_flash(place.wire.chip, bytes(4))
    outcome = lab.run(**place.settings)
    assert outcome.run.problems == ()
    assert (outcome.statuses(), outcome.record()["flashes"]) == (["ok"] * 6, 1)


def test_a_place_is_released_after_a_failure_and_never_taken_from_its_holder(lab, place):
    assert "has the MAC" in lab.run(mac="02:00:00:00:00:99", **place.settings).problem
    assert place.is_free()
    assert place.client("acquire", user="colleague").returncode == 0
    problem = lab.run(**place.settings).problem
    assert "cannot acquire the labgrid place bench-1" in problem
    assert "colleague" in problem
    assert not place.is_free()


def test_a_place_is_released_after_kill_9(lab, place):
    rig = lab.rig({"sim": lab.entry(**place.settings)})
    command = [*cli.QRIG, "run", "quick", "--rig", rig, "--iterations", "9000"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            cli.wait_until(lambda: place.wire.connections, 120)
            assert not place.is_free()
        finally:
            process.kill()
    cli.wait_until(place.is_free, 60)
