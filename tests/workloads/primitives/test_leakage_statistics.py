"""The leakage test against SciPy's, and how often it errs. `pytest -s` prints the rates."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from qrig.workloads.primitives.report.leakage import dudect
from qrig.workloads.primitives.report.leakage.inputs import Inputs
from workloads.primitives.leakage_runs import counts, split, times


def levelled(blocks):
    return Inputs.of_blocks(split(blocks))


def largest(blocks):
    inputs = levelled(blocks)
    return dudect.largest_t(inputs.valid, inputs.corrupted)


def welch(first, second):
    return stats.ttest_ind(first, second, equal_var=False)


@pytest.mark.parametrize(
    ("shift", "scale", "stalls", "test"),
    [(1, 1, 0, ""), (0.5, 1, 1000, "fastest"), (0, 1.5, 0, "")],
)
def test_the_largest_t_is_that_of_the_tests_done_one_by_one(shift, scale, stalls, test):
    chance = np.random.default_rng(1)
    first, second = (
        np.sort(chance.normal(mean, sd, n) + stalls * (chance.random(n) < 0.05))
        for mean, sd, n in ((0, 1, 900), (shift, scale, 1100))
    )
    both = sorted([*first, *second])
    pairs = [(first, second), ((first - first.mean()) ** 2, (second - second.mean()) ** 2)]
    for crop in range(1, 101):
        limit = both[int(2000 * (1 - 0.5 ** (10 * crop / 100)))]
        pairs.append((first[first < limit], second[second < limit]))
    each = [abs(welch(*pair).statistic) for pair in pairs if min(map(len, pair)) >= 50]
    found = dudect.largest_t(first, second)
    assert found.t == pytest.approx(max(each))
    assert found.test.startswith(test)


def test_a_difference_in_spread_alone_is_flagged():
    first, second = np.zeros(200), np.repeat([-1.0, 0, 1], [90, 20, 90])
    assert dudect.largest_t(first, second).test == "second order"
    assert dudect.largest_t(first, second).t > dudect.THRESHOLD


def test_the_interval_is_welchs():
    ((valid, corrupted),) = split(times(1, 500, leak=3))[:1]
    found = Inputs.of_blocks([(valid, corrupted)]).difference
    assert found.interval() == pytest.approx(tuple(welch(corrupted, valid).confidence_interval()))


def test_differences_between_keys_neither_hide_a_leak_nor_make_one():
    assert largest(counts(1, leak=1, between_keys=5000)).t == math.inf
    assert levelled(counts(1, leak=1, between_keys=5000)).difference.interval() == (1, 1)
    assert largest(counts(1, between_keys=5000)).t == 0
    valid, corrupted = levelled(counts(1, between_keys=5000)).means
    assert valid == corrupted == pytest.approx(910_000, abs=500)


def test_tiny_blocks_do_not_shrink_the_difference():
    assert levelled(counts(1, 25, leak=-500, between_keys=5000)).difference.value == -500


_READINGS = st.lists(st.tuples(st.integers(0, 3), st.integers(25, 60)), min_size=2, max_size=4)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(_READINGS, _READINGS, st.sampled_from([0.1, 1, 30.517578125]), st.sampled_from([0, 1e9]))
def test_coarse_readings_give_a_number_whichever_kind_comes_first(one, other, step, level):
    first, second = (level + step * np.repeat(*zip(*runs, strict=True)) for runs in (one, other))
    inputs = Inputs.of_blocks([(first, second)])
    found = dudect.largest_t(inputs.valid, inputs.corrupted)
    assert found.t >= 0
    assert found == dudect.largest_t(inputs.corrupted, inputs.valid)
    assert dudect.largest_t(inputs.valid, inputs.valid).t == 0
    assert np.isfinite(inputs.difference.interval()).all()


CLOCKS = pytest.mark.parametrize("step", [0.001, 1, 30])


@CLOCKS
@pytest.mark.parametrize("n", [200, 20_000])
def test_noise_alone_is_not_flagged(step, n):
    runs = [levelled(times(seed, n, step=step)) for seed in range(300)]
    t = np.array([dudect.largest_t(run.valid, run.corrupted).t for run in runs])
    covered = np.mean([np.prod(run.difference.interval()) <= 0 for run in runs])
    stricter = (t > dudect.STRICTER_THRESHOLD).sum()
    print(f"\n{n=} {step=}: largest {t.max():.1f}, {stricter} above 4.5, coverage {covered:.1%}")
    assert t.max() < dudect.THRESHOLD
    assert covered > 0.92


@CLOCKS
def test_the_difference_said_to_be_detectable_is_detected(step):
    flagged, said = [], []
    for seed in range(30):
        inputs = levelled(times(seed, step=step))
        both = inputs.valid, inputs.corrupted
        said.append(dudect.detectable_shift(*both, dudect.clock_step(*both)))
        flagged.append(largest(times(1000 + seed, leak=said[-1], step=step)).t > dudect.THRESHOLD)
    print(f"\n{step=}: {np.median(said):.2f} µs said, {sum(flagged)} of 30 flagged")
    assert sum(flagged) >= 27
    assert np.median(said) < max(0.2, 1.01 * step)


@pytest.mark.parametrize(("leak", "least", "most"), [(0.05, 0, 5), (0.075, 20, 90), (0.1, 95, 100)])
def test_power(leak, least, most):
    runs = [times(seed, leak=leak) for seed in range(100)]
    flagged = sum(largest(run).t > dudect.THRESHOLD for run in runs)
    raw = ([np.sort(np.concatenate(x)) for x in zip(*split(run), strict=True)] for run in runs)
    unlevelled = sum(dudect.largest_t(*each).t > dudect.THRESHOLD for each in raw)
    print(f"\n{leak} µs: {flagged} of 100 flagged, {unlevelled} without levelling")
    assert least <= flagged <= most
    assert flagged >= unlevelled
