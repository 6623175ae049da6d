"""How often verdicts and the gate are right, on seeded data."""

import numpy as np
import pytest

from qrig.stats.quantity import Ratio
from qrig.stats.rates import more_failures
from qrig.stats.verdicts import Verdict, holm, is_worse_by, judge
from support.synthetic import FIVE_BOOTS, attempts, skewed

DESIGNS = {
    "five boots": {"between": 0.01},
    "one boot": {"sizes": (100,), "correlation": 0.3},
}


def ratio(chance, slowdown=0.0, **design):
    base, new = (skewed(chance, median=median, **design) for median in (1, 1 + slowdown))
    return Ratio.of(new.quantity.unpaired(), base.quantity)


def test_holms_correction():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@pytest.mark.parametrize(
    "design",
    [
        {"between": 0.1, "within": 0.3},
        {"sizes": (50, 20, 15, 10, 5), "between": 0.05, "within": 0.3},
        {"sizes": (100,), "within": 0.3, "correlation": 0.7},
    ],
    ids=["five boots", "uneven boots", "one boot"],
)
def test_like_with_like_over_fifty_cells_seldom_raises_an_alarm(design, monkeypatch):
    # How many more boots would decide a cell has no part in an alarm, and takes the longest.
    monkeypatch.setattr("qrig.stats.verdicts._growth", lambda *_: None)
    chance = np.random.default_rng(1)
    # Campaigns draw on one stock of cells, which is far quicker than making each afresh.
    cells = [skewed(chance, **design).quantity.unpaired() for _ in range(5000)]
    alarms = []
    for _ in range(1000):
        pairs = chance.choice(len(cells), (50, 2), replace=False)
        judgements = judge([Ratio.of(cells[a], cells[b]) for a, b in pairs])
        alarms.append(any(each.sign for each in judgements))
    print(np.mean(alarms))
    assert np.mean(alarms) <= 0.05


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_a_ten_percent_slowdown_in_one_cell_of_fifty_is_caught(design):
    chance = np.random.default_rng(2)
    unchanged = [ratio(chance, **design) for _ in range(49)]
    slowed = [judge([ratio(chance, 0.1, **design), *unchanged])[0] for _ in range(500)]
    caught = np.mean([is_worse_by(each, 0.05) for each in slowed])
    print(caught)
    assert caught >= 0.95
    assert not any(is_worse_by(each, 0.15) for each in slowed)


def test_the_three_verdicts():
    chance = np.random.default_rng(3)
    ratios = [
        ratio(chance, 0.2),
        ratio(chance, 0.01, within=0.001),
        ratio(chance, within=0.5),
        None,
    ]
    different, equivalent, undecided, unknown = judge(ratios)
    assert (different.verdict, different.sign) == (Verdict.DIFFERENT, 1)
    assert (equivalent.verdict, equivalent.sign) == (Verdict.EQUIVALENT, 1)
    assert (undecided.verdict, undecided.sign) == (Verdict.UNDECIDED, 0)
    assert (unknown.verdict, unknown.p_value) == (Verdict.UNDECIDED, None)


@pytest.mark.parametrize("slowdown", [0, 0.1])
def test_the_further_samples_asked_for_usually_decide(slowdown):
    chance, decided = np.random.default_rng(4), []
    while len(decided) < 200:
        (first,) = judge([ratio(chance, slowdown, within=0.4)])
        if first.growth:
            sizes = (20,) * round(len(FIVE_BOOTS) * first.growth)
            (second,) = judge([ratio(chance, slowdown, within=0.4, sizes=sizes)])
            decided.append(second.verdict is not Verdict.UNDECIDED)
    print(np.mean(decided))
    assert np.mean(decided) > 0.5


def test_bursts_of_failures_on_both_sides_seldom_raise_an_alarm():
    chance = np.random.default_rng(5)
    cells = [attempts(chance, 0.9, likeness=10) for _ in range(2000)]
    campaigns = (chance.choice(len(cells), (50, 2), replace=False) for _ in range(100))
    alarms = [any(more_failures([(cells[a], cells[b]) for a, b in each])) for each in campaigns]
    print(np.mean(alarms))
    assert np.mean(alarms) <= 0.05
