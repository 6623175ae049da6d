import contextlib
import http.client
import json
import resource
import select
import socket
import subprocess
import time
import urllib.parse

from hypothesis import given
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families

from support.service import get, metrics

BAD_SIZES = ["0", "-1", "65537", "9" * 40, str(2**64 + 32), "x", "", "1.5", "0x10", "1e3", "3%002"]


def curl(server, target, *options):
    command = ["curl", "--silent", "--fail", "--noproxy", "*", *options]
    return subprocess.check_output(
        [*command, f"http://127.0.0.1:{server.http_port}{target}"], timeout=60
    )


def test_curl_gets_raw_bytes_and_json(serve):
    server = serve()
    assert [len(curl(server, f"/entropy?bytes={size}")) for size in (1, 4096, 65536)] == [
        1,
        4096,
        65536,
    ]
    reply = json.loads(curl(server, "/entropy?bytes=4096", "--header", "Accept: application/json"))
    assert len(set(bytes.fromhex(reply.pop("hex")))) > 250
    assert reply == {
        "source": "system",
        "quantum": False,
        "fallback": False,
        "path": "direct",
        "bytes": 4096,
    }
    assert get(server, "/entropy?bytes=1").headers["Cache-Control"] == "no-store"


def test_the_accept_header_chooses_the_format(serve):
    server = serve()
    for accept, kind in {
        "*/*": "octet-stream",
        "Application/JSON; charset=utf-8": "json",
        "application/json, text/plain, */*": "json",
        "text/html,*/*;q=0.8": "octet-stream",
        "application/json;q=0.45, application/octet-stream;q=0.5": "octet-stream",
        "application/*, application/octet-stream;q=0": "json",
    }.items():
        assert (
            get(server, "/entropy?bytes=1", Accept=accept).headers["Content-Type"]
            == f"application/{kind}"
        )
    assert get(server, "/entropy?bytes=1", Accept="text/html").status == 406


def test_the_original_route(serve):
    server = serve()
    for size in range(1, 9):
        replies = [get(server, f"/random_number/{size}").json for _ in range(40)]
        assert {reply["return"] for reply in replies} == {0}
        assert max(reply["random_number"] for reply in replies).bit_length() == 8 * size
    for size in ["9", *BAD_SIZES]:
        reply = get(server, f"/random_number/{size}")
        assert (reply.status, reply.json["return"], "error_message" in reply.json) == (
            400,
            1,
            True,
        ), size


def test_bad_requests(serve):
    server = serve()
    queries = ["", "size=8", "bytes", "bytes=8&bytes=8", "bytes=8&path=mixd", "bytes=8&pth=mixed"]
    for query in [*queries, *(f"bytes={size}" for size in BAD_SIZES)]:
        assert get(server, f"/entropy?{query}").status == 400, query
    assert get(server, "/entropy/?bytes=8").status == 404
    assert get(server, "/entropy?bytes=8", method="POST").status == 405
    assert metrics(server)['qrig_served_bytes_total{path="direct"}'] == 0


def test_any_query_is_served_exactly_or_refused(serve):
    server = serve(max_bytes=4096)

    @given(st.one_of(st.integers(-5, 5000).map(str), st.text("0123456789-+.ex%&=", max_size=8)))
    def check(size):
        reply = get(server, f"/entropy?bytes={size}")
        if reply.status == 200:
            assert 1 <= len(reply.body) == int(urllib.parse.unquote(size).rstrip("&")) <= 4096
        else:
            assert reply.status == 400
            assert not (size.isdigit() and 1 <= int(size) <= 4096)

    check()


def test_prometheus_reads_the_metrics(serve):
    server = serve()
    get(server, "/entropy?bytes=100&path=mixed")
    get(server, "/nothing")
    families = text_string_to_metric_families(get(server, "/metrics").body.decode())
    samples = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert samples["qrig_served_bytes_total", "mixed"] == 100
    assert samples["qrig_replies_total", "http", "404"] == samples["qrig_source_healthy",] == 1


def begin_request(server, stack, origin="127.0.0.1"):
    link = socket.create_connection(("127.0.0.1", server.http_port), 20, (origin, 0))
    stack.enter_context(link).sendall(b"GET /healthz HTTP/1.1\r\nSlow: ")
    return link


def test_unfinished_requests_make_way_and_their_address_pays(serve):
    with contextlib.ExitStack() as stack:
        _, most = usual = resource.getrlimit(resource.RLIMIT_NOFILE)
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, usual)
        # The server inherits too few descriptors, and has to ask for more.
        resource.setrlimit(resource.RLIMIT_NOFILE, (512, most))
        server = serve()
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        early = begin_request(server, stack, "127.0.0.2")
        for _ in range(940):
            begin_request(server, stack)
        assert get(server, "/healthz").status == 200
        assert metrics(server)["qrig_http_displaced_total"] > 0
        early.sendall(b"a\r\nHost: a\r\n\r\n")
        assert early.recv(4096).startswith(b"HTTP/1.1 200 ")


def test_a_request_has_one_deadline_however_it_trickles(serve):
    server = serve(idle_timeout=1)
    with contextlib.ExitStack() as stack:
        busy = http.client.HTTPConnection("127.0.0.1", server.http_port, 20)
        stack.callback(busy.close)
        busy.connect()
        slow, give_up = begin_request(server, stack), time.monotonic() + 10
        while not select.select([slow], [], [], 0.05)[0]:
            assert time.monotonic() < give_up
            slow.sendall(b"a")
            busy.request("GET", "/source")
            busy.getresponse().read()
        busy.request("GET", "/metrics")
        assert b"\nqrig_http_overdue_total 1\n" in busy.getresponse().read()
