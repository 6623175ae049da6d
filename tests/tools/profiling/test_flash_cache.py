"""The cache model, against cases worked out by hand and against a plain second model."""

import random

import pytest

from qrig.tools.profiling import calls
from qrig.tools.profiling.flash_cache import FlashCache
from qrig.tools.profiling.qemu_log import Block, Ending

CALL, RETURN, _, READ = Ending
# Addresses this far apart share a set: there are 64 sets of 32-byte lines.
WAY = 2048


def misses(fetches):
    cache = FlashCache()
    return [cache.fetch(start, end) for start, end in fetches]


def in_one_set(*tags):
    return misses((tag * WAY, tag * WAY + 2) for tag in tags)


@pytest.mark.parametrize(
    ("start", "end", "lines"), [(0, 2, 1), (0, 32, 1), (0, 34, 2), (30, 34, 2), (32, 128, 3)]
)
def test_each_line_that_a_fetch_touches_misses_once(start, end, lines):
    assert misses([(start, end)] * 2) == [lines, 0]


def test_a_loop_of_16_kb_fits():
    assert misses([(0, 16384)] * 3) == [512, 0, 0]


def test_one_line_more_spoils_the_nine_lines_of_its_set():
    assert misses([(0, 16384 + 32)] * 3) == [513, 9, 9]


def test_one_way_more_spoils_every_line():
    assert misses([(0, 16384 + WAY)] * 3) == [576] * 3


def test_the_least_recently_used_line_goes_and_not_the_oldest():
    assert in_one_set(*range(8), 0, 8, 0, 1) == [*[1] * 8, 0, 1, 0, 1]


def plain_misses(fetches):
    """Goes byte by byte, and keeps the time of each line's last use instead of an order."""
    last_use, now, counts = {}, 0, []
    for start, end in fetches:
        counts.append(0)
        for address in range(start, end):
            index, tag = address >> 5 & 63, address >> 11
            held = last_use.setdefault(index, {})
            if tag not in held:
                counts[-1] += 1
                if len(held) == 8:
                    del held[min(held, key=held.get)]
            held[tag] = now = now + 1
    return counts


@pytest.mark.parametrize("kilobytes", [17, 24, 64, 512])
@pytest.mark.parametrize("seed", range(3))
def test_random_traces_miss_as_in_a_plain_model(seed, kilobytes):
    seeded = random.Random(seed)
    starts = [0x80000000 + seeded.randrange(0, 1024 * kilobytes, 2) for _ in range(4000)]
    fetches = [(start, start + seeded.randrange(2, 120, 2)) for start in starts]
    expected = plain_misses(fetches)
    assert misses(fetches) == expected
    lines = {address >> 5 for fetch in fetches for address in range(*fetch)}
    assert sum(expected) > len(lines), "no line was displaced and needed again"
    assert 0 in expected


def test_a_span_starts_empty_and_leaves_out_the_bridge():
    span = [
        Block(0, 4, 1, "qr_trial_x", CALL),
        Block(64, 68, 1, "qr_span_start", READ),
        Block(68, 70, 1, "qr_span_start", RETURN),
        Block(4, 8, 1, "qr_trial_x", CALL),
        Block(128, 200, 18, "worker", RETURN),
        Block(8, 12, 1, "qr_trial_x", CALL),
        Block(128, 200, 18, "worker", RETURN),
        Block(12, 16, 1, "qr_trial_x", CALL),
        Block(256, 260, 1, "qr_bridge_call", READ),
        Block(260, 400, 35, "qr_bridge_call", READ),
        Block(400, 402, 1, "qr_bridge_call", RETURN),
        Block(16, 20, 1, "qr_trial_x", READ),
        Block(20, 100, 20, "qr_trial_x", None),
    ]
    # The first span stands for a warm-up.
    costs = calls.follow(span * 2, ()).costs
    assert {cost.stack[-1]: cost.misses for cost in costs} == {
        "qr_span_start": 1,
        "qr_trial_x": 1,
        "worker": 3,
        "qr_bridge_call": 2,
    }
