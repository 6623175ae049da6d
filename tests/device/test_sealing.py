"""The Wi-Fi password on its way to a board, and the seal around it."""

import base64
import os
import re
import select
import subprocess

import pytest
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PublicKey

from qrig.device import wifi
from qrig.device.agent import Agent
from qrig.device.faults import BoardUnusableError
from qrig.device.seal import Purpose, seal
from support.c_programs import with_core
from support.lab import PASSWORD, SSID

pytestmark = pytest.mark.builds


def spellings(secret):
    """Of every six bytes in a row, which also covers each alignment of base64."""
    for start in range(len(secret) - 5):
        piece = secret[start : start + 6]
        yield from (piece, piece.hex().encode(), piece.hex().upper().encode())
        yield from (base64.b64encode(piece), piece.decode().encode("utf-16-le"))


def test_the_password_does_not_cross_the_network_to_a_remote_port(lab):
    wire = lab.board(remote=True)
    assert lab.run(wire, {"boots": 2}).statuses() == ["ok"] * 6
    sent, received = wire.traffic["in"], wire.traffic["out"]
    assert SSID.encode().hex().encode() in sent
    assert [each for each in spellings(PASSWORD.encode()) if each in sent + received] == []
    assert len(set(re.findall(rb" key=(\w+)", received))) == 2
    assert [len(each) for each in set(re.findall(rb" sealed=(\w+)", sent))] == [256, 256]


def test_an_image_without_any_key_exchange_takes_a_sealed_password(lab):
    campaign = {"trials": "request", "matrix": {"kex": "none"}}
    outcome = lab.run(lab.board(flashed=False), campaign, images="per-config")
    assert outcome.statuses() == ["ok"] * 6
    assert {sample["image"] for sample in outcome.of("sim")} == {"fast/none"}


def test_a_board_with_no_entropy_is_sent_no_password(lab):
    outcome = lab.run(lab.board(adc_noise=0))
    assert "cannot make a key to seal the password to" in outcome.problem
    assert b" wifi " not in outcome.log()


def test_an_image_that_cannot_open_a_seal_is_sent_no_password(boot, tmp_path):
    with open(tmp_path / "console", "wb") as log:
        agent = Agent(boot().console, log)
        with pytest.raises(BoardUnusableError, match="Rebuild it"):
            wifi.join(agent, wifi.Network(SSID.encode(), PASSWORD.encode()), power_save=False)
    assert set(re.findall(r"^> @\d+ (\w+)", (tmp_path / "console").read_text(), re.M)) == {"seal"}


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    return with_core(tmp_path_factory.mktemp("seal"), "seal_driver", main=True)


@pytest.mark.parametrize("length", [0, 1, 32, 33, 63, 64, 9001])
def test_a_secret_of_any_length_opens(driver, length):
    secret = os.urandom(length)
    with subprocess.Popen([driver], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert select.select([process.stdout], [], [], 60)[0]
        key = bytes.fromhex(process.stdout.readline().decode().removeprefix(" key="))
        sealed = seal(X25519PublicKey.from_public_bytes(key), Purpose.WIFI_PASSWORD, secret)
        opened, _ = process.communicate(sealed, timeout=60)
    assert (process.returncode, opened) == (0, secret)
