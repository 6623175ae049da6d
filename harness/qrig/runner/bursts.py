"""What samplers of single operations share. The firmware's side is agent/burst.h."""

import math
import os
import time

from qrig.campaign.pacing import PacedPlanner
from qrig.device.agent import Agent
from qrig.device.faults import BoardFaultError, BoardUnusableError
from qrig.device.target import DEFAULT_STACK, BoardSettings

STACK_OVERFLOW = "stack-overflow"

# A process that has just woken has cold caches and vector units. This much work warms them.
_LEAD_IN_US = 2000
_MOST_IN_A_BURST = 10_000_000
_MOST_IN_A_BATCH = 50
_BATCH_SECONDS = 0.5


def open_marker(agent: Agent, board: BoardSettings) -> None:
    if board.marker_pin is None:
        return
    chip, pin = board.marker_chip or 0, board.marker_pin
    if (reply := agent.query("marker", chip=chip, pin=pin))["status"] != "ok":
        cause = os.strerror(int(reply.get("detail", 0)))
        raise BoardUnusableError(f"it cannot use marker_pin {pin} of GPIO chip {chip}: {cause}")


def stack_excess(board: BoardSettings, peak: int | None) -> str | None:
    """A phrase, if the peak is over the board's limit. Some images overflow there instead."""
    limit = board.stack or (DEFAULT_STACK if board.kind.emulated else None)
    if peak and limit and peak > limit and not board.kind.sizes_stack:
        return f"needs {peak:,} bytes of stack, and has {limit:,}"
    return None


def is_overflow(fault: BoardFaultError) -> bool:
    return "stack overflow" in str(fault).lower()


def heap_of(board: BoardSettings) -> str:
    return f"the heap of {board.heap_bytes:,} bytes" if board.heap_bytes else "the heap"


def lack(status: str, board: BoardSettings) -> str:
    return "overflows the stack" if status == STACK_OVERFLOW else f"exhausts {heap_of(board)}"


class Pacer:
    """How many operations each command runs, and when a block has had its time.

    Sizes come from earlier commands only, so they cannot favour slow or quick samples.
    """

    def __init__(self, planner: PacedPlanner, *, is_timed: bool) -> None:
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

    def seconds_for(self, operations: int) -> float:
        """As far as is known."""
        return operations * self._seconds_each if self._seconds_each < math.inf else 0

    def burst(self, samples_left: int, longest_lead_in_s: float = math.inf) -> int:
        """The limit is for an operation that may take far less than its set-up and its check."""
        lead_in, share = self._lead_in, 0.0
        if self.seconds_for(lead_in) > longest_lead_in_s:
            lead_in = math.ceil(longest_lead_in_s / self._seconds_each)
        if self._fills_time and self._ends_at < math.inf:
            share = (self._ends_at - time.monotonic()) / samples_left / self._seconds_each
        return min(max(lead_in, round(share)), _MOST_IN_A_BURST)

    def batch(self, samples_left: int) -> int:
        return max(1, min(samples_left, _MOST_IN_A_BATCH, int(_BATCH_SECONDS / self._seconds_each)))
