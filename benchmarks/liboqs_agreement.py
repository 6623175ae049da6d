"""Compares, on `host`, the primitive trial with liboqs's own speed_kem and speed_sig.

The two take turns on one processor. A shared machine can run at two thirds of its speed for seconds
at a time, and interference only ever adds time, so the verdict compares each tool's quickest round.
The middle rounds are compared too, and "spread" is liboqs's slowest round against its quickest.
"""

import argparse
import os
import re
import statistics
import sys
import tempfile
from pathlib import Path

import qrig
from qrig.boards.host.settings import HostSettings
from qrig.core.contents import ImageContents
from qrig.core.operations import op_name
from qrig.core.processes import run_tool
from qrig.workloads.primitives import algorithms as primitives

ALGORITHMS = (
    *("kyber-512", "ml-kem-512", "ml-kem-768", "ml-kem-1024"),
    *("dilithium2", "ml-dsa-44", "ml-dsa-65", "falcon-512", "sphincs-sha2-128f-simple"),
)
TOLERANCE = 0.10
# These retry a random number of times, so their median is well below their mean, which is all
# that liboqs prints. They are judged by our mean.
SKEWED = {("dilithium", "sign"), ("ml-dsa", "sign"), ("falcon", "keygen")}


def speed_tool(algorithm: str) -> Path:
    application = primitives.application(primitives.LIBOQS, algorithm)
    agent = HostSettings().firmware(ImageContents("fast", application=application)).build()
    return agent.with_name(f"qrig-speed-{primitives.PRIMITIVES[algorithm].kind}")


def their_means(algorithm: str, seconds: int) -> dict[str, float]:
    label = primitives.PRIMITIVES[algorithm].label
    command = [str(speed_tool(algorithm)), "-d", str(seconds), label]
    rows = re.findall(
        r"^(\w+) +\| +\d+ \| +[\d.]+ \| +([\d.]+)", run_tool(command, seconds=3600), re.M
    )
    return {op_name(op): float(mean) for op, mean in rows}


def our_figures(algorithm: str, seconds: int) -> dict[str, tuple[float, float]]:
    """The median of the samples, and the mean of every operation."""
    with tempfile.TemporaryDirectory() as folder:
        campaign = Path(folder, "campaign.toml")
        campaign.write_text(
            f'trials = "primitive"\nduration_s = {seconds}\nboots = 1\niterations = 200\n'
            f'[matrix]\nalgorithm = "{algorithm}"\nimplementation = "liboqs"\n'
        )
        samples = qrig.load(
            qrig.run_campaign(campaign, boards="host", out=Path(folder, "run")).folder
        )
    return {
        str(op): (
            each["time_us"].median(),
            (each["operations"] * each["mean_time_us"]).sum() / each["operations"].sum(),
        )
        for op, each in samples.groupby("op")
    }


def agrees(algorithm: str, rounds: int, seconds: int) -> bool:
    turns = [
        (their_means(algorithm, seconds), our_figures(algorithm, seconds)) for _ in range(rounds)
    ]
    known, verdicts = primitives.PRIMITIVES[algorithm], []
    for op in known.ops:
        is_skewed = (known.family, op) in SKEWED
        theirs = [figures[op] for figures, _ in turns]
        medians, means = zip(*(figures[op] for _, figures in turns), strict=True)
        ours = means if is_skewed else medians
        quickest = min(ours) / min(theirs) - 1
        middle = statistics.median(ours) / statistics.median(theirs) - 1
        verdicts.append(abs(quickest) <= TOLERANCE)
        remark = f"by our mean; our median {min(medians) / min(theirs) - 1:+.1%} " * is_skewed
        print(
            f"{algorithm:26}{op:8}{min(theirs):12,.1f}{max(theirs) / min(theirs) - 1:8.0%}"
            f"{quickest:+10.1%}{middle:+8.1%}  {remark}{'MISSED' * (not verdicts[-1])}",
            flush=True,
        )
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("algorithm", nargs="*", type=primitives.algorithm_name, default=ALGORITHMS)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seconds", type=int, default=1)
    options = parser.parse_args()
    if min(options.rounds, options.seconds) < 1:
        parser.error("--rounds and --seconds must be at least 1")
    names = [name for name, _ in primitives.implemented(options.algorithm, [primitives.LIBOQS])]
    for name in names:
        speed_tool(name)  # builds while every processor is still ours
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print(f"{'':34}{'liboqs, µs':>12}{'spread':>8}{'quickest':>10}{'middle':>8}")
    verdicts = [agrees(name, options.rounds, options.seconds) for name in names]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
