"""Checks the memory of `qrig export` and `qrig.load` on made-up runs against their targets."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.report_speed import make_run
from qrig.core.processes import run_tool

MOST_EXPORT_BYTES, MOST_LOAD_BYTES_A_SAMPLE = 200e6, 1000
# A child's ru_maxrss starts from its parent's size, and VmHWM does not.
_PEAK = """
import atexit, os, sys
def report():
    with open("/proc/self/status") as status:
        peak = next(line.split()[1] for line in status if line.startswith("VmHWM"))
    print(peak, file=sys.__stdout__)
atexit.register(report)
"""
_EXPORT = "sys.stdout = open(os.devnull, 'w'); from qrig.cli import main; main()"
_LOAD = "import qrig; qrig.load(sys.argv[1])"


def peak_bytes(code: str, *arguments: str) -> int:
    return 1024 * int(run_tool([sys.executable, "-c", _PEAK + code, *arguments], seconds=1800))


def measure(samples: int) -> tuple[int, int]:
    with tempfile.TemporaryDirectory() as folder:
        make_run(Path(folder), samples, copies=1)
        export, load = peak_bytes(_EXPORT, "export", folder), peak_bytes(_LOAD, folder)
    print(f"{samples:>9,} samples: export {export / 1e6:,.0f} MB, load {load / 1e6:,.0f} MB")
    return export, load


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=1_000_000)
    samples = parser.parse_args().samples
    (_, load_of_tenth), (export, load) = measure(samples // 10), measure(samples)
    each = (load - load_of_tenth) / (samples - samples // 10)
    print(f"Loading took {each:,.0f} bytes for each further sample.")
    if export > MOST_EXPORT_BYTES or each > MOST_LOAD_BYTES_A_SAMPLE:
        sys.exit(f"Over {MOST_EXPORT_BYTES / 1e6:g} MB, or {MOST_LOAD_BYTES_A_SAMPLE:,} bytes.")


if __name__ == "__main__":
    main()
