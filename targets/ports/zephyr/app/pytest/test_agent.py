"""Drives the agent through twister's `dut`, with the algorithms that the scenario was built for."""

ITERATIONS = 10


def test_verified_handshakes(twister_board):
    handshakes = twister_board.measure("handshake", iterations=ITERATIONS)
    assert handshakes.failure_rate == 0, handshakes.samples
    assert len(set(handshakes.values("heap_after"))) == 1


def test_a_verified_refill_earns_credit(twister_board):
    refills = twister_board.measure("refill", iterations=ITERATIONS)
    assert refills.values("credited_bits") == [256] * ITERATIONS


def test_the_pool_answers(twister_board):
    assert twister_board.measure("pool", op="both", iterations=ITERATIONS).failure_rate == 0
