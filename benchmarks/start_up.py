"""Checks that `qrig --version` and `qrig --help` answer quickly. Run it on an idle machine."""

import statistics
import subprocess
import sys
import time

_TARGET_SECONDS = 0.3
_RUNS = 21


def _seconds(option: str) -> float:
    began = time.perf_counter()
    command = [sys.executable, "-m", "qrig", option]
    subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=60)
    return time.perf_counter() - began


def main() -> int:
    medians = {
        option: statistics.median(_seconds(option) for _ in range(_RUNS))
        for option in ("--version", "--help")
    }
    for option, seconds in medians.items():
        print(f"qrig {option}: {seconds:.3f} s, the median of {_RUNS}. Target: {_TARGET_SECONDS} s")
    return int(max(medians.values()) >= _TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
