"""The scenarios' Python, through an adapter over a simulated board. twister itself is not run."""

import contextlib
import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from qrig.boards.zephyr.images import PORT
from qrig.boards.zephyr.settings import PLATFORMS
from qrig.boards.zephyr.twister import TwisterDevice
from qrig.core import algorithms
from support.lab import PLATFORM, put_in_flash, simulated_image
from support.paths import ROOT
from support.twister_dut import DeviceAdapter

SCENARIOS = yaml.safe_load((PORT / "app/testcase.yaml").read_text())


def run_scenario(lab, wire, image):
    shutil.copytree(image.path.parent, lab.folder / "build/zephyr")
    shutil.copytree(PORT / "app/pytest", lab.folder / "pytest")
    scope = SCENARIOS["common"]["harness_config"]["pytest_dut_scope"]
    options = [f"--device-serial={wire.port}", "--build-dir=build", f"--platform={PLATFORM}"]
    options += ["-p", "support.twister_dut", f"--dut-scope={scope}"]
    return subprocess.run(
        [sys.executable, "-m", "pytest", *options, "pytest"],
        env=os.environ | {"PYTHONPATH": str(ROOT / "tests")},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    ).stdout


@pytest.mark.parametrize(
    "contents", [(), ("ml-kem-512", "ml-dsa-44")], ids=["shared", "per-config"]
)
def test_the_scenario_passes(lab, contents):
    wire, image = lab.board(flashed=False), simulated_image(*contents)
    put_in_flash(wire.chip, image.path.with_suffix(".bin").read_bytes())
    assert "3 passed" in (said := run_scenario(lab, wire, image)), said


def test_the_scenario_fails_on_another_image(lab):
    said = run_scenario(lab, lab.board(), simulated_image("ml-kem-512", "ml-dsa-44"))
    assert ("3 failed" in said, "the board runs build" in said) == (True, True)


def test_a_port_that_vanishes_is_a_lost_console_though_twister_counts_it_as_connected():
    near, far = os.openpty()
    with contextlib.closing(DeviceAdapter(os.ttyname(far))) as dut:
        os.close(near)
        os.close(far)
        assert dut.is_device_connected()
        with pytest.raises(EOFError, match="lost its port"):
            TwisterDevice(dut)._console.write(b"\n")


def test_the_scenarios_name_only_what_exists():
    assert SCENARIOS["common"]["harness"] == "pytest"
    assert SCENARIOS["common"]["platform_allow"] == [*PLATFORMS.values(), "qemu_riscv32"]
    symbols = re.findall(r"^config (\w+)", (PORT / "Kconfig").read_text(), re.M)
    values = {"y", *algorithms.KEY_EXCHANGES, *algorithms.SIGNATURES}
    for scenario in SCENARIOS["tests"].values():
        for symbol, value in (setting.split("=") for setting in scenario["extra_configs"]):
            assert symbol.removeprefix("CONFIG_") in symbols
            assert value.strip('"') in values
