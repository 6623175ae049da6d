"""Adding the processor's state to samples, read while the agent is idle between two of them."""

import time
from collections.abc import Callable, Sequence

from qrig.core.cell import Cell
from qrig.device.faults import CONNECTION_LOST
from qrig.device.target import Gauges
from qrig.runner.sampler import Recorder
from qrig.store.samples import Sample

# A reading leaves the caches colder for the next sample, so few samples should follow one.
_SECONDS_BETWEEN_READINGS = 3


def with_conditions(
    record: Recorder,
    gauges: Gauges,
    is_block_over: Callable[[], bool],
    is_last_block: Callable[[], bool],
) -> Recorder:
    """Only the sample before a reading gets it: a block's last, and one every few seconds."""
    gauges.start()

    def record_with_conditions(cell: Cell, samples: Sequence[Sample], is_warmup: bool) -> None:
        try:
            if samples and not is_warmup and samples[-1]["status"] != CONNECTION_LOST:
                is_due = time.monotonic() - gauges.read_at > _SECONDS_BETWEEN_READINGS
                is_over = is_block_over() or bool(samples[-1].get("skipped"))
                if is_due or is_over:
                    state = gauges.read(is_last=is_over and is_last_block())
                    samples = [*samples[:-1], samples[-1] | state]
        finally:
            record(cell, samples, is_warmup)

    return record_with_conditions
