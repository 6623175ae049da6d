"""Clients that stop half way, die, move or send junk do not cost others their service."""

import contextlib
import random
import select
import socket
import subprocess
import threading
import time

import pytest

from qrig.workloads.entropy.server.process import running_server
from support import cli
from support.service import get, load, metrics
from support.udp import coap_request, open_socket, relay

HANDSHAKE, ALERT = 22, 21
REPLIES = 'qrig_replies_total{front_end="coaps",code="205"}'


def socket_to(port, origin="127.0.0.1"):
    udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    udp.settimeout(20)
    udp.bind((origin, 0))
    udp.connect(("127.0.0.1", port))
    return udp


class Nat:
    """A board's way to the server. Its datagrams leave by `outside`, which a test may change."""

    def __init__(self, server, stack, origin="127.0.0.1"):
        self.outside = stack.enter_context(socket_to(server.coaps_port, origin))
        self._inside = stack.enter_context(open_socket())
        self.port = self._inside.getsockname()[1]
        self.sent, self.is_cut = [], False
        stop = threading.Event()
        thread = threading.Thread(target=self._forward, args=[stop])
        thread.start()
        stack.callback(thread.join)
        stack.callback(stop.set)

    def _forward(self, stop):
        board = None
        while not stop.is_set():
            for ready in select.select([self._inside, self.outside], [], [], 0.01)[0]:
                datagram, sender = ready.recvfrom(4096)
                if ready is not self._inside:
                    self._inside.sendto(datagram, board)
                    continue
                board = sender
                if not self.is_cut:
                    self.outside.send(datagram)
                self.sent.append(datagram)

    def withhold(self, action):
        """The first datagram that the board sends during `action`, none of which get through."""
        self.is_cut, count = True, len(self.sent)
        action()
        cli.wait_until(lambda: len(self.sent) > count, 20)
        self.is_cut = False
        return self.sent[count]


@pytest.fixture
def stack():
    with contextlib.ExitStack() as opened:
        yield opened


def counted(server, *names):
    found = metrics(server)
    return tuple(found[f"qrig_dtls_{name}"] for name in names)


def succeeds(board, verb):
    reply = board.run(verb)
    return (reply["status"], reply["retransmissions"]) == ("ok", 0)


def hellos_of(board, server, pki, *pair):
    with relay(server.coaps_port) as (port, seen):
        board.trust(pki, port, *pair)
        assert succeeds(board, "handshake")
        cli.wait_until(lambda: counted(server, "sessions") == (0,), 20)
    return [datagram for way, datagram in seen if way == "up" and datagram[0] == HANDSHAKE]


def test_nothing_is_kept_for_a_hello_whose_cookie_goes_unanswered(serve, boot, pki):
    server, board = serve(), boot()
    first = hellos_of(board, server, pki)[0]
    for number in range(2000):
        with socket_to(server.coaps_port, f"127.1.{number // 250}.{number % 250 + 1}") as udp:
            udp.send(first)
            retry = udp.recv(4096)
            assert (retry[0], len(retry) < 3 * len(first)) == (HANDSHAKE, True)
    board.trust(pki, server.coaps_port)
    assert succeeds(board, "request")
    assert counted(server, "sessions", "unproven_hellos_total") == (1, 2002)


def test_a_cookie_is_good_only_at_its_own_address(serve, boot, pki):
    server = serve()
    _, with_cookie = hellos_of(boot(), server, pki)
    with socket_to(server.coaps_port, "127.0.0.2") as udp:
        udp.send(with_cookie)
        assert udp.recv(4096)[0] == ALERT
    assert counted(server, "sessions") == (0,)


def test_half_a_hello_with_a_good_cookie_holds_a_place(serve, boot, pki):
    server, board = serve(), boot()
    with relay(server.coaps_port, lose=[("up", index) for index in range(2, 9)]) as (port, _):
        board.trust(pki, port, "ml-kem-1024", wait=0.3)
        assert board.run("handshake")["status"] == "timeout"
    cli.wait_until(lambda: counted(server, "sessions") == (1,), 20)


def fill_and_die(server_program, server, count):
    command = [server_program.with_name("qrig-load"), "--port", server.coaps_port]
    command += ["--group", "x25519", "--name", "a", "--sessions", count, "--seconds", 60]
    (before,) = counted(server, "handshakes_total")
    with subprocess.Popen(list(map(str, command))) as client:
        try:
            cli.wait_until(lambda: counted(server, "handshakes_total") == (before + count,), 30)
        finally:
            client.kill()


@pytest.mark.parametrize("workers", [1, 4])
def test_the_client_with_the_most_sessions_makes_way(
    serve, server_program, boot, pki, stack, workers
):
    server, quiet, late = serve(max_sessions=8, workers=workers, idle_timeout=3600), boot(), boot()
    quiet.trust(pki, Nat(server, stack, "127.0.0.2").port)
    assert succeeds(quiet, "request")
    fill_and_die(server_program, server, 7)
    late.trust(pki, Nat(server, stack, "127.0.0.3").port)
    assert succeeds(late, "request")
    assert succeeds(quiet, "request")
    assert counted(server, "sessions", "handshakes_total", "displaced_total") == (8, 9, 1)
    assert get(server, "/healthz").json["turning_away"] is False


def test_idle_sessions_make_way_and_busy_ones_do_not(serve, server_program, boot, pki):
    server, busy = serve(max_sessions=4, idle_timeout=30, workers=2), boot()
    busy.trust(pki, server.coaps_port)
    assert succeeds(busy, "request")
    fill_and_die(server_program, server, 3)
    time.sleep(1.1)
    assert succeeds(busy, "request")
    assert load(server_program, server, "--sessions", 3)["errors"] == {}
    assert succeeds(busy, "request")
    assert counted(server, "handshakes_total", "displaced_total") == (7, 3)


def test_a_displaced_client_is_told(serve, server_program, boot, pki):
    server, board = serve(max_sessions=1, idle_timeout=10, workers=4), boot()
    with relay(server.coaps_port) as (port, seen):
        board.trust(pki, port)
        assert succeeds(board, "request")
        count = len(seen)
        time.sleep(0.4)
        assert load(server_program, server)["errors"] == {}
        cli.wait_until(lambda: [way for way, _ in seen[count:]] == ["down"], 5)


@pytest.mark.parametrize(("profile", "kex"), [("fast", "ml-kem-1024"), ("paper", "ml-kem-512")])
def test_a_new_handshake_replaces_a_session_whose_closing_alert_was_lost(
    serve, boot, pki, stack, profile, kex
):
    server, board = serve(max_sessions=1), boot("host", profile)
    nat = Nat(server, stack)
    board.trust(pki, nat.port, kex, wait=5)
    assert succeeds(board, "request")
    nat.withhold(lambda: board.run("close"))
    assert succeeds(board, "request")
    assert counted(server, "sessions", "handshakes_total", "displaced_total") == (1, 2, 0)


def test_hellos_without_a_new_cookie_leave_a_session_alone(serve, boot, pki, stack):
    server, board = serve(), boot()
    strangers, nat = hellos_of(board, server, pki), Nat(server, stack)
    board.trust(pki, nat.port, wait=5)
    assert succeeds(board, "request")
    for hello in [*strangers, *nat.sent[:2]]:
        nat.outside.send(hello)
    assert succeeds(board, "request")
    assert counted(server, "sessions", "handshakes_total") == (1, 2)


def test_only_an_authentic_and_newer_record_moves_a_session(server_program, boot, pki, stack):
    board, chance = boot(), random.Random(5)
    with contextlib.ExitStack() as running:
        server = running.enter_context(running_server(server_program, pki, http_port=0))
        nat = Nat(server, stack)
        board.trust(pki, nat.port, wait=5)
        assert succeeds(board, "request")
        # The server's own closing alert will show where it believes the board to be.
        delivered = nat.sent[-1]
        elsewhere = stack.enter_context(socket_to(server.coaps_port, "127.0.0.2"))
        for length in range(40):
            junk = chance.randbytes(length)
            # RFC 9147, section 4: flags, the id, a sequence number, and then the length.
            for flags in range(0x30, 0x40):
                number = chance.randbytes(2 if flags & 8 else 1)
                size = length.to_bytes(2) if flags & 4 else b""
                elsewhere.send(bytes([flags]) + delivered[1:9] + number + size + junk)
            elsewhere.send(delivered[:9] + junk)
            assert succeeds(board, "request")
        assert counted(server, "handshakes_total") == (1,)
        elsewhere.send(delivered[:-1] + bytes([delivered[-1] ^ 1]))
        elsewhere.send(delivered)
        assert load(server_program, server)["errors"] == {}
    assert select.select([elsewhere], [], [], 0)[0] == []


def test_a_late_record_is_answered_where_the_session_now_is(serve, boot, pki, stack):
    server, board = serve(), boot()
    nat = Nat(server, stack)
    board.trust(pki, nat.port, wait=5, least_retry_ms=200)
    assert board.run("request")["status"] == "ok"
    # The request's repeat overtakes it.
    asking = threading.Thread(target=board.run, args=["request"])
    late = nat.withhold(asking.start)
    asking.join()
    before = metrics(server)[REPLIES]
    with socket_to(server.coaps_port, "127.0.0.2") as elsewhere:
        elsewhere.send(late)
        cli.wait_until(lambda: metrics(server)[REPLIES] > before, 20)
        assert select.select([elsewhere], [], [], 0.1)[0] == []


def test_junk_gets_no_credit_for_a_record_that_was_waiting(serve, boot, pki, stack):
    server, board = serve(), boot()
    nat = Nat(server, stack)
    board.trust(pki, nat.port, wait=5, least_retry_ms=200)
    assert board.run("request")["status"] == "ok"
    nat.is_cut, count = True, len(nat.sent)
    asking = threading.Thread(target=board.run, args=["request"])
    asking.start()
    stack.callback(asking.join)
    cli.wait_until(lambda: len(nat.sent) >= count + 2, 20)
    # libcoap reads one record for each datagram, so the second waits for the junk.
    first, second = nat.sent[count : count + 2]
    before = metrics(server)[REPLIES]
    nat.outside.send(first + second)
    with socket_to(server.coaps_port, "127.0.0.2") as elsewhere:
        elsewhere.send(first[:9] + bytes(40))
        cli.wait_until(lambda: metrics(server)[REPLIES] == before + 2, 20)
        assert select.select([elsewhere], [], [], 0.1)[0] == []


def test_a_session_can_move_to_a_port_that_another_has_left(serve, boot, pki, stack):
    server, boards = serve(), [boot(), boot()]
    nats = [Nat(server, stack), Nat(server, stack)]
    # An even number of swaps gives each its own socket back, to close.
    for _ in range(4):
        for board, nat in zip(boards, nats, strict=True):
            if not nat.sent:
                board.trust(pki, nat.port, wait=5)
            assert succeeds(board, "request")
        nats[0].outside, nats[1].outside = nats[1].outside, nats[0].outside
        time.sleep(0.1)
    assert counted(server, "sessions", "handshakes_total") == (2, 2)


@pytest.mark.parametrize(("verbose", "most"), [(False, 10), (True, 100)])
def test_clients_cannot_fill_the_log(server_program, pki, tmp_path, verbose, most):
    log = tmp_path / "log"
    with (
        running_server(server_program, pki, log=log, verbose=verbose) as server,
        socket_to(server.coap_port) as udp,
    ):
        for number in range(1000):
            udp.send(b"\x70\0" + number.to_bytes(2))
            if number % 100 == 99:
                coap_request(server.coap_port, "source")
    *lines, last = [line for line in log.read_text().splitlines() if "source" not in line]
    assert (len(lines), last) == (most, f"{1000 - most} more messages about clients were left out")
