"""`device:` as a file that must not be used twice, and as a serial port."""

import contextlib
import hashlib
import os
import random
import select
import signal
import termios
import threading

import pytest

import qrig
from qrig.workloads.entropy.server.process import running_server
from qrig.workloads.entropy.server.sampling import read_raw
from support import cli
from support.service import get, metrics

CHUNK, CLAIM = 4096, 64 * 4096
# Of a chunk at the default claim.
YIELD = 49 * 64
DATA = random.Random(6).randbytes(3 * CLAIM)


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "noise").write_bytes(DATA)
    return path


@pytest.fixture
def record(state_folder):
    return state_folder / "qrig/used" / hashlib.sha512(DATA[:CHUNK]).hexdigest()[:32]


def drain(server):
    """How many chunks' worth it serves."""
    chunks = 0
    while True:
        # A healthy source also refuses, if it has to wait long for the disk.
        is_healthy = get(server, "/healthz").status == 200
        if get(server, f"/entropy?bytes={YIELD}").status == 200:
            chunks += 1
        elif not is_healthy:
            return chunks


def raw_bytes(server):
    return metrics(server)["qrig_source_read_bytes_total"]


def test_a_server_that_was_killed_is_followed_by_one_that_reads_on(
    serve, server_program, pki, file, record
):
    with (
        pytest.raises(qrig.QrigError, match="signal 9"),
        running_server(server_program, pki, source=f"device:{file}") as first,
    ):
        os.kill(first.pid, signal.SIGKILL)
    assert record.read_text() == f"qrig-used 1 {CLAIM:019}\n"
    # These bytes would fail the health tests if they were read again.
    file.write_bytes(DATA[:CHUNK] + bytes(CLAIM - CHUNK) + DATA[CLAIM:])
    second = serve(source=f"device:{file}")
    assert (drain(second), raw_bytes(second)) == (128 - 5, 2 * CLAIM)
    assert "unhealthy" not in serve.log.read_text()

    (copy := file.with_name("copy")).write_bytes(DATA)
    third = serve(source=f"device:{copy}")
    assert third.trouble == f"{copy} has ended: each of its bytes is used only once"
    assert raw_bytes(third) == 0
    assert read_raw(f"device:{copy}", len(DATA)) == DATA


def test_servers_side_by_side_share_a_file_out(serve, file):
    servers = [serve(source=f"device:{file}") for _ in range(2)]
    assert [drain(each) for each in servers] == [128 - 5, 64 - 5]
    assert sum(map(raw_bytes, servers)) == len(DATA)


def test_a_file_that_is_written_anew_while_open_is_read_once_from_its_start(serve, file):
    server, new = serve(source=f"device:{file}"), random.Random(7).randbytes(2 * CLAIM)
    cli.wait_until(lambda: metrics(server)["qrig_source_buffered_bytes"] == 41 * YIELD, 20)
    cli.wait_until(lambda: raw_bytes(server) == (4 + 41 + 2) * CHUNK, 20)
    file.write_bytes(new)
    cli.wait_until(lambda: drain(server) == 0 and raw_bytes(server) >= 47 * CHUNK + len(new), 20)
    assert raw_bytes(server) == 47 * CHUNK + len(new)
    assert "unhealthy" not in serve.log.read_text()


@pytest.mark.parametrize("text", ["qrig-used 1 00000", f"qrig-used 2 {0:019}\n", "\0" * 32])
def test_a_record_that_cannot_be_understood_is_kept_and_nothing_is_read(serve, file, record, text):
    record.parent.mkdir(parents=True)
    record.write_text(text)
    server = serve(source=f"device:{file}")
    assert "is damaged or from a newer qrig" in server.trouble
    assert (raw_bytes(server), record.read_text()) == (0, text)


def test_nothing_is_read_until_it_can_be_recorded(serve, file, tmp_path, monkeypatch):
    monkeypatch.delenv("XDG_STATE_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    (obstacle := tmp_path / ".local").touch()
    server = serve(source=f"device:{file}")
    assert "Not a directory. Set XDG_STATE_HOME" in server.trouble
    assert raw_bytes(server) == 0
    obstacle.unlink()
    cli.wait_until(lambda: get(server, "/entropy?bytes=32").status == 200, 20)
    assert len(list(tmp_path.glob(".local/state/qrig/used/*"))) == 1


@contextlib.contextmanager
def serial_generator(data):
    """A port with every kind of editing on. It sends once the port has been set up."""
    device, port = os.openpty()
    settings, is_over = termios.tcgetattr(port), threading.Event()
    settings[0] |= termios.IXOFF | termios.ISTRIP | termios.IUCLC | termios.INLCR | termios.PARMRK
    termios.tcsetattr(port, termios.TCSANOW, settings)
    os.write(device, b"edited\r")
    assert select.select([device], [], [], 20)[0]
    os.read(device, 99)
    os.set_blocking(device, False)

    def send(left=data):
        # The line that was edited goes when the port is flushed.
        while select.select([port], [], [], 0)[0] and not is_over.wait(0.01):
            pass
        while left and not is_over.wait(0.001):
            with contextlib.suppress(BlockingIOError):
                left = left[os.write(device, left) :]

    (sender := threading.Thread(target=send)).start()
    try:
        yield f"device:{os.ttyname(port)}"
        assert not select.select([device], [], [], 0)[0], "bytes were echoed to the device"
    finally:
        is_over.set()
        sender.join()
        os.close(device)
        os.close(port)


def test_a_serial_port_gives_its_bytes_unchanged_and_gets_none_back(serve):
    with serial_generator(DATA) as source:
        assert read_raw(source, 20_000) == DATA[:20_000]
    with serial_generator(DATA) as source:
        server = serve(source=source)
        assert (server.trouble, get(server, "/entropy?bytes=4096").status) == (None, 200)
