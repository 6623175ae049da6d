import numpy as np
import pytest

import qrig
from qrig.stats import patterns
from support.cli import rows
from support.runs import handshake, made_up_run
from support.synthetic import FIVE_BOOTS, estimate, skewed

PLACES = np.arange(100)
SHAPES = {
    "Drift": 1 + 0.4 * PLACES / 100,
    "Warm-up": np.where(PLACES % 20 < 2, 1.4, 1),
    "Two modes": np.where(PLACES % 4 == 3, 2, 1),
}


def noise(seed=1):
    return skewed(np.random.default_rng(seed), within=0.03).values


@pytest.mark.parametrize("kind", SHAPES)
def test_a_shape_is_named_in_the_report(tmp_path, kind):
    costs = {handshake("p256", "ecdsa-p256"): (noise() * SHAPES[kind]).tolist()}
    page = qrig.write_report(made_up_run(tmp_path, costs).path).read_text()
    assert f"{kind} in rv32/handshake/p256+ecdsa-p256+verify/fast" in page


@pytest.mark.parametrize("sizes", [FIVE_BOOTS, (100,)])
def test_the_sizes_of_shapes(sizes):
    drifting, warming, split = (
        estimate(noise() * shape, sizes)
        for shape in (SHAPES["Drift"], np.where(PLACES % sizes[0] < 1, 3, 1), SHAPES["Two modes"])
    )
    assert patterns.drift(drifting) == (pytest.approx(1 / 3, abs=0.05), False)
    assert patterns.warm_up(warming) == (1, pytest.approx(2, abs=0.2))
    assert patterns.two_modes(split) == pytest.approx((10_000, 20_000, 0.25), rel=0.03)
    assert patterns.two_modes(drifting) is patterns.drift(split) is patterns.drift(warming) is None


def test_drift_that_starts_again_at_each_boot():
    found = patterns.drift(estimate(noise() * (1 + PLACES % 20 / 100)))
    assert found == (pytest.approx(0.18, abs=0.04), True)


@pytest.mark.parametrize(("between", "within"), [(0.02, 0.05), (0.1, 0.5)])
def test_skew_and_unlike_boots_seldom_raise_a_warning(between, within):
    chance = np.random.default_rng(2)
    cells = [skewed(chance, between=between, within=within) for _ in range(500)]
    for find in (patterns.drift, patterns.warm_up, patterns.two_modes):
        assert sum(find(cell) is not None for cell in cells) <= 10


def test_a_coarse_clock_has_no_modes():
    assert patterns.two_modes(estimate(2 + PLACES % 2)) is None


def test_an_outlier_is_counted_and_kept(tmp_path):
    values = [*noise()[:99].tolist(), 1e6]
    run = made_up_run(tmp_path, {handshake("p256", "ecdsa-p256"): values})
    qrig.write_report(run.path)
    (row,) = rows(run.summary.read_text())
    assert (row["n"], row["outliers"], row["max"]) == ("100", "1", "1000000")
    assert float(row["mean"]) == pytest.approx(np.mean(values))
