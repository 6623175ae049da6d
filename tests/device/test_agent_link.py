"""The harness's side of the console, with faults put between it and a real board."""

import dataclasses
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import qrig
from qrig.core.cell import Cell
from qrig.device import lines
from qrig.device.agent import Agent
from qrig.device.faults import BoardFaultError
from qrig.device.target import targets
from qrig.device.transcript import Transcript
from qrig.workloads.entropy.sampler import outcome
from support.cli import exported
from support.reports import caveats, kinds

POOL = {"op": "extract", "size": 32}


class Tampered:
    """Passes the first reply through `change`, a whole line at a time."""

    def __init__(self, console, change):
        self.console, self.change, self.line = console, change, b""
        self.write = console.write

    def read(self, deadline):
        self.line += self.console.read(deadline)
        if not self.line.endswith(b"\n"):
            return b""
        line, self.line, change, self.change = self.line, b"", self.change, bytes
        return change(line)


def tampered(board, change):
    board.agent.transcript = Transcript(Tampered(board.console, change), io.BytesIO())
    return board.agent


@pytest.mark.parametrize(
    "change",
    [
        lambda line: line.replace(b"instructions=", b"instructions=1"),
        lambda line: line[:30] + b"\n",
        lambda line: b"boot noise \xff\xfe\n[wifi] up " + line,
        lambda line: line[:20] + b"[wifi] up\n" + line[20:],
        lambda line: (
            lines.encode(1, "done", lines.decode(line).fields | {"instructions": 1}) + line
        ),
    ],
    ids=["changed", "cut", "noise-before", "noise-inside", "stale"],
)
def test_damage_never_gives_a_wrong_number(boot, change):
    board = boot("rv32")
    truth = board.agent.ask("pool", POOL, 60)["instructions"]
    assert tampered(board, change).ask("pool", POOL, 60)["instructions"] == truth


def test_a_reply_that_is_lost_whole_is_asked_for_once_the_span_must_be_over(boot):
    assert tampered(boot("rv32"), lambda line: b"").ask("pool", POOL, 2)["status"] == "ok"


def test_silence_and_reboots_are_faults(boot):
    deaf = tampered(boot("rv32"), bytes)
    deaf.transcript.console.write = lambda data: None
    with pytest.raises(BoardFaultError, match=r"did not answer 'pool' in 0.3 s"):
        deaf.ask("pool", POOL, 0.3)
    with pytest.raises(BoardFaultError, match="rebooted"):
        tampered(boot(), lambda line: lines.encode(0, "hello", {})).ask("pool", POOL, 60)


def test_another_image_is_never_measured(boot):
    with pytest.raises(BoardFaultError, match=r"runs build .*, not 0000"):
        Agent(boot().console, io.BytesIO()).start("0000")


@pytest.mark.builds
def test_a_board_that_never_boots_is_given_up_and_the_others_carry_on(tmp_path, monkeypatch):
    host = targets()["host"]
    broken = dataclasses.replace(host, boot=lambda _, heap, log: host.boot("false", heap, log))
    monkeypatch.setitem(targets(), "host", broken)
    run = qrig.run_campaign("quick", only="pool", iterations=5, out=tmp_path)
    assert run.problems == (
        "host was given up after 5 faults in a row: the board exited with status 1; see its log",
    )
    assert [sample["board"] for sample in exported(tmp_path)] == ["rv32"] * 15
    assert "incomplete" in kinds(caveats(run.folder))


def test_the_harness_checks_the_group_even_if_the_firmware_says_ok():
    cell = Cell(
        board="b", target="host", trial="handshake", kex="ml-kem-512", sig="ed25519", profile="fast"
    )
    reply = {"status": "ok", "negotiated_kex": "p256", "negotiated_sig": "ed25519"}
    sample = outcome.columns(cell, reply, cost="time_us", aes_hardening=False)
    assert (sample["status"], sample["error"]) == (
        "wrong-group",
        "the session used the key exchange p256",
    )


@given(
    st.integers(0, 2**32 - 1),
    st.dictionaries(st.from_regex(r"[a-z_]+", fullmatch=True), st.integers().map(str)),
    st.data(),
)
def test_a_line_survives_whole_or_not_at_all(sequence, fields, data):
    raw = bytearray(lines.encode(sequence, "done", fields))
    assert lines.decode(bytes(raw)) == (sequence, "done", fields)
    raw[data.draw(st.integers(0, len(raw) - 2))] ^= data.draw(st.integers(1, 255))
    assert lines.decode(bytes(raw)) is None
