"""A short, seeded run of each libFuzzer target. QRIG_FUZZ_RUNS makes it longer."""

import os
import re
import subprocess

import pytest

from qrig.core.paths import TARGETS
from support.c_programs import C_FOLDER

RUNS = os.environ.get("QRIG_FUZZ_RUNS", "200000")
# The source under test, and inputs to start from.
FUZZERS = {
    "request": (
        "server/request.c",
        [
            "bytes=32&path=mixed",
            "random_number/8",
            "http://127.0.0.1:6065/entropy?bytes=4096",
            "text/html, application/json;q=0.9, */*;q=0.125",
        ],
    ),
    "source_spec": ("server/source/raw.c", ["system", "device:/dev/x", "quantis:usb:12"]),
    "number_reply": (
        "entropy/protocol/number_reply.c",
        [
            '{"random_number": 18446744073709551615, "return": 0, "source": "a\\"b"}',
            '{"error_message":"x","fallback":true,"return":1}',
        ],
    ),
    "console_line": ("runtime/agent/line.c", ["@7 ca size=32 hex=00ff name=lab"]),
    # Each APDU follows its length.
    "apdu": (
        "token/transport.c",
        ["\x09\x00\x20\x00\x01\x041234", "\x05\x00\x24\x00\x01\x00", "\x07\x10\x5a\x7f\x21\x02ab"],
    ),
}


def fuzz(folder, name, source, runs=RUNS):
    includes = (
        f"-I{TARGETS / part}"
        for part in (
            "runtime",
            "runtime/include",
            "runtime/common",
            "entropy/protocol",
            "server",
            "server/source",
            "token",
        )
    )
    build = [
        "clang",
        "-g",
        "-O1",
        "-D_GNU_SOURCE",
        "-fsanitize=fuzzer,address,undefined",
        "-no-pie",
    ]
    build += ["-fno-sanitize-recover=all", "-ffunction-sections", "-Wl,--gc-sections", *includes]
    subprocess.run(
        [*build, C_FOLDER / f"fuzz/{name}.c", source, "-o", folder / name], check=True, timeout=120
    )
    (corpus := folder / "corpus").mkdir()
    for number, seed in enumerate(FUZZERS[name][1]):
        (corpus / str(number)).write_text(seed)
    command = [folder / name, "-seed=1", f"-runs={runs}", "-max_len=1024", "-timeout=20", corpus]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, errors="replace", check=False
    )


@pytest.mark.parametrize("name", FUZZERS)
def test_a_parser_survives(tmp_path, name):
    done = fuzz(tmp_path, name, TARGETS / FUZZERS[name][0])
    assert done.returncode == 0, done.stderr[-3000:]
    first, *_, last = map(int, re.findall(r" cov: (\d+)", done.stderr))
    assert last > first


def test_a_planted_overrun_is_found(tmp_path):
    source = (TARGETS / "entropy/protocol/number_reply.c").read_text()
    spoilt = source.replace(" && rest->end - rest->at > 1", "")
    assert spoilt != source
    (tmp_path / "spoilt.c").write_text(spoilt)
    # Addresses steer the fuzzer too, so the seed does not fix how soon it gets there.
    done = fuzz(tmp_path, "number_reply", tmp_path / "spoilt.c", runs=20_000_000)
    assert "heap-buffer-overflow" in done.stderr
