"""Running the estimators in a child process, each with a deadline."""

import contextlib
import json
import math
import select
import subprocess
import sys
from collections.abc import Callable, Generator, Sequence

from qrig.core.processes import Child, SilenceError
from qrig.tools.assess import worker
from qrig.tools.assess.estimators import TITLES, Step, steps_for
from qrig.tools.assess.result import Estimate, Status

# Told the step that starts, its number, and how many there are.
OnStep = Callable[[Step, int, int], None]


def seconds_allowed(sample_count: int) -> float:
    """For one step. The slowest takes some 30 s for a million samples on a busy machine."""
    return 30 + 150 * sample_count / 1_000_000


def _answers(
    samples: bytes, bits: int, steps: Sequence[Step], seconds: float
) -> Generator[list[float], None, None]:
    """Raises SilenceError if a step is late, and EOFError if it ends the child."""
    # -P keeps this folder's modules from hiding others of the same name.
    program = [sys.executable, "-P", worker.__file__, str(len(samples)), str(bits)]
    child = Child([*program, *(step.method for step in steps)], subprocess.DEVNULL)
    try:
        # A signal can cut a longer write short.
        for start in range(0, len(samples), select.PIPE_BUF):
            child.write(samples[start : start + select.PIPE_BUF])
        for _ in steps:
            yield json.loads(child.read_line(seconds))
    finally:
        child.stop()


def _without_figure(step: Step, status: Status, detail: str) -> list[Estimate]:
    return [
        Estimate(estimator=name, on=step.view, status=status, detail=detail)
        for name in step.estimators
    ]


def _from_answer(name: str, step: Step, value: float) -> Estimate:
    if not math.isfinite(value):
        return Estimate(estimator=name, on=step.view, status="failed", detail="gave no number")
    if value < 0:
        detail = "the data has too few repeats for it"
        return Estimate(estimator=name, on=step.view, status="not-applicable", detail=detail)
    # The library's zero is a negative one.
    return Estimate(estimator=name, on=step.view, status="ok", bits=abs(value))


def estimate(
    samples: bytes, bits: int, *, seconds: float | None = None, on_step: OnStep | None = None
) -> list[Estimate]:
    """Every estimator's outcome, in the standard's order. `seconds` is for each step."""
    distinct = len(set(samples))
    waiting = steps_for(distinct)
    total = len(waiting)
    seconds = seconds_allowed(len(samples)) if seconds is None else seconds
    found: list[Estimate] = []
    why_stop = "every sample is the same" if distinct == 1 else ""

    while waiting and not why_stop:
        # A crash costs only its own step: a new child takes the rest.
        with contextlib.closing(_answers(samples, bits, tuple(waiting), seconds)) as answers:
            while waiting and not why_stop:
                step = waiting.pop(0)
                if on_step:
                    on_step(step, total - len(waiting), total)
                try:
                    values = next(answers)
                except SilenceError:
                    found += _without_figure(step, "failed", f"did not finish in {seconds:.0f} s")
                    why_stop = "an earlier estimator ran out of time"
                    break
                except EOFError as ending:
                    found += _without_figure(step, "failed", f"its process {ending}")
                    break
                found += [
                    _from_answer(name, step, value)
                    for name, value in zip(step.estimators, values, strict=True)
                ]
                if 0 in values:
                    why_stop = "the minimum was already zero"

    for step in waiting:
        found += _without_figure(step, "not-run", why_stop)
    return sorted(found, key=lambda each: list(TITLES).index(each.estimator))
