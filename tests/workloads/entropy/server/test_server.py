import json
import random
import shutil
import socket

import aiocoap
import pytest

from qrig import QrigError
from qrig.services.pki import Pki
from qrig.workloads.entropy.server.process import running_server
from support.udp import coap_request, open_socket, relay


@pytest.mark.parametrize("size", [1, 32, 1024])
def test_entropy_is_fresh_uncacheable_and_labelled(server, size):
    replies = [coap_request(server.coap_port, "entropy", f"bytes={size}") for _ in range(8)]
    assert {(reply.code, len(reply.payload)) for reply in replies} == {(aiocoap.CONTENT, size)}
    assert len({reply.payload for reply in replies}) > (7 if size > 1 else 1)
    assert (replies[0].opt.max_age, replies[0].opt.content_format) == (0, 42)
    assert replies[0].opt.get_option(65000)[0].value == b"system"


def test_the_source_is_not_called_quantum(server):
    described = json.loads(coap_request(server.coap_port, "source").payload)
    assert described == {"source": "system", "quantum": False}
    assert (server.source, server.quantum) == ("system", False)


def test_bad_requests(server):
    sizes = ["0", "65537", "-1", "", "x", "1.5", "3 2", "9" * 40, str(2**64 + 32)]
    for query in [[], ["size=32"], ["bytes=8", "bytes=9"], *([f"bytes={size}"] for size in sizes)]:
        assert coap_request(server.coap_port, "entropy", *query).code == aiocoap.BAD_REQUEST, query
    assert coap_request(server.coap_port, "other").code == aiocoap.NOT_FOUND
    put = coap_request(server.coap_port, "entropy", "bytes=8", code=aiocoap.PUT)
    assert put.code == aiocoap.METHOD_NOT_ALLOWED


def test_damaged_datagrams_do_not_stop_it(server, boot, pki):
    board, chance = boot(), random.Random(2)
    with relay(server.coaps_port) as (port, seen):
        board.trust(pki, port)
        board.run("handshake")
    real = [datagram for direction, datagram in seen if direction == "up"]
    for _ in range(60):
        with open_socket() as udp:
            datagram = bytearray(chance.choice(real))
            datagram[chance.randrange(len(datagram))] = chance.randrange(256)
            for target in (server.coap_port, server.coaps_port):
                udp.sendto(datagram[: chance.choice([None, 5, 40])], ("127.0.0.1", target))
        assert coap_request(server.coap_port, "source").code == aiocoap.CONTENT
    board.trust(pki, server.coaps_port)
    assert board.run("handshake")["status"] == "ok"


def test_it_listens_on_one_loopback_address_by_default(server):
    for port in (server.coap_port, server.coaps_port):
        # This would fail if the server had bound every address.
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as udp:
            udp.bind(("127.0.0.2", port))
    assert server.address == "127.0.0.1"


def test_a_port_in_use_is_an_error(server, server_program, pki):
    with (
        pytest.raises(QrigError, match=f"(?s)already in use.*port {server.coaps_port}"),
        running_server(server_program, pki, coaps_port=server.coaps_port),
    ):
        pass


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (None, "cannot read .*qrig.test.key"),
        ("ca.pem", "is not a PEM private key"),
        ("ml-dsa-44.qrig.test.ca.key", "is not the key of"),
    ],
)
def test_an_unusable_key_is_named_at_the_start(server_program, pki, tmp_path, key, message):
    name = "ml-dsa-44.qrig.test"
    shutil.copy(pki.folder / f"{name}.pem", tmp_path)
    if key:
        shutil.copy(pki.folder / key, tmp_path / f"{name}.key")
    with (
        pytest.raises(QrigError, match=message),
        running_server(server_program, Pki(tmp_path, (name,))),
    ):
        pass


def test_an_abandoned_handshake_does_not_block_its_port(server, boot, pki):
    board = boot()
    # The server sees the relay's one port for both attempts, and never the first one's end.
    with relay(server.coaps_port, lose=[("up", 2)]) as (port, _):
        board.trust(pki, port, wait=0.9)
        assert board.run("handshake")["status"] == "timeout"
        board.trust(pki, port)
        reply = board.run("handshake")
    assert (reply["status"], reply["retransmissions"]) == ("ok", 0)
