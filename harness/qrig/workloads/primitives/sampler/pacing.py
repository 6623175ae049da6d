"""How many operations each command runs, and when a block has had its time."""

import math
import time

from qrig.workloads.primitives.planner import PrimitivesPlanner

# A process that has just woken has cold caches and vector units. This much work warms them.
_LEAD_IN_US = 2000
_MOST_IN_A_BURST = 10_000_000
_MOST_IN_A_BATCH = 50
_BATCH_SECONDS = 0.5


class Pacer:
    """Sizes come from earlier commands only, so they cannot favour slow or quick samples."""

    def __init__(self, planner: PrimitivesPlanner, *, is_timed: bool) -> None:
        self._fills_time = is_timed and planner.duration_s is not None
        self._allowed_s = planner.duration_s or planner.block_limit_s or math.inf
        self._lead_in = 1
        self._seconds_each = math.inf  # with its check and its share of the console
        self._ends_at = math.inf

    def start(self) -> None:
        self._ends_at = time.monotonic() + self._allowed_s

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self._ends_at

    def note(self, operations: int, seconds: float, mean_us: float | None = None) -> None:
        self._seconds_each = seconds / operations
        if mean_us:
            self._lead_in = math.ceil(_LEAD_IN_US / mean_us)

    def burst(self, samples_left: int) -> int:
        share = 0.0
        if self._fills_time and self._ends_at < math.inf:
            share = (self._ends_at - time.monotonic()) / samples_left / self._seconds_each
        return min(max(self._lead_in, round(share)), _MOST_IN_A_BURST)

    def batch(self, samples_left: int) -> int:
        return max(1, min(samples_left, _MOST_IN_A_BATCH, int(_BATCH_SECONDS / self._seconds_each)))
