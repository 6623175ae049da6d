import pytest

from support import c_programs


@pytest.mark.parametrize("target", ["host", "rv32"])
@pytest.mark.parametrize("profile", ["paper", "fast"])
def test_too_little_heap_is_named_and_survived(boot, server, pki, target, profile):
    board = boot(target, profile, heap=36_000)
    board.trust(pki, server.coaps_port, "ml-kem-1024", "ml-dsa-87")
    assert board.run("handshake")["status"] == "out-of-memory"
    board.configure(server.coap_port, "none", "")
    assert board.run("handshake")["status"] == "ok"


@pytest.mark.parametrize("profile", ["paper", "fast"])
@pytest.mark.parametrize(("kex", "sig"), [("ml-kem-512", "ml-dsa-44"), ("p256", "ecdsa-p256")])
def test_each_allocation_may_fail(boot, server, pki, tmp_path, profile, kex, sig):
    wrap = ["qr_port_alloc", "qr_client_connect"]
    program = c_programs.with_core(tmp_path, "fails_allocations", wrap=wrap, profile=profile)
    board = boot("host", profile, program=program)
    board.trust(pki, server.coaps_port, kex, sig)
    assert board.run("handshake")["status"] == "ok"
    settled, failures = board.heap_live, 0
    while (status := board.run("handshake")["status"]) != "ok":
        failures += 1
        assert (status, board.heap_live) == ("out-of-memory", settled), f"allocation {failures}"
    assert failures > 100


def test_heap_needed_is_exactly_the_smallest_heap_that_works(boot, server, pki):
    def handshake(heap):
        board = boot("rv32", heap=heap)
        board.trust(pki, server.coaps_port)
        return board.run("handshake")

    measured = handshake(None)
    assert measured["heap_peak"] < measured["heap_needed"]
    assert handshake(measured["heap_needed"])["status"] == "ok"
    assert handshake(measured["heap_needed"] - 8)["status"] == "out-of-memory"


def test_peaks_belong_to_one_span(board, server, pki):
    board.trust(pki, server.coaps_port, "ml-kem-1024", "ml-dsa-87")
    large = board.run("handshake")
    board.configure(server.coap_port, "none", "")
    small = board.run("handshake")
    assert 0 < small["heap_peak"] < 5000 < 35_000 < large["heap_peak"]
    assert 0 < board.run("pool", op="both")["stack_peak"] < large["stack_peak"]
