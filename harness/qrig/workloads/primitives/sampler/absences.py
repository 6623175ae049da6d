"""Telling an operation that a board has no room for from one that went wrong."""

from qrig.core.statuses import CHECK_DOES_NOT_FIT, DOES_NOT_FIT, NOT_ENABLED
from qrig.device.target import DEFAULT_STACK, BoardSettings
from qrig.store.samples import Sample
from qrig.workloads.primitives.sampler.bench import STACK_OVERFLOW, StoppedError

STOPS = ("out-of-memory", STACK_OVERFLOW)


def check_stack(board: BoardSettings, op: str, peak: int | None) -> None:
    """A Zephyr image has a stack of just that size, and overflows it instead."""
    limit = board.stack or (DEFAULT_STACK if board.kind.emulated else None)
    if peak and limit and peak > limit and not board.kind.sizes_stack:
        raise StoppedError(STACK_OVERFLOW, op, f"needs {peak:,} bytes of stack, and has {limit:,}")


def explained(stop: StoppedError, board: BoardSettings, op: str) -> Sample:
    if stop.status == NOT_ENABLED:
        return {"status": stop.status, "error": "this board's build does not enable it"}
    if stop.status not in STOPS:
        return {"status": stop.status, "error": str(stop)}
    heap = f"the heap of {board.heap_bytes:,} bytes" if board.heap_bytes else "the heap"
    lack = stop.cause or (
        "overflows the stack" if stop.status == STACK_OVERFLOW else f"exhausts {heap}"
    )
    if stop.op is None:
        return {"status": DOES_NOT_FIT, "error": f"its keys and output exceed {heap}"}
    if stop.op == op:
        return {"status": DOES_NOT_FIT, "error": f"it {lack}"}
    cause = f"preparing or checking it takes {stop.op}, which {lack}"
    return {"status": CHECK_DOES_NOT_FIT, "error": cause}
