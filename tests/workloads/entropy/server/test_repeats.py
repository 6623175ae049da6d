"""Sources that loop."""

import contextlib
import os
import random
import subprocess
import threading

import numpy as np
import pytest

from support import c_programs, cli
from support.service import get, metrics

CHUNK, MIB = 4096, 1 << 20
# A source is healthy again after the start-up test, a chunk to serve, and one to vouch for it.
RECOVERY = "+" * 6


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    program = c_programs.standalone(tmp_path_factory.mktemp("repeats"), "repeats_driver")
    return lambda data, *openings: subprocess.check_output(
        [program, *map(str, openings)], input=data, timeout=60
    ).decode()


def noise(count, seed=0):
    return np.random.default_rng(seed).bytes(count)


def looped(block, count, start=0):
    return (block * (2 + count // len(block)))[start : start + count]


def cases():
    seeded = random.Random(1)
    edges = [1, 255, 1001, 2048, 3840, 3841, 4095, 4096, 4097, 6000, 65537]
    # The repeat begins at the very end of a chunk, at the very start, and anywhere.
    for period in edges:
        yield from ((period, (at - period) % CHUNK) for at in (-1, 0, seeded.randrange(CHUNK)))
    for _ in range(20):
        yield int(2 ** seeded.uniform(8, 20)), seeded.randrange(9 * CHUNK)
    yield from ((4 * MIB - 1, 2049), (4 * MIB, CHUNK - 1), (16 * MIB, 1))


def test_a_loop_fails_while_its_first_repeated_byte_is_held_back_and_until_it_ends(verdicts):
    for period, lead in cases():
        block, seeded = noise(period, 1), random.Random(period)
        data = noise(lead) + looped(block, period + 20 * CHUNK)
        data = data[: len(data) - len(data) % CHUNK]
        # A device that is not read for a while drops bytes, and goes on from anywhere.
        for _ in range(10):
            start = seeded.randrange(period)
            data += looped(
                block[start : start + 8 * CHUNK] + block[: min(start, 8 * CHUNK)], 8 * CHUNK
            )
        said = verdicts(data + noise(8 * CHUNK, 2))
        first, began = said.index("-"), (lead + period) // CHUNK
        assert first in (began, began + 1), (period, lead)
        assert RECOVERY not in said[first:-8], (period, lead)
        assert said.endswith("+" * 8), (period, lead)


def test_a_loop_is_found_after_the_memory_has_come_round_and_so_is_an_old_opening(verdicts):
    data = noise(20 * MIB)
    again = [data[at : at + CHUNK] for at in (5 * MIB + 77, 20 * MIB - CHUNK - 9, 0, MIB)]
    assert verdicts(data + b"".join(again), 0) == "+" * (20 * MIB // CHUNK) + "---+"


def test_a_source_with_the_least_entropy_that_can_be_claimed_raises_no_alarm(verdicts):
    bits = np.random.default_rng(3).random(4 * MIB) > 2**-0.5
    assert set(verdicts(bits.tobytes())) == {"+"}


@pytest.mark.parametrize("period", [1001, 4097, 65537, 4 * MIB - 3])
def test_the_server_serves_no_more_than_one_period_and_stays_failed(serve, tmp_path, period):
    os.mkfifo(pipe := tmp_path / "pipe")
    block = looped(noise(period), period * (1 + CHUNK // period))

    def feed():
        with contextlib.suppress(BrokenPipeError), open(pipe, "wb", buffering=0) as end:
            while True:
                end.write(block)

    threading.Thread(target=feed, daemon=True).start()
    server, served = serve(source=f"device:{pipe}"), 0
    while get(server, "/healthz").status == 200:
        served += 32768 * (get(server, "/entropy?bytes=32768").status == 200)
        assert served < period * 7 / 8
    assert served > period * 3 / 4 - 200_000
    read = metrics(server)["qrig_source_read_bytes_total"]
    cli.wait_until(lambda: metrics(server)["qrig_source_read_bytes_total"] > read + CHUNK, 20)
    assert get(server, "/healthz").json["state"] == "unhealthy"
    assert serve.log.read_text().endswith("unhealthy: the repeated block test failed\n")
