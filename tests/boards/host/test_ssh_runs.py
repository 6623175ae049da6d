"""Whole runs on a board behind a real sshd."""

import dataclasses
import io
import re
import shutil
import threading
from pathlib import Path

import pytest

from qrig.api.doctor import diagnose
from qrig.api.machine import build_images
from qrig.api.runs import resume_run, run_campaign
from qrig.boards.host.target import LinuxBoard
from qrig.core.contents import ImageContents
from qrig.core.errors import InputError, QrigError
from qrig.device.faults import BoardUnusableError
from qrig.runner import execute
from qrig.store.run_folder import open_run
from qrig.store.samples import read_samples
from support import outside
from support.cli import qrig, wait_until
from support.reports import caveats, data_of
from support.settings import board_of
from support.sshd import processes_naming, write_files

SERIAL_NUMBER = "sys/firmware/devicetree/base/serial-number"


def samples_of(run):
    return list(read_samples(open_run(run.folder).samples))


def after_samples(monkeypatch, count, action):
    """Acts between two samples, at a point that does not depend on how busy the machine is."""
    append, taken = execute.append_samples, []

    def appending(path, samples):
        append(path, samples)
        if path.name == "samples.jsonl":
            taken.extend(samples)
            if len(taken) == count:
                action()

    monkeypatch.setattr(execute, "append_samples", appending)


def test_handshakes_through_the_relay_are_recorded_as_the_boards(
    sshd, rig_file, campaign_file, tmp_path, monkeypatch
):
    flags = "sys/devices/platform/soc/soc:firmware/get_throttled"
    alarm = {
        "sys/class/hwmon/hwmon1/name": "rpi_volt\n",
        "sys/class/hwmon/hwmon1/in0_lcrit_alarm": "0\n",
    }
    write_files(sshd.system, {flags: "0\n", **alarm})
    monkeypatch.setattr("qrig.boards.host.gauges._KERNEL_LAG_SECONDS", 0)
    hot = {"sys/class/thermal/thermal_zone0/temp": "83100\n", flags: "40000\n"}
    after_samples(monkeypatch, 4, lambda: write_files(sshd.system, hot))
    campaign = campaign_file(
        "handshake", 6, matrix='network = "near"\n[networks.near]\ndelay_ms = 1'
    )
    run = run_campaign(campaign, rig=rig_file(pi=sshd.board(build="copy")), out=tmp_path / "run")

    assert run.ok
    samples = samples_of(run)
    assert [(s["status"], s["negotiated_kex"]) for s in samples] == [("ok", "ml-kem-512")] * 6
    assert all("relay_lost" in sample for sample in samples)
    last_of_block = samples[2], samples[5]
    assert [s["temperature_c"] for s in last_of_block] == [48.7, 83.1]
    assert {(s["cpu_mhz"], s["governor"]) for s in last_of_block} == {(1500, "ondemand")}
    assert {s["block"] for s in samples if s.get("throttled")} == {samples[5]["block"]}
    # The survey, the copy, its trial, the gauges, and one for each boot.
    assert sshd.logins == 6

    record = open_run(run.folder).manifest.boards["pi"]
    assert record.machine.startswith("Raspberry Pi 4 Model B Rev 1.4, cortex-a72, ")
    assert "c0ffee" not in record.machine
    page = " ".join(run.report.read_text().split())
    assert "reached over SSH" in page
    assert "Governor: ondemand. Clock between samples: 1500 MHz." in page
    assert "Temperature: 48.7 to 83.1 °C. Throttling: seen in 1 of" in page
    found = caveats(run.folder)
    ((cell, block),) = data_of(found, "throttled")["blocks"]
    assert (cell.board, cell.trial, block) == ("pi", "handshake", 1)
    assert data_of(found, "governor") == {"board": "pi", "governors": ["ondemand"]}


def test_a_dropped_connection_costs_one_attempt(
    sshd, rig_file, campaign_file, tmp_path, monkeypatch
):
    def drop_and_damage():
        sshd.drop()
        (agent,) = sshd.cache.glob("ssh/images/*/qrig-agent")
        agent.unlink()
        agent.write_text("what a power cut left")

    after_samples(monkeypatch, 2, drop_and_damage)
    rig = rig_file(pi=sshd.board(build="copy"))
    run = run_campaign(campaign_file("refill", 6, 1), rig=rig, out=tmp_path / "run")

    samples = samples_of(run)
    assert [(s["iteration"], s["boot"], s["status"]) for s in samples] == [
        *[(0, 1, "ok"), (1, 1, "ok"), (2, 1, "connection-lost")],
        *[(3, 2, "ok"), (4, 2, "ok"), (5, 2, "ok")],
    ]
    assert "the connection to pi was lost" in samples[2]["error"]
    assert samples[5]["temperature_c"] == 48.7
    (problem,) = run.problems
    assert "failure_rate is 0.1667" in problem


def test_a_board_that_stays_away_is_resumed_but_not_replaced(
    sshd, rig_file, campaign_file, tmp_path, monkeypatch
):
    def unplug():
        sshd.is_plugged_in = False
        sshd.drop()

    sshd.is_plugged_in = False
    rig = rig_file(pi=sshd.board(build="copy", reconnect_s=0.3), here={"target": "host"})
    run = run_campaign(campaign_file("refill", 4, 1), rig=rig, out=tmp_path / "run")
    assert re.match("pi was given up: pi cannot be reached", run.problems[0])
    assert [(s["board"], s["status"]) for s in samples_of(run)] == [("here", "ok")] * 4

    sshd.is_plugged_in = True
    after_samples(monkeypatch, 1, unplug)
    assert "did not come back in 0.3 s" in resume_run(run.folder).problems[0]
    began = open_run(run.folder).manifest.boards["pi"]
    assert began.machine.startswith("Raspberry Pi")

    sshd.is_plugged_in = True
    serial_number = (sshd.system / SERIAL_NUMBER).read_text()
    write_files(sshd.system, {SERIAL_NUMBER: "10000000decaf000\0"})
    with pytest.raises(InputError, match="the machine under pi was Raspberry Pi"):
        resume_run(run.folder)

    write_files(sshd.system, {SERIAL_NUMBER: serial_number})
    (problem,) = resume_run(run.folder).problems
    assert "failure_rate is 0.25" in problem
    statuses = [s["status"] for s in samples_of(run) if s["board"] == "pi"]
    assert statuses == ["ok", "connection-lost", "ok", "ok"]


def test_a_board_elsewhere_needs_a_server_that_it_can_reach(
    sshd, rig_file, campaign_file, tmp_path
):
    sshd.move_elsewhere()
    rig = rig_file(pi=sshd.board())
    with pytest.raises(InputError, match="loopback, which pi cannot reach from another machine"):
        run_campaign(campaign_file("handshake"), rig=rig, out=tmp_path / "run")
    checks = {check.name: check for check in diagnose(rig)}
    assert checks["pi: ssh"].detail.startswith("Raspberry Pi 4")
    assert not checks["server"].ok


def test_building_there_survives_a_drop_and_uses_the_boards_compiler(sshd, tmp_path):
    # Its version is this test's own, so that no earlier build is in the cache here.
    version = f"cc (Board {tmp_path}) 12"
    sshd.replace_program(
        "cc",
        f'[ "$1" = --version ] && echo "{version}" && exit\n'
        f'case "$*" in *"-c "*/runtime/pool.c) echo >>{tmp_path}/compiled;; esac\n'
        # The link waits the first time, until the connection is dropped.
        f'case "$*" in *"-o qrig-agent"*) mkdir {tmp_path}/linking 2>&- && sleep 600;; esac\n'
        'exec REAL "$@"',
    )
    board = board_of(**sshd.board())
    board.kind.survey(board)
    image = board.firmware(ImageContents("paper", "none"))

    def drop_while_linking():
        wait_until((tmp_path / "linking").exists)
        sshd.drop()

    threading.Thread(target=drop_while_linking, daemon=True).start()
    try:
        image.build()
        assert (tmp_path / "compiled").read_text() == "\n"
        assert image.compiler_version == version
        assert not list(sshd.cache.glob("ssh/images/*.work"))
        with board.kind.attach("pi", board, io.BytesIO()) as device, device.boot(image) as agent:
            assert agent.greeting["build"] == image.build_id
            assert processes_naming(image.path_there)

        # The board's own cache serves another machine, which has none.
        shutil.rmtree(image.path.parent)
        sshd.replace_program("ninja", "exit 1")
        assert image.build().read_bytes() == Path(image.path_there).read_bytes()

        shutil.rmtree(image.path.parent)
        Path(image.path_there).write_text("damaged")
        with pytest.raises(BoardUnusableError, match="building host-paper-none failed there"):
            image.build()
    finally:
        shutil.rmtree(image.path.parent, ignore_errors=True)
        Path(f"{image.path.parent}.lock").unlink(missing_ok=True)


def test_the_commands_carry_on_past_a_board_that_is_away(sshd, rig_file, tmp_path):
    away = tmp_path / "away"
    away.write_text("ProxyCommand false\nUserKnownHostsFile none\n")
    rig = rig_file(pi=sshd.board(build="copy"), away=sshd.board(ssh_config=str(away)))
    for command, said in (("boards", "Raspberry"), ("flash", "pi has host-fast, build ")):
        done = qrig(command, "--rig", rig)
        assert done.returncode == 1
        assert said in done.stdout
        assert "away: pi cannot be reached" in done.stderr
    with pytest.raises(QrigError, match=r"^away: pi cannot be reached"):
        build_images(rig)
    assert len(list(sshd.cache.glob("ssh/images/*/qrig-agent"))) == 2


@pytest.mark.needs_workload("primitives")
def test_primitives_outlast_a_drop_and_need_no_server(sshd, rig_file, tmp_path, monkeypatch):
    sshd.move_elsewhere()
    campaign = tmp_path / "campaign.toml"
    campaign.write_text(
        'name = "linux"\ntrials = "primitive"\niterations = 4\nboots = 1\n'
        '[matrix]\nalgorithm = "ml-kem-512"\nop = "encaps"\nimplementation = "wolfssl"\n'
    )
    after_samples(monkeypatch, 1, sshd.drop)
    run = run_campaign(campaign, rig=rig_file(pi=sshd.board(build="copy")), out=tmp_path / "run")
    samples = samples_of(run)
    assert [s["status"] for s in samples] == ["ok", "connection-lost", "ok", "ok"]
    assert samples[-1]["governor"] == "ondemand"
    assert list(open_run(run.folder).manifest.libraries) == ["wolfssl"]


@pytest.mark.parametrize(
    ("trial", "matrix"),
    [
        pytest.param(trial, matrix, marks=pytest.mark.needs_workload(workload))
        for workload, trial, matrix in [
            ("primitives", "primitive", 'algorithm = "kyber-512"\nop = "decaps"'),
            ("qkd", "hybrid", 'combiner = "xor"'),
            ("token", "token", 'algorithm = "ecdsa-p384"\nop = "login"'),
        ]
    ],
)
def test_other_applications_run_there_too(sshd, rig_file, campaign_file, tmp_path, trial, matrix):
    campaign = campaign_file(trial, 2, boots=1, matrix=matrix)
    run = run_campaign(campaign, rig=rig_file(pi=sshd.board(build="copy")), out=tmp_path / "run")
    assert [sample["status"] for sample in samples_of(run)] == ["ok"] * 2
    assert "over SSH" in run.report.read_text()


def test_an_outside_application_and_port_are_built_on_the_board(sshd, tmp_path):
    board = LinuxBoard(**sshd.board())
    usual = board.firmware(ImageContents("fast"))
    own = dataclasses.replace(
        usual.image,
        application=outside.application_in(tmp_path / "my code"),
        port=shutil.copytree(usual.image.port, tmp_path / "my-port"),
        contents=outside.CONTENTS,
    )
    image = dataclasses.replace(usual, image=own)
    assert not [
        each for each in image._options_there() if "my code" in each and str(sshd.cache) not in each
    ]
    image.build()
    with board.kind.attach("pi", board, io.BytesIO()) as device, device.boot(image) as agent:
        assert agent.query("sum", expected=outside.SUM)["status"] == "ok"
