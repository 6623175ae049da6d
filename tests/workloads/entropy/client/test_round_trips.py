"""The request that goes with the Finished, and the ticket that stands in for the cookie."""

import contextlib
import hashlib
import time

import pytest

from support.udp import open_socket, relay

ACKNOWLEDGEMENT = ("down", 9)
# RFC 8446, section 4.1.3.
RETRY_RANDOM = hashlib.sha256(b"HelloRetryRequest").digest()


def retries(seen):
    return sum(RETRY_RANDOM in datagram for _, datagram in seen)


def answers(udp, seconds):
    found = []
    udp.settimeout(seconds)
    with contextlib.suppress(TimeoutError):
        while True:
            found.append(udp.recv(4096))
    return found


@pytest.mark.parametrize("profile", ["fast", "paper"])
def test_the_request_does_not_wait_for_the_acknowledgement(boot, server, pki, profile):
    board = boot("host", profile)
    with relay(server.coaps_port, [ACKNOWLEDGEMENT]) as (port, _):
        board.trust(pki, port)
        reply = board.run("handshake")
    assert (reply["status"], reply["source"]) == ("ok", "system")
    assert (reply["retransmissions"] == 0) == (profile == "fast")


def test_the_handshakes_traffic_leaves_that_request_out(boot, server, pki):
    board = boot()
    with relay(server.coaps_port) as (port, seen):
        board.trust(pki, port)
        reply = board.run("handshake")
    sent = [len(datagram) for direction, datagram in seen if direction == "up"]
    assert (reply["tx_datagrams"], reply["tx_bytes"]) == (3, sum(sent[:3]))
    assert reply["first_response_tx_bytes"] == sum(sent[:4])


@pytest.mark.parametrize(
    ("kex", "mtu", "cookies"),
    [("ml-kem-512", 1400, 0), ("p256", 1400, 0), ("ml-kem-512", 1000, 1), ("ml-kem-768", 1400, 1)],
)
def test_a_ticket_saves_the_cookie_if_the_hello_fits_a_datagram(
    boot, server, pki, kex, mtu, cookies
):
    board = boot()
    with relay(server.coaps_port) as (port, seen):
        board.trust(pki, port, kex, session="resumed", mtu=mtu)
        assert board.run("handshake")["status"] == "ok"
        for _ in range(3):
            # The relay has one address, which is free once the last session's alert is through.
            time.sleep(0.2)
            del seen[:]
            reply = board.run("handshake")
            assert (reply["status"], reply["negotiated_session"]) == ("ok", "resumed")
            assert retries(seen) == cookies


@pytest.fixture
def hello(boot, server, pki):
    """A first hello with a good ticket, which the server has not seen."""
    board, caught = boot(), []

    def catch(direction, datagram):
        return caught.append(datagram) if caught and direction == "up" else datagram

    with relay(server.coaps_port, change=catch) as (port, _):
        board.trust(pki, port, session="resumed", wait=3)
        assert board.run("handshake")["status"] == "ok"
        caught.append(b"")
        assert board.run("handshake")["status"] == "timeout"
    return max(caught, key=len)


def test_an_unproved_address_gets_at_most_three_times_what_it_sent(server, hello):
    with open_socket() as udp:
        sent = udp.sendto(hello, ("127.0.0.1", server.coaps_port))
        flight = answers(udp, 0.5)
        assert flight
        assert not any(RETRY_RANDOM in each for each in flight)
        received = sum(map(len, flight))
        for number in range(1, 9):
            # An empty acknowledgement in the clear asks for the whole flight again.
            empty = bytes([26, 0xFE, 0xFD, *[0] * 7, number, 0, 2, 0, 0])
            sent += udp.sendto(empty, ("127.0.0.1", server.coaps_port))
            received += sum(map(len, answers(udp, 0.15)))
    assert 2 * sum(map(len, flight)) <= received <= 3 * sent


def test_a_replayed_ticket_gets_only_a_cookie(server, hello):
    for is_replay in (False, True, True):
        with open_socket() as udp:
            udp.sendto(hello, ("127.0.0.1", server.coaps_port))
            udp.settimeout(20)
            assert (RETRY_RANDOM in udp.recv(4096)) == is_replay


def test_a_ticket_does_not_put_a_session_out_of_its_address(boot, server, pki, hello):
    board, swaps = boot(), []

    def swap(direction, datagram):
        return swaps.pop() if swaps and direction == "up" else datagram

    with relay(server.coaps_port, change=swap) as (port, seen):
        board.trust(pki, port, least_retry_ms=300)
        assert board.run("request")["status"] == "ok"
        swaps.append(hello)
        assert board.run("request")["status"] == "ok"
    assert retries(seen) == 2
