"""Loopback peers: a relay that loses datagrams, and a CoAP server that says what it is told."""

import contextlib
import select
import socket
import threading

import aiocoap


def open_socket():
    udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    udp.bind(("127.0.0.1", 0))
    return udp


def unused_port():
    with open_socket() as udp:
        return udp.getsockname()[1]


@contextlib.contextmanager
def _serving(handle):
    stop = threading.Event()

    def loop():
        while not stop.is_set():
            if select.select([udp], [], [], 0.02)[0]:
                handle(udp, *udp.recvfrom(4096))

    with open_socket() as udp:
        thread = threading.Thread(target=loop)
        thread.start()
        try:
            yield udp.getsockname()[1]
        finally:
            stop.set()
            thread.join()


@contextlib.contextmanager
def relay(server_port, lose=(), change=lambda direction, datagram: datagram):
    """Yields its port and the datagrams seen, as (direction, bytes). `lose` holds pairs such as
    ("up", 0), for the client's first datagram. `change` may alter one, or lose it with None."""
    seen, client = [], None

    def handle(udp, datagram, sender):
        nonlocal client
        direction = "down" if sender[1] == server_port else "up"
        if direction == "up":
            client = sender
        index = sum(1 for earlier, _ in seen if earlier == direction)
        seen.append((direction, datagram))
        if (direction, index) not in lose and (passed := change(direction, datagram)):
            udp.sendto(passed, client if direction == "down" else ("127.0.0.1", server_port))

    with _serving(handle) as port:
        yield port, seen


def encode(message, mtype, mid, token):
    message.mtype, message.mid, message.token = mtype, mid, token
    return message.encode()


def coap_stand_in(answer, token=None):
    """`answer` is called for each request and returns an aiocoap message."""

    def handle(udp, datagram, sender):
        request = aiocoap.Message.decode(datagram)
        if request.code.is_request():
            udp.sendto(encode(answer(), aiocoap.ACK, request.mid, token or request.token), sender)

    return _serving(handle)


def coap_request(port, path, *query, code=aiocoap.GET, family=socket.AF_INET):
    """Padded, so that a reply of up to 1,024 bytes comes whole."""
    request = aiocoap.Message(code=code, uri_path=path.split("/"), uri_query=query)
    request.opt.add_option(aiocoap.OptionNumber(65002).create_option(value=bytes(400)))
    with socket.socket(family, socket.SOCK_DGRAM) as udp:
        udp.settimeout(10)
        udp.connect(("::1" if family == socket.AF_INET6 else "127.0.0.1", port))
        udp.send(encode(request, aiocoap.CON, 1, b"t"))
        return aiocoap.Message.decode(udp.recv(4096))
