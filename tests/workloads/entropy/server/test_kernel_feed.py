"""Feeding the kernel. A file stands for its pool, so that this machine's is never fed."""

import os
from pathlib import Path

import pytest

import qrig
from support import cli
from support.service import get, metrics

FED, MISSED = "qrig_kernel_fed_bytes_total", "qrig_kernel_missed_feeds_total"


@pytest.fixture
def pool(tmp_path, monkeypatch):
    (path := tmp_path / "pool").touch()
    monkeypatch.setenv("QRIG_RANDOM_DEVICE", str(path))
    return path


def test_it_is_fed_by_the_clock_and_only_while_the_source_is_healthy(serve, quantis, pool):
    server = serve(source="quantis:usb:0", feed_kernel=1, fallback=True)
    cli.wait_until(lambda: metrics(server)[FED] >= 128, 20)
    quantis.behave("stuck")
    cli.wait_until(lambda: get(server, "/healthz").status == 503, 20)
    cli.wait_until(lambda: metrics(server)[MISSED] > 0, 20)
    fed = pool.read_bytes()
    assert len(fed) == metrics(server)[FED]
    assert len({fed[at : at + 8] for at in range(0, len(fed), 8)}) == len(fed) // 8
    quantis.behave("well")
    cli.wait_until(lambda: metrics(server)[FED] > len(fed), 20)


def open_for_writing(server):
    links = Path(f"/proc/{server.pid}/fd").iterdir()
    return {os.readlink(link) for link in links if link.lstat().st_mode & 0o200}


def test_it_is_not_fed_unasked_or_with_its_own_bytes(serve, pool):
    for settings in ({"source": "device:/dev/urandom"}, {"feed_kernel": 1}):
        assert str(pool) not in open_for_writing(serve(**settings))


def test_a_pool_that_cannot_be_opened_is_named(serve, quantis, pool):
    pool.unlink()
    with pytest.raises(qrig.QrigError, match="pool to feed the kernel: No such file"):
        serve(source="quantis:usb:0", feed_kernel=1)
