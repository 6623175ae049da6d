"""What a real board must show before its figures are trusted: `pytest --rig FILE`."""

import pytest

pytestmark = pytest.mark.qrig_hardware


def test_the_pool_answers(board):
    assert board.measure("pool", iterations=5).failure_rate == 0


def test_a_verified_refill_earns_credit(board):
    assert set(board.measure("refill", iterations=5).values("credited_bits")) == {256}


def test_the_link_is_fit_to_measure_on(board):
    requests = board.measure("request", kex="none", iterations=50)
    assert requests.failure_rate == 0
    assert not any(requests.values("power_save"))
    # With power save on, the usual wait would be most of a 102.4 ms beacon interval.
    assert requests.median("time_us") < 50_000


def test_handshakes_return_their_memory(board):
    assert len(set(board.measure("handshake").values("heap_after"))) == 1
