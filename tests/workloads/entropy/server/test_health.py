"""The health tests by themselves, against the standard and against SciPy."""

import math
import random
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom

from support import c_programs


@pytest.fixture(scope="module")
def health(tmp_path_factory):
    program = c_programs.standalone(
        tmp_path_factory.mktemp("health"), "health_driver", "server/source/health.c"
    )

    def run(data=b"", claim=7, alarm_bits=40):
        said = subprocess.check_output(
            [program, str(claim), str(alarm_bits)], input=data, timeout=60
        )
        cutoffs, *verdicts = said.decode().splitlines()
        return list(map(int, cutoffs.split())), verdicts

    return run


def test_the_cutoffs_of_the_standards_own_examples(health):
    # SP 800-90B: table 2, and the example in section 4.4.1.
    for claim, proportion in {0.5: 410, 1: 311, 2: 177, 4: 62, 8: 13}.items():
        assert health(claim=claim, alarm_bits=20)[0][1] == proportion
    assert health(claim=2, alarm_bits=20)[0][0] == 11


@settings(max_examples=40)
@given(st.floats(0.5, 8), st.integers(20, 60))
def test_each_cutoff_is_the_lowest_that_keeps_the_false_alarm_rate(health, claim, alarm_bits):
    (repetition, proportion, frequency), _ = health(claim=claim, alarm_bits=alarm_bits)
    assert repetition == 1 + math.ceil(alarm_bits / claim)
    for cutoff, count, alpha in (
        (proportion, 512, 2**-alarm_bits),
        (frequency, 4096, 2 ** (-alarm_bits - 8)),
    ):
        reaches, reaches_one_less = binom.sf([cutoff - 1, cutoff - 2], count, 2**-claim)
        assert reaches <= alpha * 1.000001 <= reaches_one_less * 1.00001


def without_zeros(count):
    return bytearray(random.Random(1).choices(range(1, 256), k=count))


@pytest.mark.parametrize("start", [100, 4093], ids=["inside", "across-chunks"])
def test_a_run_fails_exactly_at_its_cutoff(health, start):
    data, cutoff = without_zeros(8192), health()[0][0]
    data[start : start + cutoff - 1] = bytes(cutoff - 1)
    assert health(data)[1] == ["passed"] * 2
    data[start + cutoff - 1] = 0
    assert health(data)[1][(start + cutoff) // 4096] == "repetition count"


@pytest.mark.parametrize(
    ("index", "start", "step", "name"),
    [(1, 1024, 5, "adaptive proportion"), (2, 1, 30, "frequency")],
)
def test_a_count_fails_exactly_at_its_cutoff(health, index, start, step, name):
    data, cutoff = without_zeros(4096), health()[0][index]
    for count in range(cutoff - 1):
        data[start + step * count] = 0
    assert health(data)[1] == ["passed"]
    data[start + step * (cutoff - 1)] = 0
    assert health(data)[1] == [name]


def test_a_source_with_just_the_claimed_entropy_passes_and_one_with_less_does_not(health):
    data = random.Random(2).randbytes(4096 * 2000)
    assert set(health(data.translate(bytes(range(128)) * 2))[1]) == {"passed"}
    assert "passed" not in health(data.translate(bytes(range(32)) * 8))[1]
