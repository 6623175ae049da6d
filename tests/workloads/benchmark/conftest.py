import pytest

import qrig
from support.lab import toml

PRELUDE = "#include <qrig/benchmark.h>\n#include <stdlib.h>\n#include <string.h>\n"


class Bench:
    """Writes benchmarks and their campaign, and runs it."""

    def __init__(self, folder):
        self.folder, self.benchmarks, self.runs = folder, {}, 0

    def add(self, name, run="return &n;", *, set_up="return true;", check="return true;", top=""):
        (self.folder / f"{name}.c").write_text(
            f"{PRELUDE}static size_t n;\n{top}\n"
            f"bool benchmark_set_up(size_t size) {{ n = size; {set_up} }}\n"
            f"const void *benchmark_run(void) {{ {run} }}\n"
            f"bool benchmark_check(const void *result) {{ {check} }}\n"
        )
        self.benchmarks[name] = {"sources": f"{name}.c"}
        return self

    def campaign(self, **settings):
        usual = {"trials": "benchmark", "iterations": 4, "boots": 2, "benchmarks": self.benchmarks}
        (self.folder / "campaign.toml").write_text(toml(usual | settings))
        return self.folder / "campaign.toml"

    def run(self, board="rv32", **settings):
        """The run, and each benchmark's samples."""
        self.runs += 1
        entry = {"target": board} if isinstance(board, str) else board
        (self.folder / "rig.toml").write_text(toml({"boards": {"one": entry}}))
        out = self.folder / f"run-{self.runs}"
        run = qrig.run_campaign(self.campaign(**settings), rig=self.folder / "rig.toml", out=out)
        return run, dict(tuple(qrig.load(out).groupby("benchmark")))


@pytest.fixture
def bench(lab):
    return Bench(lab.folder)
