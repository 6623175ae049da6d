import numpy as np
import pytest
from scipy import stats

from qrig.analysis.statistics import estimate, ratio_interval


def noisy(chance, mean, sizes):
    boots = np.repeat(np.arange(len(sizes)), sizes)
    return estimate(
        mean + chance.normal(0, 5, len(sizes))[boots] + chance.normal(0, 3, len(boots)), boots
    )


def test_equal_boots_give_students_interval_over_their_means():
    values = np.random.default_rng(1).normal(100, 5, (5, 20))
    found = estimate(values.ravel(), np.repeat([3, 1, 4, 9, 5], 20))
    assert found.interval == pytest.approx(
        stats.ttest_1samp(values.mean(axis=1), 0).confidence_interval()
    )
    assert (found.sd, found.median) == pytest.approx(
        (stats.tstd(values.ravel()), np.median(values))
    )


@pytest.mark.parametrize("sizes", [[20] * 5, [20, 20, 7, 13, 20, 20]], ids=["equal", "resumed"])
def test_intervals_cover_the_truth_when_boots_differ(sizes):
    chance = np.random.default_rng(2)
    pairs = [(noisy(chance, 100, sizes), noisy(chance, 200, sizes)) for _ in range(2000)]
    means = np.mean([low <= 100 <= high for low, high in (top.interval for top, _ in pairs)])
    ratios = np.mean(
        [low <= 0.5 <= high for low, high in (ratio_interval(*pair) for pair in pairs)]
    )
    assert 0.93 <= means <= 0.97
    assert 0.93 <= ratios <= 0.97


def test_one_boot_gives_no_interval():
    alone = estimate(np.array([5.0]), np.array([1]))
    assert (alone.sd, alone.interval, alone.median) == (None, None, 5)
    one_boot = estimate(np.array([5.0, 6.0, 7.0]), np.array([1, 1, 1]))
    assert (one_boot.sd, one_boot.interval, ratio_interval(one_boot, one_boot)) == (1, None, None)


def test_a_slow_boot_cancels_out_of_a_ratio():
    chance, boots = np.random.default_rng(3), np.repeat(np.arange(5), 20)
    covered = told_apart = 0
    for _ in range(1000):
        slowness = chance.lognormal(0, 0.3, 5)[boots]
        top, bottom = (
            estimate(m * slowness * chance.normal(1, 0.05, 100), boots) for m in (90, 100)
        )
        low, high = ratio_interval(top, bottom)
        covered += low <= 0.9 <= high
        told_apart += high < 1
    assert 920 <= covered <= 980
    assert told_apart > 990
