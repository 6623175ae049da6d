"""Boards that crash, garble, leak or keep bad time. docs/faults.md lists the faults."""

import random
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qrig.boards.zephyr.settings import PLATFORMS
from qrig.device import lines, symptoms
from qrig.device.target import targets
from qrig.report import health
from qrig.report.health import health_warnings
from qrig.report.results import load_results
from qrig.store.run_folder import open_run
from support.lab import at_trials, tamper
from support.reports import data_of


def test_a_reboot_is_noticed_by_its_boot_id_alone(lab):
    wire = lab.board()
    hidden, send = [], wire.send

    def reboot_quietly(line):
        hidden.append(True)
        wire.chip.reset()
        return line

    def send_without_signs(data):
        if not (hidden and (b"rst:" in data or b"@0 hello" in data)):
            send(data)

    wire.send = send_without_signs
    at_trials(wire, {3}, reboot_quietly)
    outcome = lab.run(wire, {"timeout_s": 0.5})
    assert outcome.statuses() == ["ok", "ok", "crash", "ok", "ok", "ok"]
    assert outcome.of("sim")[2]["error"] == "the board rebooted during 'handshake'"


def test_a_clean_banner_and_then_bytes_that_are_not_text(lab):
    wire, noise = lab.board(remote=True), bytes(random.Random(0).choices(range(128, 256), k=60))
    tamper(wire, lambda line: noise)
    outcome = lab.run(wire)
    assert "banner was clean, but what followed is not text" in outcome.problem
    assert "crystal (26 or 40 MHz) or baud rate" in outcome.problem
    assert noise in outcome.log()


def test_damaged_replies_never_give_a_wrong_number(lab):
    log_line = b"[00:00:01.000,000] <inf> wifi: connected\r\n"
    damages = [
        lambda line: log_line + line + log_line,
        lambda line: line[:40] + log_line + line[40:],
        lambda line: line[:50],
        lambda line: line[:50] + b"\n",
        lambda line: line.replace(b" time_ns=", b" time_ns=1"),
        lambda line: b"A" + line[1:],
        lambda line: line[:-1] + b"\x0b",
    ]
    wire, truth = lab.board(), []

    def damage(line):
        truth.append(int(lines.decode(line).fields["time_ns"]) / 1000)
        return damages[len(truth) - 1](line)

    at_trials(wire, range(2, 9), damage)
    outcome = lab.run(wire, {"iterations": 7})
    assert [float(sample["time_us"]) for sample in outcome.of("sim")] == truth
    assert (outcome.statuses(), outcome.record()["faults"]) == (["ok"] * 7, [])


def test_a_damaged_command_is_sent_again(lab):
    wire, spoilt = lab.board(), set()
    receive = wire.chip.receive

    def spoil_each_once(data):
        is_first = b" handshake " in data and data not in spoilt
        spoilt.add(data)
        receive(data.replace(b"size=32", b"size=33") if is_first else data)

    wire.chip.receive = spoil_each_once
    outcome = lab.run(wire)
    assert outcome.statuses() == ["ok"] * 6
    assert outcome.log().count(b" garbled ") >= 7


@pytest.mark.parametrize(
    ("rate", "cause"),
    [(1.54, r"runs at 1\.5\d times"), (0.65, r"at 0\.6\d times"), (0, "not advance")],
)
def test_a_wrong_clock_fails_before_any_trial(lab, rate, cause):
    outcome = lab.run(lab.board(clock_rate=rate))
    assert re.search(cause, outcome.problem)
    assert b" handshake " not in outcome.log()


def brown_out(wire):
    def instead(line):
        wire.chip.reset()
        return b"\r\nBrownout detector was triggered\r\n\r\n"

    return instead


def test_a_brownout_at_iteration_37(lab):
    wire = lab.board()
    at_trials(wire, {2 + 37}, brown_out(wire))
    outcome = lab.run(wire, {"iterations": 100})
    assert outcome.statuses() == ["ok"] * 37 + ["brownout"] + ["ok"] * 62
    assert "its power supply sagged" in outcome.of("sim")[37]["error"]
    assert outcome.run.ok


@pytest.mark.parametrize(("every", "cap"), [(1, "5 faults in a row"), (3, "20 faults")])
def test_reboots_are_capped(lab, every, cap):
    wire = lab.board()
    at_trials(wire, range(4, 1000, every), brown_out(wire))
    outcome = lab.run(wire, {"iterations": 100})
    assert f"given up after {cap}: a brownout" in outcome.problem
    assert outcome.statuses()[:2] == ["ok", "ok"]


@pytest.mark.parametrize(
    ("family", "cause"), [("esp32", "load prohibited"), ("esp32c6", "Load access fault")]
)
def test_a_fatal_exception_is_recorded_with_function_names(lab, family, cause):
    wire = lab.board(flashed=False, family=family, crash=5)
    outcome = lab.run(wire, {"iterations": 4}, platform=PLATFORMS[family])
    assert outcome.statuses() == ["ok", "ok", "crash", "ok"]
    error = outcome.of("sim")[2]["error"]
    assert "crashed during 'handshake' in zsock_socket < qr_port_udp_open < " in error
    assert f"({cause}; ZEPHYR FATAL ERROR 0: CPU exception)" in error


# What Zephyr 4.3.0 printed on qemu_riscv32, with fewer registers and with names for addresses.
RISC_V_DUMP = """
 mcause: 5, Load access fault
  mtval: 4
     a0: {qr_port_udp_open:08x}    t0: 80003bb4
     sp: 8000a030
     ra: {qr_entropy_get:08x}
   mepc: {counter:08x}
mstatus: 00001880

call trace:
      0: sp: 8000a030 ra: {counter:08x}
      1: sp: 8000a040 ra: {qr_agent_run:08x}

>>> ZEPHYR FATAL ERROR 0: CPU exception on CPU 0
Current thread: 0x80009128 (unknown)
Halting system"""


@pytest.mark.builds
@pytest.mark.parametrize("innermost", ["qr_pool_extract", "0x0"])
def test_a_risc_v_dump_names_the_fault_before_its_caller(innermost):
    program = targets()["rv32"].image("fast").build()
    listed = subprocess.check_output(["nm", program], text=True, timeout=60)
    at = {name: int(address, 16) + 4 for address, name in re.findall(r"(\w{8}) T (\w+)", listed)}
    dump = RISC_V_DUMP.format(counter=at.get(innermost, 0), **at).splitlines()
    logged = [f"[00:00:00.010,000] \x1b[1;31m<err> os: {line}\x1b[0m\r".encode() for line in dump]
    assert str(symptoms.explain_ending(logged, "now", program)) == (
        f"the board crashed now in {innermost} < qr_entropy_get < qr_agent_run "
        "(Load access fault; ZEPHYR FATAL ERROR 0: CPU exception)"
    )


@pytest.mark.parametrize(
    ("said", "told"),
    [
        (
            " ** FATAL EXCEPTION\n ** CPU 0 EXCCAUSE 20 (inst fetch prohibited)\n"
            " **  PC (nil) VADDR (nil)\nBacktrace:0x400d1234:0x3ffb0000 \n"
            " ** FATAL EXCEPTION\n ** CPU 0 EXCCAUSE 0 (illegal instruction)\n **  PC 0xaaaaaaaa",
            "crashed now in 0x0 < 0x400d1234 (inst fetch prohibited)",
        ),
        (
            "Guru Meditation Error: Core 0 panic'ed (Illegal instruction)\nCore 0 register dump:\n"
            "PC      : 0x40381000  RA      : 0x40049000  SP      : 0x3fcde000",
            "crashed now in 0x40381000 < 0x40049000 (Illegal instruction)",
        ),
        (" mcause: 2, Illegal instruction", "crashed now (Illegal instruction)"),
        ("rst:0xf (LP_BOD_SYS),boot:0xc (SPI_FAST_FLASH_BOOT)", "its power supply sagged"),
    ],
    ids=["nested", "in-the-rom", "cut-short", "c6-brownout"],
)
def test_other_endings_are_read(said, told):
    heard = said.encode().splitlines()
    assert symptoms.ends_the_boot(heard[0], starting=False)
    assert told in str(symptoms.explain_ending(heard, "now", None))


def test_allocation_errors_mark_their_block_and_a_leak_is_reported(lab):
    wire = lab.board(allocation_error=14, leak=48)
    outcome = lab.run(wire, {"iterations": 24, "boots": 2})
    assert outcome.statuses() == ["ok"] * 24
    # Only the first boot, which also proves its reach, opens that many sockets.
    assert [s["block_disturbance"] for s in outcome.of("sim")] == ["allocation-error"] * 12 + [
        ""
    ] * 12
    disturbed, leaking = (data_of(outcome.caveats, kind) for kind in ("disturbance", "leak"))
    ((cell, block),) = disturbed["blocks"]
    assert (disturbed["disturbance"], cell.board, block) == ("allocation-error", "sim", 0)
    assert leaking["rates"] == {cell.name: pytest.approx(48, abs=0.5)}


@pytest.mark.parametrize(
    ("faults", "asked_for"),
    [({"power_save": "stuck"}, None), ({}, True)],
    ids=["stuck", "asked-for"],
)
def test_power_save_is_recorded_and_its_pattern_flagged(lab, faults, asked_for):
    outcome = lab.run(
        lab.board(**faults), {"trials": "request", "iterations": 16}, power_save=asked_for
    )
    assert {sample["power_save"] for sample in outcome.of("sim")} == {"true"}
    assert data_of(outcome.caveats, "beacon-ticks") == {"board": "sim", "power_save": True}


def test_a_healthy_board_raises_no_warning(lab):
    outcome = lab.run(lab.board(), {"trials": ["handshake", "request"], "iterations": 40})
    warnings = health_warnings(load_results(open_run(outcome.run.folder)))
    # Other tests run beside this one.
    assert {(each.data["board"], each.kind) for each in warnings} <= {("other", "busy-machine")}


@given(st.integers(0, 2**32))
def test_noise_is_neither_a_leak_nor_a_beacon(seed):
    rng = random.Random(seed)
    blocks = [[rng.randrange(40_000, 41_000) for _ in range(20)] for _ in range(5)]
    assert health.leak(blocks) is None
    leaking = [[used + 1000 * step for step, used in enumerate(block)] for block in blocks]
    assert health.leak(leaking) == pytest.approx(1000, abs=55)
    arrivals = sorted(rng.randrange(10**7) for _ in range(40))
    assert not health.arrives_on_ticks(arrivals)
    assert health.arrives_on_ticks([at - at % 102_400 + rng.randrange(9000) for at in arrivals])
