"""What the emulated board's counts mean."""

import pytest

from support.udp import relay


def cost(board, server, pki, kex, sig):
    board.trust(pki, server.coaps_port, kex, sig)
    board.run("handshake")
    reply = board.run("handshake")
    assert reply["status"] == "ok"
    return reply["instructions"]


def test_the_paper_profile_gives_the_studys_order(boot, server, pki):
    board = boot("rv32", "paper")
    assert (
        cost(board, server, pki, "ml-kem-512", "ml-dsa-44")
        < cost(board, server, pki, "ml-kem-512", "ecdsa-p256")
        < cost(board, server, pki, "p256", "ecdsa-p256")
    )


def test_waiting_is_left_out(boot, server, pki):
    board = boot("rv32")
    prompt = cost(board, server, pki, "ml-kem-512", "ml-dsa-44")
    with relay(server.coaps_port, [("up", 0)]) as (port, _):
        board.trust(pki, port)
        delayed = board.run("handshake")
    assert delayed["time_ns"] > 0.9e9
    assert delayed["instructions"] == pytest.approx(prompt, rel=0.01)


def test_the_same_work_counts_the_same_in_every_boot(boot):
    counts = {boot("rv32").run("pool", op="extract")["instructions"] for _ in range(2)}
    assert len(counts) == 1
    assert boot("rv32").run("pool", op="extract", size=256)["instructions"] > 3 * counts.pop()


@pytest.mark.parametrize(("profile", "hardened"), [("paper", 0), ("fast", 1)])
def test_only_the_paper_image_drops_aes_hardening(boot, profile, hardened):
    assert boot("rv32", profile).run("hello")["aes_hardening"] == hardened
