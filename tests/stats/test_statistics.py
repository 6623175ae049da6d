"""Intervals, against SciPy's and against the truth of seeded data."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from qrig.stats.errors import Clusters
from qrig.stats.estimates import Estimate
from qrig.stats.quantity import Ratio
from qrig.stats.rates import Attempts
from support.synthetic import FIVE_BOOTS, attempts, boots_of, estimate, skewed, truth

RESUMED, UNEVEN = (20, 20, 7, 13, 20, 20), (50, 20, 15, 10, 5)


def coverage(intervals, true):
    return np.mean([low <= true <= high for low, high in intervals])


def test_equal_boots_give_students_and_welchs_intervals_over_their_means():
    chance = np.random.default_rng(1)
    a, b = chance.normal(100, 5, (5, 20)), chance.normal(90, 9, (4, 7))
    first, second = estimate(a.ravel()), estimate(b.ravel(), [7] * 4)
    assert first.interval == pytest.approx(stats.ttest_1samp(a.mean(1), 0).confidence_interval())
    assert (first.sd, first.median) == pytest.approx((stats.tstd(a.ravel()), np.median(a)))
    welch = stats.ttest_ind(a.mean(1), b.mean(1), equal_var=False)
    difference = first.quantity.unpaired() - second.quantity
    assert difference.interval() == pytest.approx(welch.confidence_interval())
    assert 2 * difference.chance_if_at_most(0) == pytest.approx(welch.pvalue)


@pytest.mark.parametrize(
    ("sizes", "between", "within", "correlation"),
    [
        (FIVE_BOOTS, 0.03, 0.05, 0),
        (FIVE_BOOTS, 0.1, 0.5, 0),
        (FIVE_BOOTS, 0.1, 0.05, 0),
        (RESUMED, 0.1, 0.3, 0),
        (UNEVEN, 0.1, 0.3, 0),
        ((5,) * 20, 0.1, 0.3, 0),
        ((100,), 0, 0.2, 0.6),
    ],
)
def test_intervals_cover_the_truth(sizes, between, within, correlation):
    chance, true = np.random.default_rng(2), truth(between, within)
    cells = [skewed(chance, sizes, between, within, correlation) for _ in range(2000)]
    others = [skewed(chance, sizes, between, within, correlation, 20_000) for _ in cells]
    ratios = map(Ratio.of, (c.quantity.unpaired() for c in cells), (o.quantity for o in others))
    found = {
        "mean": coverage((c.interval for c in cells), true.mean()),
        "median": coverage((c.percentile_interval(50) for c in cells), true.median()),
        "p95": coverage((c.percentile_interval(95) for c in cells), true.ppf(0.95)),
        "ratio": coverage((ratio.interval() for ratio in ratios), 0.5),
    }
    print(found)
    assert found == pytest.approx(dict.fromkeys(found, 0.95), abs=0.03)


@pytest.mark.parametrize("sizes", [FIVE_BOOTS, RESUMED])
@pytest.mark.parametrize("rate", [0.5, 0.8, 0.9])
def test_a_success_rates_interval_covers_the_truth_when_boots_differ(rate, sizes):
    chance = np.random.default_rng(3)
    covered = coverage((attempts(chance, rate, sizes).interval for _ in range(2000)), rate)
    print(covered)
    assert covered >= 0.92


@pytest.mark.parametrize(
    ("odd_boots", "their_rate", "usual_rate"),
    [(0.1, 0.5, 1), (0.1, 0, 1), (0.2, 0.75, 1), (0.3, 0, 1), (0.1, 0, 0.98), (0.1, 1, 0)],
)
def test_a_success_rates_interval_allows_for_rare_boots(odd_boots, their_rate, usual_rate):
    chance, boots = np.random.default_rng(4), boots_of(FIVE_BOOTS)
    rates = np.where(chance.random((500, 5)) < odd_boots, their_rate, usual_rate)[:, boots]
    runs, clusters = (chance.random(rates.shape) < rates) * 1.0, Clusters.of(boots)
    true = odd_boots * their_rate + (1 - odd_boots) * usual_rate
    covered = coverage((Attempts(run, clusters).interval for run in runs), true)
    print(covered)
    assert covered >= 0.9


@pytest.mark.parametrize("boots", [5, 20, 100])
def test_with_no_failure_the_boots_give_the_exact_one_sided_bound(boots):
    found = Attempts(np.ones(20 * boots), Clusters.of(boots_of([20] * boots)))
    exact = stats.binomtest(boots, boots, alternative="greater").proportion_ci()
    assert found.interval == pytest.approx(exact)


def test_no_failure_in_one_boot_gives_wilsons_interval():
    found = Attempts(np.ones(100), Clusters.of(boots_of([100])))
    assert found.interval == pytest.approx(stats.binomtest(100, 100).proportion_ci(method="wilson"))


def test_too_few_samples_give_no_interval():
    alone, few = estimate([5], [1]), estimate([5, 6, 7], [3])
    assert (alone.sd, alone.interval, alone.median) == (None, None, 5)
    assert (few.sd, few.interval, few.over(few).interval()) == (1, None, None)
    assert estimate(range(1, 51), [10] * 5).percentile_interval(95) is None


def test_equal_samples_have_no_error_however_they_round():
    found = estimate([0.1] * 93, [20, 20, 20, 20, 13])
    assert (found.mean, found.sd, found.interval, found.outliers) == (0.1, 0, (0.1, 0.1), 0)


def test_the_blocks_of_a_single_boot_are_not_taken_for_one_series():
    values = np.repeat([10.0, 14, 9, 15, 11], 20)
    found = Estimate(values, Clusters.of(np.ones(100, dtype=int), boots_of(FIVE_BOOTS)))
    assert (found.boots, found.interval) == (1, pytest.approx(estimate(values).interval))


def test_a_slow_boot_cancels_out_of_a_ratio():
    chance, ratios = np.random.default_rng(3), []
    for _ in range(1000):
        slowness = chance.lognormal(0, 0.3, 5)[boots_of(FIVE_BOOTS)]
        top, bottom = (estimate(m * slowness * chance.normal(1, 0.05, 100)) for m in (90, 100))
        ratios.append(top.over(bottom).interval())
    assert 0.92 <= coverage(ratios, 0.9) <= 0.98
    assert coverage(ratios, 1) < 0.01


@given(st.lists(st.lists(st.integers(0, 10**9), min_size=1, max_size=30), min_size=1, max_size=12))
def test_an_interval_is_finite_and_holds_its_estimate(boots):
    found = estimate([value for boot in boots for value in boot], [*map(len, boots)])
    for middle, ends in (
        (found.mean, found.interval),
        (found.median, found.percentile_interval(50)),
        (found.p95, found.percentile_interval(95)),
    ):
        assert ends is None or 0 <= ends[0] <= middle <= ends[1] < np.inf
