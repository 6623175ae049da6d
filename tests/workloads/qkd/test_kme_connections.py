import asyncio
import contextlib
import io
import socket
import struct
import threading
import time
from types import SimpleNamespace

import pytest

from qrig.services.json_server.connections import Limits
from qrig.workloads.qkd.kme import ALICE, BOB, prepare_pki
from qrig.workloads.qkd.kme.https import KmeServer
from qrig.workloads.qkd.kme.protocol import KeyManagers
from qrig.workloads.qkd.kme.store import KeyStore
from workloads.qkd.kme import Application, tls_context

POST = b"POST /api/v1/keys/sae-bob/enc_keys HTTP/1.1\r\n"


@contextlib.contextmanager
def serving(folder, log=None, **limits):
    store = KeyStore(10, 0)
    server = KmeServer(prepare_pki(folder), KeyManagers(store), 0, Limits(**limits), log)
    with socket.create_server(("127.0.0.1", 0)) as listener, asyncio.Runner() as runner:
        loop = runner.get_loop()
        serving = loop.create_task(server.serve(listener))
        thread = threading.Thread(target=runner.run, args=[asyncio.wait([serving])])
        thread.start()
        try:
            yield SimpleNamespace(
                pki=folder, port=listener.getsockname()[1], store=store, server=server
            )
        finally:
            loop.call_soon_threadsafe(serving.cancel)
            thread.join(30)


def connect(pair, origin="127.0.0.1"):
    return socket.create_connection(("127.0.0.1", pair.port), 30, (origin, 0))


def as_alice(pair):
    return tls_context(pair.pki, ALICE).wrap_socket(connect(pair), server_hostname="localhost")


def until_closed(link):
    with link.makefile("rb") as stream:
        return stream.read()


def test_silent_strangers_neither_block_nor_crowd_out_the_applications(tmp_path):
    with (
        serving(tmp_path, connections=3, request_seconds=60) as pair,
        contextlib.ExitStack() as stack,
    ):
        alice = stack.enter_context(Application(pair, ALICE))
        alice.keys()
        silent = [stack.enter_context(connect(pair)) for _ in range(6)]
        assert stack.enter_context(Application(pair, BOB)).stored() == alice.stored() == 9
        assert [link.recv(1) for link in silent[:4]] == [b""] * 4


def turned_away(application):
    extension = application.call("status")[1]["status_extension"]
    return extension["displaced_connections"], extension["refused_connections"]


def test_alice_cannot_shut_out_bob_or_her_next_self(tmp_path):
    with serving(tmp_path, connections=3) as pair, contextlib.ExitStack() as stack:
        early_bob = stack.enter_context(Application(pair, BOB))
        assert turned_away(early_bob) == (0, 0)
        alices = [stack.enter_context(Application(pair, ALICE)) for _ in range(8)]
        for alice in alices:
            # The first is the oldest, and stays because it is in use.
            assert alice.stored() == alices[0].stored() == 10
        assert alices[1].link.sock.recv(1) == b""
        assert turned_away(stack.enter_context(Application(pair, BOB))) == (5, 0)
        assert early_bob.stored() == 10


def test_a_connection_whose_key_is_on_its_way_is_not_displaced(tmp_path, monkeypatch):
    with (
        serving(tmp_path, connections=1) as pair,
        Application(pair, BOB) as bob,
        as_alice(pair) as first,
    ):
        answer, asked, may_answer = pair.server.answer, threading.Event(), threading.Event()

        async def answer_slowly(request):
            asked.set()
            await asyncio.to_thread(may_answer.wait, 30)
            return await answer(request)

        monkeypatch.setattr(pair.server, "answer", answer_slowly)
        first.sendall(POST + b"\r\n")
        assert asked.wait(30)
        with as_alice(pair) as second:
            assert second.recv(1) == b""
        may_answer.set()
        assert first.recv(4096).startswith(b"HTTP/1.1 200 ")
        assert turned_away(bob) == (0, 1)


def test_strangers_at_one_address_do_not_displace_anothers_handshake(tmp_path):
    with serving(tmp_path, connections=3) as pair, contextlib.ExitStack() as stack:
        early = stack.enter_context(connect(pair))
        crowd = [stack.enter_context(connect(pair, "127.0.0.2")) for _ in range(6)]
        assert [link.recv(1) for link in crowd[:4]] == [b""] * 4
        with tls_context(pair.pki, ALICE).wrap_socket(early, server_hostname="localhost") as link:
            link.sendall(POST + b"\r\n")
            assert link.recv(4096).startswith(b"HTTP/1.1 200 ")


def test_strangers_cannot_fill_the_log(tmp_path):
    log = io.BytesIO()
    with serving(tmp_path, log) as pair:
        for _ in range(130):
            with connect(pair) as link, contextlib.suppress(ConnectionResetError):
                link.sendall(b"not TLS at all")
                until_closed(link)
    *lines, last = log.getvalue().splitlines()
    assert len(lines) == 100
    assert last.endswith(b" 30 more messages about clients were left out")


def test_a_handshake_and_an_idle_connection_have_deadlines(tmp_path):
    with serving(tmp_path, request_seconds=0.1) as pair, connect(pair) as link:
        assert link.recv(1) == b""
    with serving(tmp_path, idle_seconds=0.1, request_seconds=60) as pair, as_alice(pair) as link:
        assert link.recv(1) == b""


def test_a_request_that_trickles_is_cut_off_and_costs_no_key(tmp_path):
    with serving(tmp_path, request_seconds=2) as pair, as_alice(pair) as link:

        def trickle():
            link.sendall(POST + b"Slow: ")
            for _ in range(600):
                link.sendall(b"a")
                time.sleep(0.05)

        with pytest.raises(OSError, match=r"EOF|reset|pipe"):
            trickle()
    assert pair.store.stored() == 10


@pytest.mark.parametrize(
    ("request_text", "status"),
    [
        (POST + b"Content-Length: 65537\r\n\r\n", 413),
        (POST + b"Content-Length: -1\r\n\r\n", 400),
        (POST + b"Content-Length: 0\r\nContent-Length: 2\r\n\r\n", 400),
        (POST + b"Transfer-Encoding: chunked\r\n\r\n", 411),
        (POST + b"A: b\r\n" * 101 + b"\r\n", 431),
        (POST.replace(b"POST", b"PUT") + b"\r\n", 501),
        (b"nonsense\r\n", 400),
    ],
    ids=range(7),
)
def test_bad_http_gets_an_error_body_and_costs_no_key(tmp_path, request_text, status):
    with serving(tmp_path) as pair, as_alice(pair) as link:
        link.sendall(request_text)
        reply = until_closed(link)
        assert reply.startswith(b"HTTP/1.1 %d " % status)
        assert b'\r\n\r\n{"message": ' in reply
        assert pair.store.stored() == 10


def test_a_client_that_expects_100_gets_it_and_then_the_reply_in_one_record(tmp_path):
    with serving(tmp_path) as pair, as_alice(pair) as link:
        link.sendall(POST + b"Expect: 100-continue\r\nContent-Length: 2\r\n\r\n")
        assert link.recv(4096).startswith(b"HTTP/1.1 100 ")
        link.sendall(b"{}")
        reply = link.recv(4096)
        assert reply.startswith(b"HTTP/1.1 200 ")
        assert reply.endswith(b'"}]}')


def test_a_request_is_timed_from_its_first_byte_and_a_slow_answer_is_not(tmp_path, monkeypatch):
    with serving(tmp_path, request_seconds=1) as pair, as_alice(pair) as link:
        monkeypatch.setattr(pair.server, "_delay", 1.2)
        time.sleep(1.2)
        link.sendall(POST + b"\r\n")
        assert link.recv(4096).startswith(b"HTTP/1.1 200 ")
        link.sendall(POST + b"Content-Length: 2\r\n\r\n{")
        assert link.recv(1) == b""
        assert pair.store.stored() == 9


def test_a_fault_in_an_answer_is_logged_without_its_text(tmp_path, monkeypatch):
    log = io.BytesIO()
    with serving(tmp_path, log) as pair, as_alice(pair) as link:
        monkeypatch.setattr(pair.store, "issue", lambda *_: {}["a secret"])
        link.sendall(POST + b"\r\n")
        assert link.recv(1) == b""
    assert log.getvalue().endswith(b" connection from 127.0.0.1 failed: KeyError\n")


def test_a_client_without_a_certificate_is_told_why(tmp_path):
    with (
        serving(tmp_path) as pair,
        tls_context(pair.pki).wrap_socket(connect(pair), server_hostname="localhost") as link,
        pytest.raises(OSError, match="certificate required"),
    ):
        link.recv(1)


def test_clients_that_reset_at_once_are_logged_and_stop_nobody(tmp_path):
    log = io.BytesIO()
    with serving(tmp_path, log) as pair:
        for _ in range(20):
            with connect(pair) as link:
                link.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        with Application(pair, ALICE) as alice:
            assert alice.stored() == 10
        assert log.getvalue().count(b" connection from 127.0.0.1 failed: ") >= 20


def test_a_request_that_came_with_the_one_before_has_its_deadline_too(tmp_path):
    with serving(tmp_path, request_seconds=1) as pair, as_alice(pair) as link:
        link.settimeout(10)
        link.sendall(POST + b"\r\n" + POST)
        assert until_closed(link).count(b"HTTP/1.1 200 ") == 1
