"""Short, seeded runs of libFuzzer. QRIG_FUZZ_RUNS makes them longer."""

import os
import re
import subprocess

from qrig.core.paths import TARGETS

RUNS = os.environ.get("QRIG_FUZZ_RUNS", "200000")
_INCLUDES = ("runtime", "runtime/include", "runtime/common", "entropy/protocol", "server")


def fuzz(folder, fuzzer, source, seeds, runs=RUNS):
    """`fuzzer` is the C file that passes inputs to `source`, starting from `seeds`."""
    build = ["clang", "-g", "-O1", "-D_GNU_SOURCE", "-fsanitize=fuzzer,address,undefined"]
    build += ["-no-pie", "-fno-sanitize-recover=all", "-ffunction-sections", "-Wl,--gc-sections"]
    build += [*(f"-I{TARGETS / each}" for each in _INCLUDES), f"-I{source.parent}"]
    program = folder / fuzzer.stem
    subprocess.run([*build, fuzzer, source, "-o", program], check=True, timeout=120)
    (corpus := folder / "corpus").mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_text(seed)
    command = [program, "-seed=1", f"-runs={runs}", "-max_len=1024", "-timeout=20", corpus]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, errors="replace", check=False
    )


def assert_survived(done):
    assert done.returncode == 0, done.stderr[-3000:]
    first, *_, last = map(int, re.findall(r" cov: (\d+)", done.stderr))
    assert last > first
