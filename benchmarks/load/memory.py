"""Many sessions open at once, in waves, and whether the server's memory stays flat."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

from benchmarks.load import usage
from benchmarks.load.generator import Algorithms, Generator, Tally, Target

# The allocator alone moves it by up to 0.7% between waves.
ALLOWED_GROWTH = 0.02
_SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Wave:
    """Every session is opened, used in turn for a while, and closed."""

    tally: Tally
    held_kib: list[int]  # the server's resident memory, while all were open


def run_wave(
    generator: Generator, target: Target, algorithms: Algorithms, sessions: int, seconds: float
) -> Wave:
    samples = []
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(generator.run, target, algorithms, sessions, seconds)
        while not wait([running], _SAMPLE_SECONDS).done:
            samples.append((time.monotonic(), usage.resident_kib(target.pid), time.monotonic()))
    tally = running.result()
    held = [
        kib for began, kib, ended in samples if tally.held_from < began and ended < tally.held_until
    ]
    return Wave(tally, held)


def growth(waves: Sequence[Wave]) -> float:
    """From the first moment that every session was open to the highest point, as a fraction."""
    samples = [kib for wave in waves for kib in wave.held_kib]
    return max(samples) / samples[0] - 1


def faults(waves: Sequence[Wave], sessions: int) -> list[str]:
    found = []
    for number, wave in enumerate(waves, 1):
        tally = wave.tally
        if tally.errors:
            found.append(f"wave {number} had errors {tally.errors}, first: {tally.first_error}")
        if min(tally.sessions, tally.open_at_end) < sessions:
            found.append(f"wave {number} kept {tally.open_at_end} of {sessions} sessions open")
        if not wave.held_kib:
            found.append(f"wave {number} has no sample of memory")
    if not found and (grown := growth(waves)) > ALLOWED_GROWTH:
        found.append(f"memory grew by {grown:.1%}, and {ALLOWED_GROWTH:.0%} is allowed")
    return found
