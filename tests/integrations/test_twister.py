"""The scenarios' Python, through an adapter over a simulated board. twister itself is not run."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from qrig.boards.zephyr.images import APPLICATION, PORT
from qrig.boards.zephyr.target import PLATFORMS
from qrig.core import algorithms
from support.lab import PLATFORM, put_in_flash, simulated_image


def run_scenario(lab, wire, image):
    shutil.copytree(image.path.parent, lab.folder / "build/zephyr")
    shutil.copytree(APPLICATION / "pytest", lab.folder / "pytest")
    env = {"DUT_PORT": wire.port, "DUT_BUILD": "build", "DUT_PLATFORM": PLATFORM}
    env["PYTHONPATH"] = str(Path(__file__).parents[1])
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "support.twister_dut", "pytest"],
        env=os.environ | env,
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


def test_the_scenarios_name_only_what_exists():
    scenarios = yaml.safe_load((APPLICATION / "testcase.yaml").read_text())
    assert scenarios["common"]["harness"] == "pytest"
    assert scenarios["common"]["platform_allow"] == [*PLATFORMS.values(), "qemu_riscv32"]
    symbols = re.findall(r"^config (\w+)", (PORT / "Kconfig").read_text(), re.M)
    values = {"y", *algorithms.KEY_EXCHANGES, *algorithms.SIGNATURES}
    for scenario in scenarios["tests"].values():
        for symbol, value in (setting.split("=") for setting in scenario["extra_configs"]):
            assert symbol.removeprefix("CONFIG_") in symbols
            assert value.strip('"') in values
