"""Times `qrig report` on made-up runs with the cells and columns of results/example."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from pathlib import Path

from qrig.core.cell import Cell
from qrig.store.run_folder import create_run, open_run
from qrig.store.samples import Sample, read_samples

EXAMPLE = Path(__file__).parent.parent / "results/example"
MOST_SECONDS, MOST_BYTES, MOST_GROWTH = 60, 2e9, 12
BOOTS = 5


def make_run(
    folder: Path, samples: int, copies: int, seed: int = 1, most_cells: int | None = None
) -> None:
    example, chance = open_run(EXAMPLE), random.Random(seed)
    real: dict[Cell, list[Sample]] = defaultdict(list)
    for sample in read_samples(example.samples):
        for copy in range(copies):
            real[Cell.of(sample).but(board=f"{sample['board']}-{copy}")].append(sample)
    real = dict(list(real.items())[:most_cells])
    manifest, iterations = example.manifest, -(-samples // len(real))
    manifest.boards = {cell.board: manifest.boards[cell.target] for cell in real}
    manifest.cells = list(real)
    manifest.campaign["iterations"] = iterations
    with create_run(folder, manifest) as run, run.samples.open("w") as file:
        for cell, patterns in real.items():
            cost = manifest.boards[cell.board].cost
            for iteration in range(iterations):
                block = iteration * BOOTS // iterations
                sample = chance.choice(patterns) | {"board": cell.board, "iteration": iteration}
                sample |= {"boot": block + 1, "block": block}
                sample[cost] = round(sample[cost] * chance.lognormvariate(0, 0.05), 3)
                print(json.dumps(sample), file=file)


def measure(samples: int, copies: int) -> tuple[float, int]:
    """Seconds and peak bytes."""
    with tempfile.TemporaryDirectory() as folder:
        make_run(Path(folder), samples, copies)
        started = time.monotonic()
        command = [sys.executable, "-m", "qrig", "report", folder]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
            deadline = threading.Timer(10 * MOST_SECONDS, child.kill)
            deadline.start()
            _, status, usage = os.wait4(child.pid, 0)
            deadline.cancel()
        if status:
            sys.exit("qrig report failed or ran out of time")
        seconds, peak = time.monotonic() - started, usage.ru_maxrss * 1024
    print(f"{samples:>9,} samples: {seconds:5.1f} s, {peak / 1e6:,.0f} MB")
    return seconds, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=1, help="of each board, for more cells")
    copies = parser.parse_args().copies
    (tenth, _), (seconds, peak) = (measure(samples, copies) for samples in (10**5, 10**6))
    print(f"Ten times the samples took {seconds / tenth:.1f} times as long.")
    if seconds > MOST_SECONDS or peak > MOST_BYTES or seconds > MOST_GROWTH * tenth:
        sys.exit(f"Over {MOST_SECONDS} s, {MOST_BYTES / 1e9:g} GB or {MOST_GROWTH} times.")


if __name__ == "__main__":
    main()
