"""Adding to samples how long the programs behind them were ready to run, and had no processor."""

import contextlib
import os
from collections.abc import Iterator, Sequence

from qrig.core.cell import Cell
from qrig.core.processes import Child
from qrig.runner.sampler import Recorder
from qrig.store.samples import Sample


def _threads(*, with_ours: bool) -> Iterator[str]:
    """Those of the board, and of the servers and relays that it may be waiting for."""
    if with_ours:
        yield "/proc/thread-self"
    for pid in Child.running():
        with contextlib.suppress(OSError):
            yield from (f"/proc/{pid}/task/{each}" for each in os.listdir(f"/proc/{pid}/task"))


def _waits_ns(*, with_ours: bool) -> dict[str, int]:
    waits = {}
    for thread in _threads(with_ours=with_ours):
        # The thread may have ended, or the kernel may keep no such count.
        with contextlib.suppress(OSError), open(f"{thread}/schedstat", "rb", buffering=0) as file:
            _running, waiting, _turns = file.read().split()
            waits[thread] = int(waiting)
    return waits


def with_cpu_waits(record: Recorder, *, harness_takes_part: bool) -> Recorder:
    """Read between commands, so a figure covers the sample's span and a little on either side."""
    before = _waits_ns(with_ours=harness_takes_part)

    def record_with_waits(cell: Cell, samples: Sequence[Sample], is_warmup: bool) -> None:
        nonlocal before
        if now := _waits_ns(with_ours=harness_takes_part):
            waited_ns = sum(max(0, ns - before.get(thread, 0)) for thread, ns in now.items())
            samples = [sample | {"cpu_wait_us": round(waited_ns / 1000)} for sample in samples]
        record(cell, samples, is_warmup)
        before = _waits_ns(with_ours=harness_takes_part)

    return record_with_waits
