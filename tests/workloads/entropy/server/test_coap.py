"""Blocks, discovery, amplification, and the original client's request."""

import contextlib
import http.server
import json
import select
import threading

import aiocoap
import aiocoap.util.linkformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import cli
from support.service import aiocoap_get
from support.udp import coap_request, encode, open_socket, unused_port

ORIGINAL_URI = "http://127.0.0.1:6065/random_number/8"
NEWER_REPLY = {"extraction": True, "extraction_mode": "toeplitz" * 9, "fallback": True}
NEWER_REPLY |= {"random_number": 2**64 - 1, "return": 0, "source": "usb", "xor_os": False}


def original_request(uri=ORIGINAL_URI):
    """Confirmable, with no token and one option."""
    return encode(aiocoap.Message(code=aiocoap.GET, proxy_uri=uri), aiocoap.CON, 7, b"")


def replies_to(datagram, port, *, quiet=0.3):
    """All that comes back, up to a silence after the first with a code."""
    with open_socket() as udp:
        udp.sendto(datagram, ("127.0.0.1", port))
        replies, wait = [], 10
        while select.select([udp], [], [], wait)[0]:
            replies.append(udp.recv(4096))
            wait = quiet if replies[-1][1] else 10
    return replies


def answer_to(datagram, port):
    return aiocoap.Message.decode(replies_to(datagram, port, quiet=0)[-1])


@pytest.mark.parametrize("size", [1, 33, 1024, 1025, 4096])
def test_aiocoap_gets_any_size_in_blocks(server, size):
    reply = aiocoap_get(server.coap_port, f"/entropy?bytes={size}")
    assert (reply.code, len(reply.payload)) == (aiocoap.CONTENT, size)
    pieces = [reply.payload[at : at + 16] for at in range(0, size, 16)]
    assert len(set(pieces)) == len(pieces)


def test_discovery(server):
    reply = aiocoap_get(server.coap_port, "/.well-known/core")
    links = aiocoap.util.linkformat.parse(reply.payload.decode()).links
    assert (reply.opt.content_format, [link.href for link in links]) == (
        40,
        ["/entropy", "/source", "/healthz"],
    )
    assert json.loads(aiocoap_get(server.coap_port, "/healthz").payload)["state"] == "healthy"
    assert (
        aiocoap_get(server.coap_port, "/entropy?bytes=8", accept=50).code == aiocoap.NOT_ACCEPTABLE
    )


def block_request(number, exponent):
    message = aiocoap.Message(code=aiocoap.GET, uri_path=["entropy"], uri_query=["bytes=2048"])
    message.opt.block2 = (number, False, exponent)
    return encode(message, aiocoap.CON, 1, b"t")


def test_a_block_is_never_the_same_twice_and_keeps_its_offset(server):
    first, again = (answer_to(block_request(1, 6), server.coap_port) for _ in range(2))
    assert first.payload != again.payload
    assert (first.opt.block2.start, first.opt.block2.more) == (1024, True)
    assert answer_to(block_request(2, 6), server.coap_port).code == aiocoap.BAD_REQUEST


def test_a_change_of_source_between_blocks_changes_the_tag(serve, quantis):
    server = serve(source="quantis:pci:0", fallback=True)
    before = answer_to(block_request(0, 1), server.coap_port).opt.etag
    quantis.behave("gone")
    cli.wait_until(lambda: answer_to(block_request(1, 1), server.coap_port).opt.etag != before, 20)


OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "uri_path": st.sampled_from(
            [["entropy"], ["source"], ["healthz"], [".well-known", "core"], ["x"]]
        ),
        "uri_query": st.lists(
            st.sampled_from(["bytes=9", "bytes=999", "bytes=65536", "path=mixed", ""]), max_size=2
        ),
        "block2": st.tuples(st.integers(0, 70), st.booleans(), st.integers(0, 7)),
        "proxy_uri": st.sampled_from([ORIGINAL_URI, "http://a/", "x"]),
        "observe": st.just(0),
        "size2": st.just(0),
        "hop_limit": st.integers(0, 2),
        "if_none_match": st.just(True),
    },
)


@pytest.mark.parametrize("fails", [False, True], ids=["healthy", "fallback"])
def test_no_plain_reply_is_over_three_times_its_request(serve, fails):
    server = serve(**({"source": "device:/dev/zero", "fallback": True} if fails else {}))
    ping = bytes([0x40, 0, 0xFF, 0xFF])
    with open_socket() as udp:
        udp.settimeout(20)

        @settings(max_examples=600)
        @given(
            OPTIONS,
            st.sampled_from([1, 1, 1, 2, 5, 9]),
            st.binary(max_size=8),
            st.binary(max_size=3),
        )
        def check(options, code, token, more):
            message = aiocoap.Message(code=aiocoap.Code(code))
            for name, value in options.items():
                setattr(message.opt, name, value)
            datagram = encode(message, aiocoap.CON, 1, token) + more
            for each in (
                datagram,
                encode(aiocoap.Message(code=aiocoap.GET), aiocoap.CON, 0xFFFF, b""),
            ):
                udp.sendto(each, ("127.0.0.1", server.coap_port))
            received = 0
            while (reply := udp.recv(4096))[2:4] != ping[2:]:
                received += len(reply)
            assert received <= 3 * len(datagram)

        check()


def test_the_original_clients_request_is_answered_in_one_datagram(server):
    (raw,) = replies_to(original_request(), server.coap_port)
    reply = aiocoap.Message.decode(raw)
    assert (reply.mtype, reply.mid, reply.code, reply.opt.content_format) == (
        aiocoap.ACK,
        7,
        aiocoap.CONTENT,
        0,
    )
    assert json.loads(reply.payload).items() >= {"return": 0, "source": "system"}.items()
    assert 2**16 < json.loads(reply.payload)["random_number"] < 2**64


class Backend(http.server.ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.asked, self.reply, self.may_answer = (
            [],
            (200, {"random_number": 5, "return": 0}),
            threading.Event(),
        )
        self.location = ""
        self.may_answer.set()

    def handle_error(self, request, client_address):
        """The proxy hangs up on a reply that is late or too long."""


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.may_answer.wait(60)
        status, body = self.server.reply
        self.send_response(status)
        self.send_header("Location", self.server.location)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def backend():
    def start():
        started = stack.enter_context(Backend())
        threading.Thread(target=started.serve_forever, args=(0.02,)).start()
        stack.callback(started.shutdown)
        stack.callback(started.may_answer.set)
        return started

    with contextlib.ExitStack() as stack:
        yield start


def test_the_proxy_asks_only_its_back_end(serve, backend, monkeypatch):
    ours, other = backend(), backend()
    monkeypatch.setenv("http_proxy", other.origin)
    port = serve(proxy_backend=ours.origin).coap_port
    for uri in (ORIGINAL_URI, f"{ours.origin}/random_number/3"):
        assert json.loads(answer_to(original_request(uri), port).payload) == ours.reply[1]
    elsewhere = other.origin.removeprefix("http://")
    for uri in (
        f"{other.origin}/random_number/8",
        f"{ours.origin}@{elsewhere}/random_number/8",
        f"{ours.origin}/metrics",
        f"{ours.origin}/random_number/../metrics",
        f"{ours.origin}/random_number/8?x=1",
    ):
        assert not answer_to(original_request(uri), port).code.is_successful(), uri
    ours.reply, ours.location = (302, {}), f"{other.origin}/random_number/8"
    assert answer_to(original_request(), port).code == aiocoap.BAD_GATEWAY
    assert (ours.asked, other.asked) == ([f"/random_number/{n}" for n in (8, 3, 8)], [])


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ((200, {"error_message": "old servers", "return": 1}), aiocoap.SERVICE_UNAVAILABLE),
        ((503, {"error_message": "new servers", "return": 1}), aiocoap.SERVICE_UNAVAILABLE),
        ((200, "a page"), aiocoap.BAD_GATEWAY),
        ((200, {"random_number": 5, "return": 0, "more": "x" * 2000}), aiocoap.BAD_GATEWAY),
    ],
)
def test_a_back_end_that_fails(serve, backend, reply, code):
    (ours := backend()).reply = reply
    assert answer_to(original_request(), serve(proxy_backend=ours.origin).coap_port).code == code


def test_a_back_end_that_is_not_there(serve):
    port = serve(proxy_backend=f"http://127.0.0.1:{unused_port()}").coap_port
    assert answer_to(original_request(), port).code == aiocoap.BAD_GATEWAY


def test_a_proxied_reply_is_sent_once_and_shortened_to_fit(serve, backend):
    (ours := backend()).reply = (200, NEWER_REPLY)
    request = original_request()
    # Longer than the wait before a confirmable message is repeated.
    replies = replies_to(request, serve(proxy_backend=ours.origin).coap_port, quiet=3.2)
    assert len(replies) == 2
    assert sum(map(len, replies)) <= 3 * len(request)
    shortened = json.loads(aiocoap.Message.decode(replies[1]).payload)
    assert shortened.items() - {("quantum", False)} <= NEWER_REPLY.items()
    assert (shortened["fallback"], shortened["random_number"]) == (True, 2**64 - 1)


def test_a_slow_back_end_holds_nobody_else_up(serve, backend):
    ours = backend()
    ours.may_answer.clear()
    port = serve(proxy_backend=ours.origin).coap_port
    with contextlib.ExitStack() as stack:
        waiting = [stack.enter_context(open_socket()) for _ in range(4)]
        for udp in waiting:
            udp.settimeout(20)
            udp.sendto(original_request(), ("127.0.0.1", port))
            assert aiocoap.Message.decode(udp.recv(4096)).code == aiocoap.EMPTY
        cli.wait_until(lambda: len(ours.asked) == 4, 20)
        assert coap_request(port, "entropy", "bytes=8").code == aiocoap.CONTENT
        assert not select.select(waiting, [], [], 0)[0]
        assert {aiocoap.Message.decode(udp.recv(4096)).code for udp in waiting} == {
            aiocoap.GATEWAY_TIMEOUT
        }
        # The server must also stop cleanly with a request under way.
        waiting[0].sendto(original_request(), ("127.0.0.1", port))
        cli.wait_until(lambda: len(ours.asked) == 5, 20)
