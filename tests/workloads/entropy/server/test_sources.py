"""Devices behind the real server, working and failing."""

import os
import random
import shutil
import subprocess
import threading

import aiocoap
import pytest

import qrig
from qrig.workloads.entropy.server.sampling import read_raw
from support import cli
from support.c_programs import memory_holds
from support.service import build_quantis, get, metrics
from support.udp import coap_request

CHUNK = 4096
GOOD = random.Random(3).randbytes(40 * CHUNK)
# Of a chunk at the default claim: 49 digests, each from 83 bytes.
YIELD = 49 * 64


def status(server, size=32):
    return get(server, f"/entropy?bytes={size}").status


def drain(server, size=64):
    """All that it serves before its first refusal."""
    pieces = []
    while (reply := get(server, f"/entropy?bytes={size}")).status == 200:
        pieces.append(reply.body)
    assert reply.status == 503
    return pieces


def device(tmp_path, data):
    (path := tmp_path / "device").write_bytes(data)
    return f"device:{path}"


@pytest.mark.parametrize("kind", ["pci", "usb"])
def test_a_quantis_is_served_and_called_quantum(serve, quantis, kind):
    server = serve(source=f"quantis:{kind}:0")
    assert (server.source, server.quantum, server.trouble) == (f"quantis-{kind}", True, None)
    reply = get(server, "/entropy?bytes=65536")
    assert (len(reply.body), reply.headers["X-Entropy-Quantum"]) == (65536, "true")
    assert (
        coap_request(server.coap_port, "entropy", "bytes=9").opt.get_option(65000)[0].value
        == server.source.encode()
    )
    mixed = get(server, "/entropy?bytes=8&path=mixed", Accept="application/json").json
    assert (mixed["source"], mixed["quantum"], mixed["fallback"]) == ("system", False, False)


def test_nothing_else_is_called_quantum(serve, quantis, quantis_library, tmp_path, monkeypatch):
    (tmp_path / "qrandom0").symlink_to("/dev/urandom")
    assert not serve(source=f"device:{tmp_path}/qrandom0").quantum
    renamed = shutil.copy(quantis_library, tmp_path / "libQuantis-NoHw.so")
    (link := tmp_path / "libQuantis.so").symlink_to(renamed)
    for library in (link, build_quantis(tmp_path / "other.so", "-DNO_HARDWARE")):
        monkeypatch.setenv("QRIG_QUANTIS_LIBRARY", str(library))
        assert get(serve(source="quantis:pci:0"), "/source").json == {
            "source": "quantis-nohw",
            "quantum": False,
        }


def test_the_library_is_found_by_its_usual_name_or_its_absence_is_named(
    serve, quantis, quantis_library, monkeypatch
):
    monkeypatch.setenv("QRIG_QUANTIS_LIBRARY", "/nowhere/libQuantis.so")
    with pytest.raises(qrig.QrigError, match="cannot load libQuantis"):
        serve(source="quantis:usb:0")
    monkeypatch.delenv("QRIG_QUANTIS_LIBRARY")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(quantis_library.parent))
    assert serve(source="quantis:usb:0").quantum
    assert serve(source="quantis:usb:1").trouble == "there is no quantis-usb 1: the library sees 1"


@pytest.mark.parametrize(
    ("mode", "logged"),
    [
        ("stuck", "unhealthy: the repetition count test failed"),
        ("biased", "unhealthy: the "),
        ("looping", "unhealthy: the repeated block test failed"),
        ("error", "unreadable: cannot read quantis-pci 0: Input/output error (-107)"),
        ("gone", "unreadable: "),
        ("no-module", "unreadable: "),
        ("empty", "hung: the device gives no bytes"),
        ("hang", "hung: a call to the device has not returned"),
    ],
)
def test_a_failing_quantis_fails_closed_and_recovers(serve, quantis, mode, logged):
    server = serve(source="quantis:pci:0")
    assert status(server) == 200
    quantis.behave(mode)
    # Nobody is asking for bytes, and it is noticed all the same.
    cli.wait_until(lambda: get(server, "/healthz").status == 503, 20)
    assert [status(server, 1), get(server, "/random_number/1").status] == [503, 503]
    assert coap_request(server.coap_port, "entropy", "bytes=1").code == aiocoap.SERVICE_UNAVAILABLE
    assert get(server, "/entropy?bytes=8&path=mixed").status == 200
    quantis.behave("short")
    cli.wait_until(lambda: status(server, 4096) == 200, 30)
    assert get(server, "/healthz").json["state"] == "healthy"
    assert f"the source is {logged}" in serve.log.read_text()


def test_a_server_with_a_hung_read_still_stops_cleanly(serve, quantis):
    quantis.behave("hang")
    assert serve(source="quantis:pci:0").trouble == "a call to the device has not returned"


@pytest.mark.parametrize(
    "bad",
    [bytes(8 * CHUNK), bytes(b if b > 25 else 0 for b in random.Random(4).randbytes(99 * CHUNK))],
    ids=["stuck", "biased"],
)
def test_a_bad_source_serves_nothing(serve, tmp_path, bad):
    server = serve(source=device(tmp_path, bad))
    assert (drain(server, 1), bool(server.trouble)) == ([], True)


def test_a_source_that_ends_gives_less_than_it_was_credited_and_nothing_twice(serve, tmp_path):
    server = serve(source=device(tmp_path, GOOD))
    pieces = drain(server)
    # Four chunks go to the start-up test, and the last has none after it to vouch for it.
    assert 64 * len(pieces) == (40 - 4 - 1) * YIELD
    assert 8 * YIELD + 49 * 64 <= 7 * CHUNK
    assert len(set(pieces)) == len(pieces)
    assert not any(piece[:16] in GOOD for piece in pieces)
    # It is opened again and again, and must not start over.
    threading.Event().wait(0.7)
    assert (status(server, 1), get(server, "/healthz").json["state"]) == (503, "ended")
    with (tmp_path / "device").open("ab") as file:
        file.write(random.Random(5).randbytes(9 * CHUNK))
    cli.wait_until(lambda: status(server) == 200, 20)


def test_a_lower_claim_gives_fewer_bytes(serve, tmp_path):
    pieces = drain(serve(source=device(tmp_path, GOOD), claim=1))
    assert 8 * 64 * len(pieces) == 35 * 7 * 512 < len(GOOD)


def test_a_fault_that_begins_at_the_end_of_a_chunk_is_not_served(serve, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = os.open(pipe, os.O_RDWR)
    try:
        os.write(writer, GOOD[: 7 * CHUNK - 3] + bytes(3))
        server = serve(source=f"device:{pipe}")
        assert [status(server, YIELD) for _ in range(3)] == [200, 200, 503]
        os.write(writer, bytes(CHUNK))
        cli.wait_until(lambda: metrics(server)['qrig_source_failures_total{state="unhealthy"}'], 20)
        assert status(server, 1) == 503
    finally:
        os.close(writer)


def test_a_device_file_that_comes_late_goes_away_and_comes_back(serve, tmp_path):
    server = serve(source=f"device:{tmp_path}/qrandom0")
    assert "No such file or directory" in server.trouble
    os.mkfifo(pipe := tmp_path / "qrandom0")
    for _ in range(2):
        with subprocess.Popen(["dd", "if=/dev/urandom", f"of={pipe}", "status=none"]) as feeder:
            try:
                cli.wait_until(lambda: status(server) == 200, 20)
            finally:
                feeder.kill()
        drain(server, 4096)
        drain(server, 32)


def test_falling_back_is_opt_in_and_shows_in_every_reply(serve, quantis):
    quantis.behave("stuck")
    server = serve(source="quantis:usb:0", fallback=True)
    raw = get(server, "/entropy?bytes=32")
    shown = [raw.headers[f"X-Entropy-{name}"] for name in ("Source", "Quantum", "Fallback")]
    assert shown == ["system-fallback", "false", "true"]
    expected = {"source": "system-fallback", "quantum": False, "fallback": True}
    assert (
        get(server, "/entropy?bytes=4", Accept="application/json").json.items() >= expected.items()
    )
    assert get(server, "/random_number/8").json.items() >= expected.items()
    assert (
        coap_request(server.coap_port, "entropy", "bytes=8").opt.get_option(65000)[0].value
        == b"system-fallback"
    )
    assert (get(server, "/healthz").status, metrics(server)["qrig_fallback_bytes_total"]) == (
        503,
        52,
    )
    quantis.behave("well")
    cli.wait_until(lambda: get(server, "/random_number/8").json["quantum"], 20)
    assert get(server, "/random_number/8").json["fallback"] is False


def test_no_byte_is_served_twice_to_clients_side_by_side_or_kept_or_logged(serve):
    server, pieces = serve(source="device:/dev/urandom", workers=4, verbose=True), []

    def ask():
        for _ in range(60):
            body = get(server, "/entropy?bytes=2048").body
            body += coap_request(server.coap_port, "entropy", "bytes=1024").payload
            pieces.extend(body[at : at + 16] for at in range(0, len(body), 16))

    threads = [threading.Thread(target=ask) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(set(pieces)) == len(pieces) == 4 * 60 * 192
    served = get(server, "/entropy?bytes=32").body
    # The server wipes a reply once it is sent, which can be after the client has read it.
    cli.wait_until(lambda: not memory_holds(server.pid, served), seconds=10)
    assert serve.log.read_text() == "the source is healthy\n"


def test_a_good_source_is_not_rejected_over_a_gigabyte(serve):
    server = serve(source="device:/dev/urandom")
    url = f"http://127.0.0.1:{server.http_port}/entropy?bytes=65536#[1-1000]"
    while metrics(server)["qrig_source_read_bytes_total"] < 2**30:
        command = ["curl", "--silent", "--noproxy", "*", url]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True, timeout=300)
    counts = metrics(server)
    assert not any(count for name, count in counts.items() if "failures" in name)
    assert (
        0.7 * 2**30
        < counts['qrig_served_bytes_total{path="direct"}']
        < counts["qrig_source_read_bytes_total"] * 7 / 8
    )


def test_assess_gets_the_raw_bytes(server_program, quantis, tmp_path):
    assert read_raw(device(tmp_path, GOOD), 10**6) == GOOD
    assert len(read_raw("system", 5000)) == 5000
    quantis.behave("stuck")
    assert read_raw("QUANTIS:USB:0", 9000) == b"\x5a" * 9000
    quantis.behave("biased")
    done = cli.qrig("assess", "quantis:pci:0", "--bytes", 20000, "--claim", 7, cwd=tmp_path)
    assert (done.returncode, "too little data" in done.stdout.lower()) == (1, True), done.stdout
