"""Telling an operation that a board has no room for from one that went wrong."""

from qrig.campaign.rig_file import Board
from qrig.store.samples import Sample
from qrig.workloads.primitives import algorithms as primitives
from qrig.workloads.primitives.sampler.bench import STACK_OVERFLOW, StoppedError

STOPS = ("out-of-memory", STACK_OVERFLOW)


def check_stack(board: Board, op: str, peak: int | None) -> None:
    """A Zephyr image has a stack of just that size, and overflows it instead."""
    limit = board.stack or (primitives.DEFAULT_STACK if board.kind.emulated else None)
    if peak and limit and peak > limit and not board.kind.runs_zephyr:
        raise StoppedError(STACK_OVERFLOW, op, f"needs {peak:,} bytes of stack, and has {limit:,}")


def explained(stop: StoppedError, board: Board, op: str) -> Sample:
    if stop.status == primitives.NOT_ENABLED:
        return {"status": stop.status, "error": "this board's build does not enable it"}
    if stop.status not in STOPS:
        return {"status": stop.status, "error": str(stop)}
    heap = f"the heap of {board.heap_bytes:,} bytes" if board.heap_bytes else "the heap"
    lack = stop.cause or (
        "overflows the stack" if stop.status == STACK_OVERFLOW else f"exhausts {heap}"
    )
    if stop.op is None:
        return {"status": primitives.DOES_NOT_FIT, "error": f"its keys and output exceed {heap}"}
    if stop.op == op:
        return {"status": primitives.DOES_NOT_FIT, "error": f"it {lack}"}
    cause = f"preparing or checking it takes {stop.op}, which {lack}"
    return {"status": primitives.CHECK_DOES_NOT_FIT, "error": cause}
