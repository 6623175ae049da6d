"""The processor's state: reading it, reporting it, and carrying it through an export."""

import contextlib
import io
import threading
import time

import pytest

from qrig.api.runs import run_campaign
from qrig.boards.host import gauges as gauges_module
from qrig.boards.host.gauges import Gauges, columns
from qrig.boards.host.shell import BASH
from qrig.runner.conditions import with_conditions
from qrig.store.export import export
from qrig.store.run_folder import open_run
from qrig.store.samples import read_samples
from qrig.tools.importing.api import import_run
from support.reports import caveats, kinds
from support.sshd import write_files

COUNTER = "sys/devices/system/cpu/cpu1/thermal_throttle/core_throttle_count"
FLAGS = "sys/devices/platform/soc/soc:firmware/get_throttled"
ALARM = "sys/class/hwmon/hwmon1/in0_lcrit_alarm"
CALM_PI = {FLAGS: "0\n", ALARM: "0\n", "sys/class/hwmon/hwmon1/name": "rpi_volt\n"}
LAPTOP = {
    "sys/devices/system/cpu/cpufreq/policy0/scaling_governor": "performance\n",
    "sys/devices/system/cpu/cpufreq/policy0/scaling_cur_freq": "400000\n",
    "sys/devices/system/cpu/cpufreq/policy1/scaling_governor": "performance\n",
    "sys/devices/system/cpu/cpufreq/policy1/scaling_cur_freq": "3899820\n",
    "sys/class/thermal/thermal_zone0/type": "iwlwifi_1\n",
    "sys/class/thermal/thermal_zone0/temp": "99000\n",
    "sys/class/hwmon/hwmon3/name": "coretemp\n",
    "sys/class/hwmon/hwmon3/temp1_input": "-1500\n",
    COUNTER: "17\n",
}
STATE = {"temperature_c": -1.5, "cpu_mhz": 3900, "governor": "performance", "throttled": False}


@pytest.fixture
def system(tmp_path, monkeypatch):
    monkeypatch.setenv("QRIG_SYSTEM_ROOT", str(tmp_path / "system"))
    return tmp_path / "system"


def test_throttling_counts_once_and_only_from_the_start(system):
    write_files(system, LAPTOP)
    with contextlib.closing(Gauges(BASH)) as gauges:
        gauges.start()
        assert gauges.read() == STATE
        write_files(system, {COUNTER: "18\n"})
        assert [gauges.read()["throttled"] for _ in range(2)] == [True, False]


@pytest.mark.parametrize(("file", "dip"), [(FLAGS, "50000"), (ALARM, "1")])
def test_a_dip_that_the_kernel_has_cleared_again_is_seen(system, file, dip):
    write_files(system, CALM_PI)
    with contextlib.closing(Gauges(BASH)) as gauges:
        gauges.start()
        write_files(system, {file: f"{dip}\n"})
        time.sleep(1.5)  # less than the kernel shows it for
        write_files(system, {file: "0\n"})
        assert [gauges.read().get("throttled") for _ in range(2)] == [True, False]


@pytest.mark.parametrize("missing", [FLAGS, ALARM])
def test_one_calm_file_alone_does_not_rule_a_dip_out(system, missing):
    write_files(system, {file: text for file, text in CALM_PI.items() if file != missing})
    with contextlib.closing(Gauges(BASH)) as gauges:
        gauges.start()
        assert gauges.read() == {}


def test_dips_in_every_period_of_the_kernel_are_not_taken_for_an_old_one(system):
    write_files(system, {FLAGS: "50000\n"})
    with contextlib.closing(Gauges(BASH)) as gauges:
        gauges.start()
        assert gauges.read() == {"throttled": True}


@pytest.mark.parametrize("broke_off", [True, False])
def test_a_dip_between_boots_counts_only_if_it_may_be_the_last_boots(
    system, monkeypatch, broke_off
):
    monkeypatch.setattr(gauges_module, "_KERNEL_LAG_SECONDS", 0)
    write_files(system, CALM_PI)
    with contextlib.closing(Gauges(BASH)) as gauges:
        gauges.start()
        gauges.read(is_last=not broke_off)
        write_files(system, {FLAGS: "50000\n"})
        gauges.start()
        write_files(system, {FLAGS: "0\n"})
        assert [gauges.read()["throttled"] for _ in range(2)] == [broke_off, False]


def test_a_dip_in_the_last_sample_is_waited_for(system):
    write_files(system, {FLAGS: "0\n"})
    kept = []
    with contextlib.closing(Gauges(BASH)) as gauges:
        record = with_conditions(lambda _, new, __: kept.extend(new), gauges, *[lambda: True] * 2)
        (kernel := threading.Timer(1, write_files, [system, {FLAGS: "50000\n"}])).start()
        record(None, [{"status": "ok"}], False)
        kernel.join()
    assert kept == [{"status": "ok", "throttled": True}]


def test_vcgencmd_serves_where_there_is_no_file(system, tmp_path, monkeypatch):
    write_files(tmp_path, {"vcgencmd": "#!/bin/sh\necho throttled=0x50005\n"})
    (tmp_path / "vcgencmd").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    with contextlib.closing(Gauges(BASH)) as gauges:
        gauges.start()
        assert gauges.read() == {"throttled": True}


@pytest.mark.parametrize(
    ("before", "now", "throttled"),
    [
        ("0", "0", False),
        ("50000", "50000", None),  # a further dip would not show
        ("0", "20000", True),
        ("50005", "50000", True),
        ("50000", "50005", True),
        ("0", "error", None),
    ],
)
def test_vcgencmds_flags(before, now, throttled):
    assert columns({"throttled": [before]}, {"throttled": [now]}).get("throttled") is throttled


@pytest.mark.builds
def test_what_the_system_does_not_tell_is_unknown(system, rig_file, campaign_file, tmp_path):
    write_files(system, {name: text for name, text in LAPTOP.items() if "hwmon" in name})
    rig = rig_file(here={"target": "host"})
    run = run_campaign(campaign_file("refill", 2, 1), rig=rig, out=tmp_path / "run")
    *_, last = read_samples(open_run(run.folder).samples)
    assert last.keys() & STATE == {"temperature_c"}
    assert (
        "Governor: unknown. Clock between samples: unknown. Temperature: −1.5 °C. "
        "Throttling: unknown."
    ) in " ".join(run.report.read_text().split())


@pytest.mark.builds
def test_the_state_survives_an_export(system, rig_file, campaign_file, tmp_path):
    write_files(system, LAPTOP)
    rig = rig_file(here={"target": "host"})
    run = run_campaign(campaign_file("refill", 2, 1), rig=rig, out=tmp_path / "run")
    export(open_run(run.folder), text := io.StringIO())
    (tmp_path / "export.csv").write_text(text.getvalue())
    import_run(tmp_path / "export.csv", tmp_path / "again")

    again = open_run(tmp_path / "again")
    *_, last = read_samples(again.samples)
    assert {key: last[key] for key in STATE} == STATE
    assert not {"throttled", "governor"} & set(kinds(caveats(again)))
