"""Running jobs side by side, so that Ctrl-C or one job's error stops them all promptly."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")
# The longest that a job may wait without calling `check`.
NAP_SECONDS = 0.1

_this_job = threading.local()


class _Stopped(BaseException):
    """Not an Exception, so that nothing takes it for a board's fault and retries."""


def check() -> None:
    """Unwinds this job if it has been told to stop. Does nothing outside `side_by_side`."""
    if (stop := getattr(_this_job, "stop", None)) and stop.is_set():
        raise _Stopped


def sleep(seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        check()
        time.sleep(min(left, NAP_SECONDS))


def side_by_side(jobs: Sequence[Callable[[], T]]) -> list[T]:
    """Returns the jobs' results in order, once every job has ended."""
    stop = threading.Event()

    def run(job: Callable[[], T]) -> T:
        _this_job.stop = stop
        return job()

    with ThreadPoolExecutor(max(1, len(jobs)), "qrig-board") as pool:
        try:
            futures = [pool.submit(run, job) for job in jobs]
            ended, _ = wait(futures, return_when=FIRST_EXCEPTION)
        finally:
            stop.set()
    for future in ended:
        future.result()
    return [future.result() for future in futures]
