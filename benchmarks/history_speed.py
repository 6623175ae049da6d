"""Times `qrig history` on a made-up year of nightly runs, each the size of a run of `paper`."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from benchmarks.report_speed import make_run
from qrig.campaign.campaign_file import load_campaign
from qrig.campaign.cells import expand
from qrig.campaign.rig_file import load_rig
from qrig.store.run_folder import RunFolder, open_run

MOST_SECONDS, MOST_BYTES, MOST_SECONDS_FOR_ONE_MORE = 60, 1e9, 10
_DIFFERENT_NIGHTS = 6  # the others are links to these, which saves gigabytes of disk


def _memory_of(pid: int) -> int:
    """With that of its children."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0
    return pages * os.sysconf("SC_PAGESIZE") + sum(_memory_of(int(child)) for child in children)


def measure(folder: Path) -> tuple[float, int]:
    """Seconds and peak bytes."""
    command = [sys.executable, "-m", "qrig", "history", str(folder / "runs"), "--fail-above=5"]
    environment = os.environ | {"QRIG_CACHE": str(folder / "cache")}
    started, peak = time.monotonic(), 0
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as child:
        while child.poll() is None:
            peak = max(peak, _memory_of(child.pid))
            time.sleep(0.1)
            if time.monotonic() > started + 10 * MOST_SECONDS:
                child.kill()
    if child.returncode:
        sys.exit("qrig history failed or ran out of time")
    return time.monotonic() - started, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nights", type=int, default=365)
    nights, paper, chance = parser.parse_args().nights, load_campaign("paper"), random.Random(1)
    cells = len(expand(paper, load_rig(None)))
    with tempfile.TemporaryDirectory() as name:
        folder, patterns = Path(name), []
        for number in range(_DIFFERENT_NIGHTS):
            # The example has only handshakes, so copies of its boards stand for the other trials.
            make_run(
                folder / str(number), cells * paper.iterations, 3, seed=number, most_cells=cells
            )
            patterns.append(open_run(folder / str(number)))

        def add(night: int) -> None:
            pattern = chance.choice(patterns)
            started = pattern.manifest.started + timedelta(night)
            run = RunFolder(
                folder / f"runs/{night:04}",
                pattern.manifest.model_copy(update={"started": started}),
            )
            run.path.mkdir(parents=True)
            run.save_manifest()
            run.samples.symlink_to(pattern.samples)

        for night in range(nights):
            add(night)
        seconds, peak = measure(folder)
        add(nights)
        again, _ = measure(folder)
    print(f"{nights} runs of {cells} cells: {seconds:.1f} s and {peak / 1e6:,.0f} MB.")
    print(f"One more night: {again:.1f} s.")
    if seconds > MOST_SECONDS or peak > MOST_BYTES or again > MOST_SECONDS_FOR_ONE_MORE:
        sys.exit(
            f"Over {MOST_SECONDS} s, {MOST_BYTES / 1e9:g} GB or {MOST_SECONDS_FOR_ONE_MORE} s."
        )


if __name__ == "__main__":
    main()
