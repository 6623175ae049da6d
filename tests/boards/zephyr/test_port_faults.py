"""Ports that are missing, taken, silent or on the move. docs/faults.md lists the faults."""

import fcntl
import os
import re
import signal
import subprocess
import sys
import termios
import threading
import time
import tty

import pytest

from qrig.boards.zephyr.esp32.holders import holders
from qrig.boards.zephyr.esp32.locks import locked
from qrig.boards.zephyr.simulator.terminal import Terminal
from support import cli
from support.lab import at_trials, put_in_flash, simulated_image


def test_a_missing_port_is_named_with_the_ones_that_are_there(lab):
    lab.plug_in(present := lab.board(flashed=False))
    outcome = lab.run(port="/dev/qrig-no-such-port")
    assert (
        f"no port /dev/qrig-no-such-port. These look like boards: {present.port}" in outcome.problem
    )


def test_a_silent_port_is_named(lab):
    wire = lab.board(flashed=False)
    wire.chip.send = lambda data: None
    problem = lab.run(wire).problem
    assert f"nothing answers on {wire.port}: the board stayed silent" in problem
    assert "No serial data received" in problem


def test_a_remote_port_that_refuses_is_named(lab):
    wire = lab.board(flashed=False, remote=True)
    wire.close()
    assert "Connection refused" in lab.run(wire).problem


def test_another_program_holds_the_port(lab):
    wire = lab.board()
    descriptor = os.open(wire.port, os.O_RDONLY | os.O_NOCTTY)
    with subprocess.Popen(["sleep", "600"], stdin=descriptor) as holder:
        os.close(descriptor)
        try:
            outcome = lab.run(wire)
        finally:
            holder.kill()
    assert f"{wire.port} is held by sleep (process {holder.pid})" in outcome.problem
    assert b"esptool" not in outcome.log()


@pytest.mark.parametrize(
    "claim",
    [
        lambda port: fcntl.flock(port, fcntl.LOCK_EX),
        lambda port: fcntl.ioctl(port, termios.TIOCEXCL),
    ],
    ids=["flock", "exclusive"],
)
def test_a_holder_that_shows_only_as_a_refusal(lab, claim):
    near, far = os.openpty()
    try:
        tty.setraw(far)
        claim(far)
        assert f"{os.ttyname(far)} is held by" in lab.run(port=os.ttyname(far)).problem
    finally:
        os.close(near)
        os.close(far)


def test_our_lock_holds_while_the_port_is_closed(lab):
    wire = lab.board()
    rig = lab.rig({"sim": lab.entry(wire)})
    with locked(wire.port, "the port"):
        done = cli.qrig("run", "quick", "--rig", rig)
    assert done.returncode == 1
    assert f"{wire.port} is locked by" in done.stderr
    assert f"(process {os.getpid()})" in done.stderr


def test_no_permission_names_the_group(lab):
    wire = lab.board()
    os.chmod(wire.port, 0)
    group = subprocess.check_output(
        ["stat", "--format=%G", wire.port], text=True, timeout=60
    ).strip()
    # Root gives up its right to ignore permissions.
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*as_a_user, *cli.QRIG, "run", "quick", "--rig", lab.rig({"sim": lab.entry(wire)})]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 1
    assert f"no permission to use {wire.port}. Join the group {group} " in done.stderr


def test_the_first_connection_attempt_fails_and_the_second_works(lab):
    wire = lab.board()
    log = lab.folder / "run-2/logs/board-1-sim.log"

    def send(data):
        if log.exists() and log.read_bytes().count(b"--- esptool") > 1:
            wire.send(data)

    wire.chip.send = send
    outcome = lab.run(wire)
    assert b"Failed to connect" in outcome.log()
    assert (outcome.statuses(), outcome.record()["mac"]) == (["ok"] * 6, "02:00:00:00:00:01")
    assert holders(wire.port, with_servers=True) == []


def test_a_port_that_resets_the_board_when_opened_is_opened_once(lab):
    wire = lab.board(remote=True)
    wire.resets_on_open = True
    outcome = lab.run(wire, {"boots": 3})
    assert (outcome.statuses(), outcome.record()["faults"]) == (["ok"] * 6, [])
    assert wire.connections == 2  # esptool's, to identify the chip, and ours
    assert outcome.log().count(b"--- reset") == 3
    assert b" reboot " not in outcome.log()


@pytest.mark.parametrize("stuck_for", [1, 99])
def test_download_mode_is_named_and_gets_one_more_reset(lab, caplog, stuck_for):
    wire = lab.board(remote=True)
    # From the second boot on.
    at_trials(
        wire, {0}, lambda line: (setattr(wire.lines, "boot_pin_stuck_for", stuck_for), line)[1]
    )
    outcome = lab.run(wire, {"boots": 2})
    assert "is in download mode" in caplog.text
    if stuck_for == 1:
        assert (outcome.statuses(), outcome.log().count(b"--- reset")) == (["ok"] * 6, 3)
    else:
        assert outcome.statuses() == ["ok"] * 3
        assert "is in download mode" in outcome.problem
        assert (outcome.log().count(b"--- reset"), outcome.record()["flashes"]) == (3, 0)


def test_the_port_vanishes_at_reset_and_returns_under_another_name(lab):
    wire, twin = lab.board(), lab.board()
    lab.plug_in(twin)
    location, chip, names = lab.plug_in(wire), wire.chip, [wire.port]
    receive = chip.receive

    def re_enumerate():
        nonlocal wire
        old, lab.usb[1:] = wire, []
        wire = lab.keep(Terminal(chip))
        old.close()
        chip.reset()
        time.sleep(0.3)
        lab.plug_in(wire, location=location)
        names.append(wire.port)

    def receive_or_vanish(data):
        if b" reboot " in data:
            threads.append(threading.Thread(target=re_enumerate))
            threads[-1].start()
        else:
            receive(data)

    threads, chip.receive = [], receive_or_vanish
    twin.chip.receive = lambda data: names.append("the twin was spoken to")
    outcome = lab.run(wire, {"boots": 2})
    for thread in threads:
        thread.join()
    assert (outcome.statuses(), outcome.record()["faults"]) == (["ok"] * 6, [])
    assert len(names) == 3
    assert names[0] != names[1] != names[2]


def test_two_adapters_share_a_serial_number(lab):
    wires = [lab.board(), lab.board(), lab.board()]
    locations = [lab.plug_in(wire, serial="0001") for wire in wires]
    outcome = lab.run_boards(
        {
            "by-mac": lab.entry(usb_serial="0001", mac="02-00-00-00-00-03"),
            "by-mac-alone": lab.entry(mac="02:00:00:00:00:02"),
            "ambiguous": lab.entry(usb_serial="0001"),
        }
    )
    assert [outcome.record(name)["mac"][-1] for name in ("by-mac", "by-mac-alone")] == ["3", "2"]
    assert len(outcome.samples) == 12
    assert "3 ports fit this board" in outcome.problem
    assert "Give its `usb_location` or its `mac`" in outcome.problem
    assert lab.run(usb_serial="0001", usb_location=locations[0]).record()["mac"][-1] == "1"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"mac": "02:00:00:00:00:09"}, "has the MAC 02:00:00:00:00:01, not 02:00:00:00:00:09"),
        ({"platform": "esp32c3_devkitm"}, "but its platform is esp32c3_devkitm"),
    ],
)
def test_another_board_on_the_port_is_never_flashed(lab, settings, cause):
    wire = lab.board(flashed=False)
    assert cause in lab.run(wire, **settings).problem
    assert wire.chip.rom.image == b""


def spoil_writes(wire, count):
    flash, spoilt = wire.chip.rom.flash, []
    digest = flash.md5_stub_response

    def after_a_bad_write(*arguments, **options):
        if len(spoilt) < count:
            spoilt.append(True)
            flash.data[0x2000] ^= 1
        return digest(*arguments, **options)

    flash.md5_stub_response = after_a_bad_write


def test_the_flasher_fails(lab):
    spoil_writes(wire := lab.board(flashed=False), 99)
    outcome = lab.run(wire)
    assert "flashing failed twice: esptool: MD5 of file does not match" in outcome.problem
    _, _, after_the_second = outcome.log().split(b" write-flash ")
    assert b" hello " not in after_the_second


def test_a_failed_flash_is_tried_again_slowly(lab):
    spoil_writes(wire := lab.board(flashed=False), 1)
    outcome = lab.run(wire)
    assert outcome.statuses() == ["ok"] * 6
    assert re.findall(rb"--baud (\d+)", outcome.log()) == [b"921600", b"115200"]


def test_a_board_with_an_older_image_is_flashed_and_never_measured_first(lab):
    image, wire = simulated_image(), lab.board(flashed=False)
    binary = image.path.with_suffix(".bin").read_bytes()
    put_in_flash(wire.chip, binary.replace(image.build_id.encode(), b"0" * 16))
    outcome = lab.run(wire)
    before = outcome.log().partition(b"write-flash")[0]
    assert b"build=0000000000000000" in before
    assert b" handshake " not in before
    assert (outcome.statuses(), wire.chip.rom.image) == (["ok"] * 6, binary)
    assert lab.run(wire).record()["flashes"] == 0


def test_a_hung_board_is_brought_back_by_the_rigs_commands(lab):
    wire, calls = lab.board(), lab.folder / "power"
    script = lab.folder / "cycle power.sh"
    script.write_text(f'#!/bin/sh\necho "$1" >> {calls}\nkill -KILL "$(cat {lab.folder}/pid)"\n')
    script.chmod(0o700)

    def hang(line):
        (lab.folder / "pid").write_text(str(wire.chip.firmware.pid))
        os.kill(wire.chip.firmware.pid, signal.SIGSTOP)
        return b"E: >>> ZEPHYR FATAL ERROR 4: Kernel panic on CPU 0\n"

    at_trials(wire, {4}, hang)
    outcome = lab.run(wire, power_command='"./cycle power.sh" "$HOME; 2"')
    assert outcome.statuses() == ["ok", "ok", "crash", "ok", "ok", "ok"]
    assert calls.read_text() == "$HOME; 2\n"
    assert outcome.record()["flashes"] == 0


def test_a_reset_command_that_fails_is_named(lab):
    outcome = lab.run(lab.board(), reset_command=[sys.executable, "-c", "exit('no relay')"])
    assert re.search(r"(?s)its reset_command failed: .*no relay", outcome.problem)
