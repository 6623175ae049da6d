import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import c_programs


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    program = c_programs.standalone(
        tmp_path_factory.mktemp("c"), "arena_driver", "runtime/arena/arena.c"
    )

    def replay(steps, heap):
        script = "".join(f"{slot} {size}\n" for slot, size in steps)
        output = subprocess.check_output([program, str(heap)], input=script, text=True, timeout=60)
        *offsets, needed = map(int, output.split())
        return offsets, needed

    return replay


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 500)), min_size=1, max_size=60))
def test_the_rv32_allocator_never_overlaps_blocks_and_knows_its_need(arena, steps):
    offsets, needed = arena(steps, 100_000)
    live, upcoming = {}, iter(offsets)
    for slot, size in steps:
        if live.pop(slot, None) is None:
            start = next(upcoming)
            assert all(
                start + size <= other.start or other.stop <= start for other in live.values()
            )
            live[slot] = range(start, start + size)
    assert arena(steps, needed) == (offsets, needed)
    # Once everything is freed, the gaps have merged back into one.
    assert arena([*steps, *((slot, 0) for slot in live), (0, needed)], needed)[0][-1] == 0
