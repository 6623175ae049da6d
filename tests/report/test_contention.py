"""Times that other programs lengthened."""

import numpy as np
import pytest

import qrig
from support.reports import caveats, data_of, kinds
from support.runs import handshake, made_up_run

CELL = handshake("ml-kem-512", "ml-dsa-44")


def timed_run(folder, cost_us, inside=0.0, outside=0.0):
    """`inside` and `outside` are the chances of a wait within the timed span, and beside it."""
    chance = np.random.default_rng(len(folder.name))
    within, beside = (
        chance.uniform(2000, 6000, 100) * (chance.random(100) < share)
        for share in (inside, outside)
    )
    times, waits = cost_us * chance.normal(1, 0.02, 100) + within, within + beside + 40
    samples = [{"time_us": t, "cpu_wait_us": w} for t, w in zip(times, waits, strict=True)]
    run = made_up_run(folder, {CELL: samples})
    run.manifest.boards["rv32"].cost = "time_us"
    run.save_manifest()
    return run


def gate(base, new):
    return qrig.compare(base.path, new.path, fail_above=5)


@pytest.mark.parametrize(("inside", "outside"), [(0.4, 0), (0.4, 0.4), (1, 0.2)])
def test_waiting_for_a_processor_is_no_regression(tmp_path, inside, outside):
    quiet, busy = (
        timed_run(tmp_path / "quiet", 2500),
        timed_run(tmp_path / "busy", 2500, inside, outside),
    )
    found = gate(quiet, busy)
    assert found.table().ratio[0] > 1.5
    assert found.ok
    assert "1 explained by a busy machine, and no regression" in found.html()
    assert gate(busy, quiet).ok
    warning = data_of(caveats(busy), "busy-machine")
    assert warning["without_waits"] == pytest.approx(2500, rel=0.05)
    assert "busy-machine" not in kinds(caveats(quiet))


@pytest.mark.parametrize(("cost_us", "inside"), [(2500, 0.4), (2500, 1), (20, 0)])
def test_a_busy_machine_hides_no_slowdown(tmp_path, cost_us, inside):
    quiet = timed_run(tmp_path / "quiet", cost_us)
    slower, much = (timed_run(tmp_path / str(x), x * cost_us, inside, 0.3) for x in (1.3, 3))
    (doubt,) = gate(quiet, slower).unchecked
    assert "the machine was busy" in doubt
    assert len(gate(quiet, much).regressions) == 1


def test_a_busy_base_hides_no_slowdown(tmp_path):
    assert not gate(timed_run(tmp_path / "busy", 2500, 0.8), timed_run(tmp_path / "new", 3500)).ok
