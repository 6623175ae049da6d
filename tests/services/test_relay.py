import contextlib
import signal
import subprocess
import time

import dpkt
import pytest

from qrig import QrigError
from qrig.core.networks import Network
from qrig.services.relay.control import running_relay
from support.cli import QRIG, qrig, wait_until
from support.udp import open_socket


@pytest.fixture
def udp():
    with contextlib.ExitStack() as stack:

        def make():
            opened = stack.enter_context(open_socket())
            opened.settimeout(20)
            return opened

        yield make


@pytest.fixture(scope="module")
def relay():
    with running_relay() as running:
        yield running


def send(client, relay, *datagrams):
    for datagram in datagrams:
        client.sendto(datagram, (relay.address, relay.port))


def survivors(relay, client, server, network, seed, count=60):
    relay.lead_to(server.getsockname(), network, seed)
    send(client, relay, *(bytes([number]) for number in range(count)))
    wait_until(lambda: (tally := relay.tally()).lost + tally.delivered == count, 20)
    return [server.recv(10)[0] for _ in range(relay.tally().delivered)]


def test_each_client_gets_its_own_replies_and_no_sooner_than_the_round_trip(relay, udp):
    server, clients = udp(), {b"": udp(), b"x" * 60_000: udp()}
    relay.lead_to(server.getsockname(), Network(delay_ms=30))
    began = time.monotonic()
    for message, client in clients.items():
        send(client, relay, message)
    for _ in clients:
        server.sendto(*server.recvfrom(65_535))
    assert [client.recv(65_535) for client in clients.values()] == list(clients)
    assert time.monotonic() - began >= 0.06


def test_the_same_seed_loses_and_reorders_the_same(relay, udp):
    network = Network(loss_percent=30)
    first, again, other = (survivors(relay, udp(), udp(), network, seed) for seed in (1, 1, 2))
    assert first == again == sorted(first) != other
    assert 25 < len(first) < 55
    shuffled = survivors(relay, udp(), udp(), Network(reorder_percent=30, reorder_ms=300), 1)
    assert shuffled != sorted(shuffled) == list(range(60))


def test_a_chosen_datagram_is_lost(relay, udp):
    client, server = udp(), udp()
    relay.lead_to(server.getsockname(), Network(), lose=[("up", 1), ("down", 0)])
    send(client, relay, b"a", b"b", b"c")
    for _ in range(2):
        server.sendto(*server.recvfrom(10))
    assert (client.recv(10), relay.tally().lost) == (b"c", 2)


def test_rebinding_changes_the_port_and_deafens_the_old_one(relay, udp):
    client, server = udp(), udp()
    relay.lead_to(server.getsockname(), Network())
    send(client, relay, b"before")
    _, old = server.recvfrom(10)
    relay.rebind()
    send(client, relay, b"after")
    _, new = server.recvfrom(10)
    server.sendto(b"old", old)
    server.sendto(b"new", new)
    assert (old[1] != new[1], client.recv(10)) == (True, b"new")


def test_it_outlives_a_closed_port_and_more_clients_than_it_remembers(udp):
    with running_relay(most_clients=2) as relay:
        gone = udp()
        relay.lead_to(gone.getsockname(), Network())
        gone.close()
        send(udp(), relay, b"a", b"b")
        wait_until(lambda: relay.tally().delivered, 20)
        server = udp()
        relay.lead_to(server.getsockname(), Network())
        for client in [udp() for _ in range(5)]:
            send(client, relay, b"c")
            server.sendto(*server.recvfrom(10))
            assert client.recv(10) == b"c"


def test_the_capture_is_what_the_client_saw(udp, tmp_path):
    client, server, began = udp(), udp(), time.time()
    with running_relay(pcap=tmp_path / "a.pcap") as relay:
        relay.lead_to(server.getsockname(), Network(), lose=[("up", 0), ("down", 0)])
        send(client, relay, b"lost", b"one", b"three")
        for _ in range(2):
            server.sendto(*server.recvfrom(10))
        client.recv(10)
    with (tmp_path / "a.pcap").open("rb") as file:
        reader = dpkt.pcap.Reader(file)
        records = list(reader)
    assert reader.datalink() == 101
    assert all(began - 1 < stamp < time.time() + 1 for stamp, _ in records)
    assert all(dpkt.in_cksum(raw[:20]) == 0 for _, raw in records)
    ours, theirs = client.getsockname()[1], server.getsockname()[1]
    datagrams = [dpkt.ip.IP(raw).udp for _, raw in records]
    assert [(each.sport, each.dport, each.ulen - 8, each.data) for each in datagrams] == [
        *((ours, theirs, len(data), data) for data in (b"lost", b"one", b"three")),
        (theirs, ours, 5, b"three"),
    ]


def test_a_port_in_use_is_named(udp):
    port = udp().getsockname()[1]
    with pytest.raises(QrigError, match=f"cannot listen on 127.0.0.1:{port}"):
        running_relay(port=port).__enter__()


def test_the_command_relays_and_rebinds_until_it_is_stopped(udp):
    client, server = udp(), udp()
    target = f"127.0.0.1:{server.getsockname()[1]}"
    options = ["--network", "Smart_Home", "--loss-percent", "0", "--rebind-every", "0.05"]
    with subprocess.Popen([*QRIG, "relay", target, *options], stdout=subprocess.PIPE) as process:
        try:
            port = int(process.stdout.readline().split(b":")[2].split(b",")[0])
            sources = []

            def has_moved():
                client.sendto(b"a", ("127.0.0.1", port))
                sources.append(server.recvfrom(10)[1])
                return sources[-1] != sources[0]

            wait_until(has_moved, 20)
            process.send_signal(signal.SIGTERM)
            said = process.communicate(timeout=20)[0].decode()
        finally:
            process.kill()
    assert (process.returncode, said) == (0, f"Datagrams delivered: {len(sources)}. Lost: 0.\n")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("127.0.0.1", "HOST:PORT"),
        ("127.0.0.1:{port} --port {port}", "to itself"),
        ("127.0.0.1:{port} --jitter-ms 1", "jitter_ms"),
    ],
)
def test_the_command_refuses(udp, arguments, complaint):
    done = qrig("relay", *arguments.format(port=udp().getsockname()[1]).split())
    assert (done.returncode, complaint in done.stderr) == (2, True)
