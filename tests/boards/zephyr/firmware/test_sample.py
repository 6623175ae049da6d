"""The sample. Its settings are compiled in, so one build serves one long story."""

import re
import select
import struct
import threading
import time

import pytest

from qrig.services.pki import DOMAIN
from qrig.workloads.entropy.server.process import running_server
from support.udp import open_socket
from support.zephyr_workspace import started

pytestmark = pytest.mark.builds

NAME = f"ml-dsa-44.{DOMAIN}"
SECONDS_FROM_1900_TO_1970 = 2_208_988_800


@pytest.fixture
def settings(tmp_path, pki):
    (tmp_path / "ca.der").write_bytes(pki.ca(NAME))
    texts = {"WIFI_SSID": "lab", "WIFI_PASSWORD": "correct horse", "SERVER_ADDRESS": "127.0.0.1"}
    texts |= {"SERVER_NAME": NAME, "CA_FILE": tmp_path / "ca.der"}
    return {f"CONFIG_SAMPLE_{name}": f'"{text}"' for name, text in texts.items()}


@pytest.fixture
def time_server():
    """Its first answer is from 2020, and the rest are right. Yields its port."""

    def serve():
        unix = 1_600_000_000
        while not stop.is_set():
            if select.select([udp], [], [], 0.05)[0]:
                answer = struct.pack("!B39xI4x", 0x24, unix + SECONDS_FROM_1900_TO_1970)
                udp.sendto(answer, udp.recvfrom(64)[1])
                unix = int(time.time())

    stop = threading.Event()
    with open_socket() as udp:
        thread = threading.Thread(target=serve)
        thread.start()
        yield udp.getsockname()[1]
        stop.set()
        thread.join(30)


def pause_ms(console):
    return int(re.search(r"in (\d+) ms", console.wait_for("trying again"))[1])


def test_the_sample_backs_off_fills_the_pool_and_recovers(
    workspace, settings, time_server, server_program, pki
):
    with open_socket() as absent_server:
        port = absent_server.getsockname()[1]
        done = workspace.build(
            "sample",
            # Before the certificates were issued, so nothing verifies until SNTP has answered.
            env={"SOURCE_DATE_EPOCH": "1700000000"},
            CONFIG_SAMPLE_TIME_SERVER=f'"127.0.0.1:{time_server}"',
            CONFIG_SAMPLE_SERVER_PORT=port,
            CONFIG_SAMPLE_TIMEOUT_MS=2000,
            CONFIG_SAMPLE_REFRESH_MS=1000,
            **settings,
        )
        assert done.returncode == 0, done.stdout
        assert "warning:" not in done.stdout.lower()

        with started(workspace.out / "zephyr.bin", ssid="lab", password="correct horse") as console:
            console.wait_for("ignored a date from before the build")
            assert "premature-certificate" in console.wait_for("no refill")
            assert 1000 <= pause_ms(console) < 1500
            assert "timeout" in console.wait_for("no refill")
            assert 2000 <= pause_ms(console) < 3000

            absent_server.close()
            with running_server(server_program, pki, coaps_port=port):
                for _ in range(2):
                    assert '256 bits from source "system"' in console.wait_for("credited")

            # The server's going away shows at the next refill, and the back-off starts afresh.
            console.wait_for("no refill")
            assert 1000 <= pause_ms(console) < 1500
            assert "horse" not in "".join(console.seen)


def test_the_sample_names_a_missing_setting(workspace, settings):
    del settings["CONFIG_SAMPLE_SERVER_NAME"]
    done = workspace.configure("sample", **settings)
    assert done.returncode != 0
    assert "Set CONFIG_SAMPLE_SERVER_NAME" in done.stdout


def test_the_sample_refuses_a_pem_certificate(workspace, settings, pki):
    settings["CONFIG_SAMPLE_CA_FILE"] = f'"{pki.folder / "ca.pem"}"'
    done = workspace.configure("sample", **settings)
    assert done.returncode != 0
    assert "is not a DER certificate" in " ".join(done.stdout.split())
