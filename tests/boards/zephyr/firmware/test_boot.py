"""What the port does about the ways in which an ESP32 and its drivers start."""

import os
import subprocess

import pytest

from qrig.device import lines
from support.zephyr_workspace import ESP32

from .test_agent import NETWORK, join

pytestmark = pytest.mark.builds

JOIN_NO_ADDRESS = 5


def test_a_command_that_came_before_the_boot_does_not_leave_the_console_deaf(agent):
    typed = b"".join(lines.encode(number, "hello", {}) for number in range(1, 9))
    reading, writing = os.pipe()
    os.write(writing, typed)
    os.close(writing)
    with open(reading, "rb") as console:
        said = subprocess.check_output([agent.out / "zephyr.bin"], stdin=console, timeout=30)
    assert b"@8 done" in said


def test_an_early_esp32_starts(start):
    console = start(chip_revision=1)
    console.wait_for("chip revision (1)")
    console.wait_for("@0 hello", seconds=30)


def test_no_dhcp_is_not_blamed_on_the_password(start):
    reply = join(start(dhcp=0, **NETWORK), timeout_ms=1500)
    assert (reply["status"], reply["detail"]) == ("no-wifi", JOIN_NO_ADDRESS)


@pytest.mark.parametrize(
    ("setting", "source", "complaint"),
    [
        ("ESP32_WIFI_STA_AUTO_DHCPV4=y", "wifi.c", "runs DHCP itself"),
        ("COMMON_LIBC_MALLOC_ARENA_SIZE=-1", "heap.c", "malloc has the RAM that is left"),
    ],
)
def test_a_setting_that_would_clash_stops_the_build(workspace, setting, source, complaint):
    name, value = setting.split("=")
    options = {f"CONFIG_{name}": value, "CONFIG_QRIG_HEAP_SIZE": 0}
    assert workspace.configure("app", board=ESP32, **options).returncode == 0
    target = f"modules/qrig/port/CMakeFiles/qrig_port.dir/src/{source}.o"
    command = ["ninja", "-C", workspace.folder / "build", target]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode != 0
    assert complaint in done.stdout


def test_the_longest_flight_in_the_smallest_datagrams_is_not_lost(lab):
    largest = {"kex": "ml-kem-1024", "sig": "ml-dsa-87", "verify": True, "profile": "fast"}
    outcome = lab.run_boards({"sim": lab.entry(lab.board())}, {"mtu": 576, "matrix": largest})
    assert {(each["status"], each["retransmissions"]) for each in outcome.samples} == {("ok", "0")}
