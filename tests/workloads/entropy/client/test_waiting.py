"""The split of a span into computing and waiting, from the firmware to the report."""

import json
import re
import time

import pytest

from qrig.core.paths import TARGETS
from qrig.report.plots.canvas import render
from qrig.workloads.entropy.sampler import outcome
from support.reports import exhibits
from support.runs import handshake, made_up_run
from support.udp import relay

CELL = handshake("ml-kem-512", "ml-dsa-44")
DELAY_US = 200_000


def sample_of(board, trial, cell=CELL, **arguments):
    reply = board.agent.ask(trial, {"size": 32, **arguments}, 60)
    cost = "instructions" if board.target == "rv32" else "time_us"
    return outcome.columns(cell, reply, cost=cost, aes_hardening=False)


def slow_network():
    """It holds up the first datagram of each of the client's flights."""
    last = ["down"]

    def delayed(direction, datagram):
        if (last.pop(), direction) == ("down", "up"):
            time.sleep(DELAY_US / 1e6)
        last.append(direction)
        return datagram

    return delayed


@pytest.mark.parametrize(("trial", "round_trips"), [("handshake", 3), ("request", 1)])
def test_a_slow_network_counts_as_waiting(boot, server, pki, trial, round_trips):
    board = boot()
    with relay(server.coaps_port, change=slow_network()) as (port, _):
        board.trust(pki, port)
        sample = sample_of(board, trial)
    assert sample["status"] == "ok"
    assert sample["waiting_us"] / DELAY_US == pytest.approx(round_trips, abs=0.7)
    assert 0 < sample["computing_us"] < DELAY_US
    assert sample["computing_us"] + sample["waiting_us"] == pytest.approx(sample["time_us"])


def test_there_is_no_split_without_time_or_without_a_server(boot, server, pki):
    emulated = boot("rv32")
    emulated.trust(pki, server.coaps_port)
    pool = handshake(None, None, verify=None).but(trial="pool")
    for sample in (sample_of(emulated, "handshake"), sample_of(boot(), "pool", pool, op="both")):
        assert sample["status"] == "ok"
        assert not [column for column in sample if column.startswith(("waiting", "computing"))]


def test_the_longest_reply_fits_the_line(boot, server, pki):
    board = boot()
    board.trust(pki, server.coaps_port, "x25519-ml-kem-768", "ecdsa-p256")
    reply = board.agent.ask("handshake", {"size": 32}, 60)
    # Two whole timeouts of 600 s take 13 digits. Only boards with a radio have the last two.
    widths = {key: 13 if key.endswith("_ns") else max(7, len(text)) for key, text in reply.items()}
    widths |= {"status": 21, "source": 23, "arrived_at_us": 13, "system_heap_free": 7}
    length = len(f"@{2**32} done boot={2**32}") + sum(len(k) + 2 + n for k, n in widths.items())
    room = re.search(r"QR_LINE_MAX = (\d+)", (TARGETS / "runtime/agent/line.h").read_text())
    assert length <= int(room[1])


def test_the_exhibit_shows_the_means_of_valid_samples(tmp_path):
    run = made_up_run(tmp_path, {CELL: [1] * 9 + ["timeout"]})
    samples = [json.loads(line) for line in run.samples.read_text().splitlines()]
    assert exhibits(run, "waiting") == []

    for sample in samples:
        sample |= {"computing_us": 3000, "waiting_us": 9000 if sample["status"] == "ok" else 1e7}
    run.samples.write_text("".join(f"{json.dumps(sample)}\n" for sample in samples))
    ((plot, table),) = ((each.plot, each.table) for each in exhibits(run, "waiting"))
    (row,) = table.groups["handshake, fast profile, in ms"]
    assert row.fields[1:] == ["9", "12.00", "3.000", "all equal", "9.000", "all equal", "75.0%"]
    bars = plot.draw().axes[0].patches
    assert [(bar.get_x(), bar.get_width()) for bar in bars] == [(0, 3), (3, 9)]
    assert b"75.0% waiting" in render(plot, "svg")
