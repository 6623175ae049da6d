"""Compares, on `host`, the primitive trial with liboqs's own speed_kem and speed_sig.

The two take turns on each algorithm, and each figure is the middle one of the rounds.
"""

import argparse
import re
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import qrig
from qrig.build.images import NATIVE, Image
from qrig.common import primitives
from qrig.common.contents import Contents
from qrig.common.processes import run_tool

ALGORITHMS = (
    *("kyber-512", "ml-kem-512", "ml-kem-768", "ml-kem-1024"),
    *("dilithium2", "ml-dsa-44", "ml-dsa-65", "falcon-512", "sphincs-sha2-128f-simple"),
)
TOLERANCE = 0.10
# These retry a random number of times, so their median is well below their mean, which is all
# that liboqs prints. They are judged by our mean.
SKEWED = {("dilithium", "sign"), ("ml-dsa", "sign"), ("falcon", "keygen")}


def their_means(algorithm: str, seconds: int) -> dict[str, float]:
    known = primitives.PRIMITIVES[algorithm]
    application = primitives.application(primitives.LIBOQS, algorithm)
    agent = Image("host", Contents("fast", application=application), NATIVE).build()
    command = [str(agent.with_name(f"qrig-speed-{known.kind}")), "-d", str(seconds), known.label]
    rows = re.findall(
        r"^(\w+) +\| +\d+ \| +[\d.]+ \| +([\d.]+)", run_tool(command, seconds=3600), re.M
    )
    return {primitives.op_name(op): float(mean) for op, mean in rows}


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
    figures = defaultdict(list)
    for _ in range(rounds):
        theirs, ours = their_means(algorithm, seconds), our_figures(algorithm, seconds)
        for op, mean in theirs.items():
            figures[op].append((mean, ours[op][0] / mean - 1, ours[op][1] / mean - 1))
    verdicts = []
    for op, rows in figures.items():
        mean, by_median, by_mean = map(statistics.median, zip(*rows, strict=True))
        is_skewed = (primitives.PRIMITIVES[algorithm].family, op) in SKEWED
        verdicts.append(abs(by_mean if is_skewed else by_median) <= TOLERANCE)
        remark = "judged by the mean " * is_skewed + "MISSED" * (not verdicts[-1])
        print(f"{algorithm:26}{op:8}{mean:12,.1f}{by_median:+12.1%}{by_mean:+10.1%}  {remark}")
    return len(verdicts) == len(primitives.PRIMITIVES[algorithm].ops) and all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("algorithm", nargs="*", type=primitives.algorithm_name, default=ALGORITHMS)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=1)
    options = parser.parse_args()
    print(f"{'':34}{'liboqs, µs':>12}{'our median':>12}{'our mean':>10}")
    pairs = primitives.implemented(options.algorithm, [primitives.LIBOQS])
    verdicts = [agrees(name, options.rounds, options.seconds) for name, _ in pairs]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
