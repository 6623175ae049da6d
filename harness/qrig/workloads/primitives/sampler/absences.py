"""Telling an operation that a board has no room for from one that went wrong."""

from qrig.core.statuses import CHECK_DOES_NOT_FIT, DOES_NOT_FIT, NOT_ENABLED
from qrig.device.target import BoardSettings
from qrig.runner import bursts
from qrig.runner.bursts import STACK_OVERFLOW
from qrig.store.samples import Sample
from qrig.workloads.primitives.sampler.bench import StoppedError

STOPS = ("out-of-memory", STACK_OVERFLOW)


def explained(stop: StoppedError, board: BoardSettings, op: str) -> Sample:
    if stop.status == NOT_ENABLED:
        return {"status": stop.status, "error": "this board's build does not enable it"}
    if stop.status not in STOPS:
        return {"status": stop.status, "error": str(stop)}
    lack = stop.cause or bursts.lack(stop.status, board)
    if stop.op is None:
        return {
            "status": DOES_NOT_FIT,
            "error": f"its keys and output exceed {bursts.heap_of(board)}",
        }
    if stop.op == op:
        return {"status": DOES_NOT_FIT, "error": f"it {lack}"}
    cause = f"preparing or checking it takes {stop.op}, which {lack}"
    return {"status": CHECK_DOES_NOT_FIT, "error": cause}
