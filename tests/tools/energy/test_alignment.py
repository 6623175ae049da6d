"""Which pulse is which operation."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qrig.tools.energy.alignment import NotAlignedError, align
from qrig.tools.energy.pulses import Pulses
from qrig.tools.energy.tracking import Marks
from support.meter import KYBER, operations

seeded = settings(max_examples=25, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 10**6)
ONE_CELL = dict(list(KYBER.items())[:1])


def aligned(run, seen=None, *, period=1e-4, clock=lambda t: t, window=(0, 1e9), glitches=()):
    """Each aligned operation of the run, with what its pulse really was."""
    edges = [(each.rise, each.fall, each) for each in seen or run]
    edges += [(rise, fall, None) for rise, fall in glitches]
    edges = [
        (np.ceil(clock(rise) / period) * period, np.ceil(clock(fall) / period) * period, each)
        for rise, fall, each in sorted(edges, key=lambda edge: edge[0])
        if window[0] < rise and fall < window[1]
    ]
    rises, falls, truth = zip(*(edge for edge in edges if edge[0] < edge[1]), strict=True)
    watched = (np.array([clock(end)], float) for end in window)
    pulses = Pulses(np.array(rises), np.subtract(falls, rises), period, 0, *watched)
    boots = {}
    for each in run:
        boots.setdefault(each.sample["boot"], []).append(each)
    marks = [
        Marks(
            boot,
            *(np.array([o.sample[key] / 1e6 for o in its]) for key in ("marked_at_us", "time_us")),
        )
        for boot, its in boots.items()
    ]
    return [
        (boots[placing.boot][mark], truth[pulse])
        for placing in align(marks, pulses)
        for mark, pulse in placing.pairs.items()
    ]


@seeded
@given(seeds, st.floats(-1e-3, 1e-3), st.sampled_from([1e-6, 1e-5, 2.5e-4]), st.floats(0, 1))
def test_every_operation_finds_its_own_pulse_despite_drift_and_glitches(
    seed, drift, period, spread
):
    run = operations(seed=seed, boots=3, spread=spread)
    resets = [each.rise for each in run[::21]]
    glitches = [(at - 0.09 + n * 3e-3, at - 0.09 + n * 3.1e-3) for at in resets for n in range(20)]
    pairs = aligned(run, period=period, clock=lambda t: 77 + t * (1 + drift), glitches=glitches)
    assert len(pairs) == len(run)
    assert all(operation is truth for operation, truth in pairs)


@seeded
@given(seeds, st.integers(0, 22), st.integers(32, 40))
def test_a_trace_may_start_late_and_stop_early(seed, first, count):
    run = operations(seed=seed, boots=3)
    pairs = aligned(run, window=(run[first].fall - 1e-3, run[first + count].rise + 1e-3))
    assert len(pairs) >= count - 1 - 2 * 5  # a boot's last or first few prove nothing
    assert all(operation is truth for operation, truth in pairs)


@seeded
@given(seeds, st.sampled_from([0, 3e-5, 3e-4]), st.integers(0, 50), st.integers(8, 40))
def test_nearly_even_pulses_are_aligned_rightly_or_not_at_all(seed, jitter, first, count):
    run = operations(seed=seed, block=15, jitter=jitter)
    try:
        pairs = aligned(run, window=(run[first].rise - 1e-3, run[first + count].fall + 1e-3))
    except NotAlignedError:
        pairs = []
    assert all(operation is truth for operation, truth in pairs)


@seeded
@given(seeds, st.sampled_from([1e-5, 1e-4]))
def test_another_run_of_the_same_campaign_is_refused(seed, period):
    with pytest.raises(NotAlignedError):
        aligned(operations(seed=seed), operations(seed=seed + 1), period=period)


@seeded
@given(seeds, st.integers(0, 40), st.integers(5, 22))
def test_a_short_piece_of_another_run_is_refused_even_from_a_slow_meter(seed, first, count):
    run, other = (operations(ONE_CELL, seed=seed + n, boots=3, block=20) for n in (0, 1))
    window = (other[first].rise - 1e-3, other[first + count].fall + 1e-3)
    with pytest.raises(NotAlignedError):
        aligned(run, other, period=2.5e-4, window=window)


def test_even_pulses_are_ambiguous_until_the_trace_shows_where_blocks_change():
    run = operations(boots=1, block=30, jitter=0)
    with pytest.raises(NotAlignedError, match="ambiguous"):
        aligned(run, window=(run[5].rise - 1e-3, run[25].fall + 1e-3))
    assert [operation is truth for operation, truth in aligned(run)] == [True] * len(run)


def test_boots_that_look_alike_are_ambiguous():
    run = operations(ONE_CELL, block=20, spread=1)[:21]
    twin = operations(ONE_CELL, block=20, spread=1)[:21]
    for each in twin:
        each.sample["boot"] = 2
    with pytest.raises(NotAlignedError, match="ambiguous"):
        aligned(run + twin, run)


def test_boots_in_the_wrong_order_are_refused():
    run = operations()
    for each in run:
        each.sample["boot"] = 3 - each.sample["boot"]
    with pytest.raises(NotAlignedError, match="boot 2 fits only before boot 1"):
        aligned(run)


def test_a_few_pulses_among_many_could_be_chance():
    seen = operations(boots=4)
    with pytest.raises(NotAlignedError, match="21 of its 84 pulses"):
        aligned(seen[:21], seen)


def test_a_clock_may_wander_over_a_long_boot():
    run = operations({**KYBER, ("slh", "sign"): (60, 0.1)}, boots=1, block=40)
    # From 0 to 48 ppm, which ends 30 ms away from any straight line's start.
    pairs = aligned(run, period=1e-5, clock=lambda t: t + 1e-8 * t * t, window=(0, 3000))
    assert [operation is truth for operation, truth in pairs] == [True] * len(run)


def test_a_pulse_that_an_interrupt_stretched_is_left_out():
    run = operations()
    run[9].fall += 1e-3
    pairs = aligned(run)
    assert len(pairs) == len(run) - 1
    assert all(operation is truth and truth is not run[9] for operation, truth in pairs)


def test_a_meter_too_slow_for_every_operation_is_refused():
    with pytest.raises(NotAlignedError, match="Sample faster"):
        aligned(operations(), period=0.004)
