import pytest

from support.udp import relay

# Client: hello, hello with cookie, finished, request. Server: retry, hello, extensions, certificate
# in three, signature in two, finished, acknowledgement, response.
EVERY_DATAGRAM = [("up", index) for index in range(4)] + [("down", index) for index in range(11)]
# The response shows what the acknowledgement would have, so that needs no repeat.
EVERY_DATAGRAM.remove(("down", 9))


def handshake_losing(board, server, pki, lost, *pair):
    with relay(server.coaps_port, [lost]) as (port, _):
        board.trust(pki, port, *pair, least_retry_ms=1000)
        return board.run("handshake")


@pytest.mark.parametrize("lost", EVERY_DATAGRAM, ids=lambda lost: f"{lost[0]}{lost[1]}")
def test_any_one_lost_datagram_is_recovered_from(boot, server, pki, lost):
    reply = handshake_losing(boot(), server, pki, lost)
    assert reply["status"] == "ok"
    assert reply["retransmissions"] == reply["first_response_tx_datagrams"] - 4 > 0


@pytest.mark.parametrize("lost", [("up", 1), ("up", 2), ("down", 1), ("down", 2)], ids=str)
def test_losing_a_fragment_of_a_large_hello(boot, server, pki, lost):
    reply = handshake_losing(boot(), server, pki, lost, "ml-kem-1024", "ml-dsa-87")
    assert reply["status"] == "ok"


@pytest.mark.parametrize(
    "lost",
    [
        [("down", 1), ("down", 9)],
        [("down", 4), ("up", 2)],
        [("down", 4), ("down", 9), ("down", 10)],
        [("down", index) for index in range(1, 9)],
    ],
    ids=["the hello twice", "a fragment and its request", "a fragment thrice", "a whole flight"],
)
def test_the_client_keeps_asking_after_further_losses(boot, server, pki, lost):
    board = boot()
    with relay(server.coaps_port, lost) as (port, _):
        board.trust(pki, port, least_retry_ms=0)
        reply = board.run("handshake")
    assert reply["status"] == "ok"
    assert reply["retransmissions"] >= 2


def test_every_board_recovers(board, server, pki):
    reply = handshake_losing(board, server, pki, ("down", 4))
    assert reply["status"] == "ok"
    assert reply["retransmissions"] >= 1
