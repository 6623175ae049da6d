"""Nights differ by 1%, half of whose variance all cells share. Boots differ by 1% and samples by
3%, in five boots of twenty."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from qrig.report.history import accepted, gate
from qrig.report.history.digest import Digest, Level, LineKey, Point
from qrig.report.history.lines import Night, Timeline, lines_through
from qrig.stats.steps import find_steps, night_noise

START = datetime(2026, 1, 1, tzinfo=UTC)


def nights_of(chance, truth):
    """`truth` has a row for each night, and a column for each cell."""
    count, cells = truth.shape
    night = chance.normal(0, 0.01 / 2**0.5, (count, 1)) + chance.normal(
        0, 0.01 / 2**0.5, truth.shape
    )
    boots = chance.normal(0, np.hypot(0.01, 0.03 / 20**0.5), (count, cells, 5))
    boots = (truth * np.exp(night))[..., None] * np.exp(boots)
    means, errors = boots.mean(axis=2), boots.std(axis=2, ddof=1) / 5**0.5

    def point(at, cell):
        level = Level(float(means[at, cell]), float(errors[at, cell]), 4, None, None)
        key = LineKey("board", "machine", f"cell-{cell}", "time_us")
        return Point(key, {"cost": level}, None, False, [(20, 0)] * 5, "", "", "", 0)

    return [
        Night(
            at,
            f"night-{at}",
            Digest(START + timedelta(at), [], False, "", "", "", {}, [{}], points),
        )
        for at in range(count)
        for points in [[point(at, cell) for cell in range(cells)]]
    ]


def gate_on(nights):
    timeline = Timeline(nights, lines_through(nights), [])
    return timeline, gate.check(timeline, accepted.baselines(timeline.lines, []), 0.05, ["cost"])


def share(test, trials):
    chance = np.random.default_rng(18)
    return np.mean([test(chance) for _ in range(trials)])


def test_a_creep_of_4_percent_is_caught_by_its_third_night():
    def is_caught(chance):
        truth = np.ones((4, 50))
        truth[:, 0] = 1.04 ** np.arange(4)
        _, verdict = gate_on(nights_of(chance, truth))
        return any(each.startswith("cell-0:") for each in verdict.regressions)

    assert share(is_caught, 60) >= 0.95


def test_a_step_of_10_percent_is_placed_at_its_run():
    def is_placed(chance):
        truth, at = np.ones((30, 50)), chance.integers(1, 30)
        truth[at:, 0] = 1.1
        return [step.at for step in lines_through(nights_of(chance, truth))[0].steps] == [at]

    assert share(is_placed, 100) >= 0.9


def test_steady_histories_seldom_raise_any_alarm():
    def has_alarm(chance):
        timeline, verdict = gate_on(nights_of(chance, np.ones((30, 50))))
        return bool(timeline.steps or verdict.regressions or verdict.unchecked)

    assert share(has_alarm, 200) <= 0.05


@pytest.mark.parametrize(
    ("levels", "steps"),
    [
        ([100, 102], [1]),
        ([100] * 5 + [103] * 5 + [100], [5, 10]),
        ([100] * 5 + [100.5] * 5, []),
        ([100], []),
    ],
)
def test_a_figure_with_no_error_has_each_step_of_a_percent(levels, steps):
    assert find_steps(np.log(levels), np.zeros(len(levels)), 0.02) == steps


def test_one_run_with_a_wide_interval_is_no_step():
    logs, errors = np.random.default_rng(1).normal(0, 0.005, 20), np.full(20, 0.005)
    logs[9] = 0.3
    assert find_steps(logs, errors, 0.02) == [9, 10]
    errors[9] = 0.25
    assert find_steps(logs, errors, 0.02) == []


def test_neither_a_creep_nor_a_step_is_taken_for_noise():
    noise = np.random.default_rng(1).normal(0, 0.02, 400)
    logs = noise + 0.04 * np.arange(400) + (np.arange(400) > 200)
    assert night_noise(logs, np.zeros(400)) == pytest.approx(0.02, rel=0.15)
