"""Client certificates, groups, rate limits, caps and workers."""

import socket
from datetime import timedelta

import aiocoap
import pytest

import qrig
from qrig.services import certificates
from qrig.services import pki as pki_folder
from qrig.workloads.entropy.server import upkeep
from qrig.workloads.entropy.server.settings import DaemonSettings
from support import cli
from support.service import get, load, metrics
from support.udp import coap_request, unused_port


def credentials(path):
    return "--cert", path, "--key", path.with_suffix(".key")


def test_only_our_clients_certificates_get_in(serve, server_program, tmp_path):
    ours, theirs = (pki_folder.create_for_serving(tmp_path / name) for name in ("ours", "theirs"))
    good = [upkeep.issue_client(ours, sig, sig, 30) for sig in ("ml-dsa-44", "ecdsa-p256")]
    ca = pki_folder.load_credential(ours.folder / "client-cas/ml-dsa-44")
    expired = certificates.new_client_certificate("ml-dsa-44", "late", ca, timedelta(hours=-1))
    pki_folder.save_credential(tmp_path / "late", expired)
    server = serve(ours, client_auth=True)
    for path in good:
        assert load(server_program, server, *credentials(path))["handshakes"] == 1
    strangers = [upkeep.issue_client(theirs, "stranger", "ml-dsa-44", 30), tmp_path / "late.pem"]
    strangers.append(ours.folder / "ml-dsa-44.qrig.test.pem")
    for options in [(), *map(credentials, strangers)]:
        tally = load(server_program, server, "--timeout", 3, *options)
        assert (tally["handshakes"], tally["requests"]) == (0, 0), options
    cli.wait_until(lambda: metrics(server)["qrig_dtls_sessions"] == 0, 20)


def test_a_post_quantum_server_refuses_classical_groups(serve, server_program):
    server = serve(groups="post-quantum")
    groups = ["ml-kem-512", "ml-kem-1024", "x25519-ml-kem-768", "p256", "x25519"]
    assert [load(server_program, server, group=each)["handshakes"] for each in groups] == [
        1,
        1,
        1,
        0,
        0,
    ]


@pytest.mark.parametrize("restriction", [{"groups": "pq"}, {"client_auth": True}])
def test_a_restricted_server_keeps_its_plain_front_ends_on_loopback(restriction):
    assert DaemonSettings(bind="192.0.2.1", **restriction).plain_address == "127.0.0.1"
    assert DaemonSettings(bind="192.0.2.1").plain_address == "192.0.2.1"


def test_the_plain_front_ends_can_listen_apart(serve):
    server = serve(bind="127.0.0.2", groups="pq")
    assert get(server, "/healthz").status == 200
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", server.http_port), 10)


def statuses(server, count, size=1, **options):
    return [get(server, f"/entropy?bytes={size}", **options).status for _ in range(count)]


def test_loopback_has_no_limit_by_default_and_others_have(serve):
    server = serve()
    assert set(statuses(server, 10, 65536)) == {200}
    # As nginx on this machine would pass on another machine's requests.
    assert set(statuses(server, 10, 65536, X_Real_IP="192.0.2.7")) == {200, 429}
    assert statuses(server, 1, 65536, X_Real_IP="192.0.2.8") == [200]
    assert set(statuses(server, 10, 65536, X_Real_IP="2001:db8::1")) == {200, 429}
    assert 429 in [statuses(server, 1, 65536, X_Real_IP=f"2001:db8::{n}")[0] for n in range(2, 9)]


def test_a_rate_limit_holds_for_each_client_and_front_end(serve, server_program):
    server = serve(rate_limit=1)
    first = statuses(server, 8)
    assert (first[:2], 429 in first) == ([200, 200], True)
    assert statuses(server, 1, origin="127.0.0.9") == [200]
    # Plain CoAP's addresses can be forged, so it has an allowance of its own.
    replies = [coap_request(server.coap_port, "entropy", "bytes=1") for _ in range(8)]
    assert replies[0].code == aiocoap.CONTENT
    assert (aiocoap.TOO_MANY_REQUESTS, 1) in {(each.code, each.opt.max_age) for each in replies}
    assert load(server_program, server, "--sessions", 8)["errors"]
    assert metrics(server)["qrig_dtls_refused_total"] > 0
    cli.wait_until(lambda: statuses(server, 1) == [200], 20)


def test_a_byte_limit_says_how_long_to_wait(serve):
    server = serve(byte_limit=100, max_bytes=4096)
    assert statuses(server, 1, 4096) + statuses(server, 1, 4097) == [200, 400]
    refused = get(server, "/entropy?bytes=4096")
    assert (refused.status, 20 < int(refused.headers["Retry-After"]) <= 41) == (429, True)


@pytest.mark.parametrize("workers", [1, 3])
def test_sessions_over_the_cap_are_refused_and_the_others_keep_working(
    serve, server_program, workers
):
    server = serve(max_sessions=20, workers=workers, idle_timeout=3600)
    tally = load(server_program, server, "--sessions", 30, "--seconds", 0.2)
    assert tally["open_at_end"] == 20
    assert (tally["errors"], metrics(server)["qrig_dtls_refused_total"]) == ({"alert": 10}, 10)
    assert get(server, "/healthz").json["turning_away"] is True
    cli.wait_until(lambda: "all of --max-sessions are in use" in serve.log.read_text(), 20)
    cli.wait_until(lambda: metrics(server)["qrig_dtls_sessions"] == 0, 20)
    assert load(server_program, server, "--sessions", 20)["errors"] == {}


def test_a_silent_session_gives_its_place_up(serve, boot, pki):
    server, board = serve(idle_timeout=1), boot()
    board.trust(pki, server.coaps_port)
    assert board.run("request")["status"] == "ok"
    assert metrics(server)["qrig_dtls_handshakes_total"] == 1
    cli.wait_until(lambda: metrics(server)["qrig_dtls_sessions"] == 0, 20)


def test_workers_share_their_port_with_nobody_else(serve, server_program):
    port = unused_port()
    server = serve(workers=4, coaps_port=port)
    tally = load(server_program, server, "--sessions", 40, "--seconds", 0.5, "--churn")
    assert (tally["errors"], tally["open_at_end"]) == ({}, 40)
    with pytest.raises(qrig.QrigError, match="already in use"):
        serve(workers=2, coaps_port=port)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as udp:
        udp.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        with pytest.raises(OSError, match="already in use"):
            udp.bind(("127.0.0.1", port))
