"""The agent's side of the line protocol."""

import random
import time

import pytest

from qrig.device import lines


def exchange(board, raw):
    board.console.write(raw)
    received, deadline = b"", time.monotonic() + 60
    while not received.endswith(b"\n") and time.monotonic() < deadline:
        received += board.console.read(deadline)
    return lines.decode(received)


def test_a_repeated_command_is_answered_but_not_run_again(board, server):
    board.configure(server.coap_port, "none", "")
    command = lines.encode(900, "request", {"size": 32})
    first = exchange(board, command)
    assert first.fields["status"] == "ok"
    assert exchange(board, command) == first


def test_damaged_lines_are_never_run(board):
    good, chance = lines.encode(900, "pool", {"op": "both", "size": 32}), random.Random(1)
    damaged = [b"x" * 5000 + b"\n", b"@\n", good[:-5] + b"\n", lines.encode(0, "hello", {})]
    for _ in range(100):
        line = bytearray(good)
        line[chance.randrange(len(good) - 1)] ^= 1 << chance.randrange(8)
        if b"\n" not in line[:-1] and b"\r" not in line:
            damaged.append(bytes(line))
    assert {exchange(board, line).word for line in damaged} == {"garbled"}
    assert exchange(board, good.replace(b"\n", b"\r\n")).fields["status"] == "ok"


@pytest.mark.parametrize(
    ("verb", "arguments"),
    [
        ("dance", {}),
        ("handshake", {}),
        ("pool", {"op": "stir"}),
        *(("pool", {"op": "both", "size": size}) for size in (15, 257, -1, "", "x", 2**64 + 32)),
        ("ca", {"offset": 1, "hex": "00"}),
        ("ca", {"offset": 0, "hex": "0"}),
        ("ca", {"offset": 0, "hex": "zz"}),
        ("configure", {"address": "7f00"}),
        ("time", {"unix": 2**63}),
    ],
)
def test_bad_arguments(boot, verb, arguments):
    assert boot().run(verb, **arguments)["status"] == "bad-argument"


def test_a_ca_cannot_overrun_its_buffer(boot):
    board = boot()
    statuses = [board.run("ca", offset=at, hex="ab" * 256)["status"] for at in range(0, 8448, 256)]
    assert statuses == ["ok"] * 32 + ["bad-argument"]


def test_each_boot_has_its_own_id(boot):
    assert len({boot(target).agent.boot_id for target in ("host", "rv32") * 2}) == 4
