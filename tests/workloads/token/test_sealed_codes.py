"""A token's codes on their way to a board."""

import re

import pytest
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PublicKey

import qrig
from qrig.device.seal import Purpose, seal
from qrig.workloads.token.api import open_token
from qrig.workloads.token.card import ADMIN, OWNER
from support.lab import put_in_flash
from support.zephyr_workspace import started
from workloads.token.test_on_zephyr import image

pytestmark = pytest.mark.builds

CODES = {ADMIN: bytes(range(64, 128)), OWNER: b"pin-one"}


def token_on(lab, wire):
    return open_token(lab.rig({"sim": lab.entry(wire)}), None, None, lambda role, _: CODES[role])


def board(lab, **options):
    wire = lab.board(flashed=False, **options)
    put_in_flash(wire.chip, image().build().with_suffix(".bin").read_bytes())
    return wire


def in_the_clear(wire):
    return [code for code in CODES.values() if code[:6].hex().encode() in wire.traffic["in"]]


def test_no_code_crosses_the_network_and_nor_does_its_length(lab):
    with token_on(lab, wire := board(lab, remote=True)) as token:
        token.initialise(erase=False)
        token.change_code(ADMIN)
        token.unblock()
        token.card.unlock(OWNER, CODES[OWNER])
        with pytest.raises(qrig.QrigError, match=r"wrong PIN\. 2 tries"):
            token.card.unlock(OWNER, b"pin-two")
    assert in_the_clear(wire) == []
    assert [len(each) for each in set(re.findall(rb" sealed=(\w+)", wire.traffic["in"]))] == [
        448
    ] * 5


def test_a_remote_board_with_no_entropy_is_sent_no_code(lab):
    wire = board(lab, remote=True, adc_noise=0)
    with (
        pytest.raises(qrig.QrigError, match="port is remote, and its random"),
        token_on(lab, wire) as token,
    ):
        token.card.unlock(OWNER, CODES[OWNER])
    assert in_the_clear(wire) == []


def test_a_local_board_with_no_entropy_still_unlocks(lab):
    with token_on(lab, wire := board(lab)) as token:
        token.initialise(erase=False)
    wire.chip.environment["QRIG_STANDIN_ADC_NOISE"] = "0"
    with token_on(lab, wire) as token:
        token.card.unlock(ADMIN, CODES[ADMIN])
        with pytest.raises(qrig.QrigError, match="too little entropy"):
            token.card.generate("ecdsa-p384")


def test_a_sealed_command_must_be_whole_and_sealed_for_the_token(tmp_path):
    select = bytes.fromhex("00a4040c06f07172696701")
    with started(image().build(), flash=tmp_path / "flash") as console:

        def status(secret, purpose=Purpose.TOKEN_COMMAND):
            key = X25519PublicKey.from_public_bytes(bytes.fromhex(console.ask("seal")["key"]))
            return console.ask("apdu", sealed=seal(key, purpose, secret).hex())["status"]

        assert status(b"\x0b" + select) == "ok"
        refused = [
            status(b""),
            status(b"\x0c" + select),
            status(b"\x0b" + select, Purpose.WIFI_PASSWORD),
        ]
        assert refused == ["bad-argument"] * 3
