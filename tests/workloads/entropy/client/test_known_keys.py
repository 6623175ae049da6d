"""A server whose key the board has beforehand, and a key of the board's that is made ahead."""

import subprocess

import pytest

from qrig.core.algorithms import SIGNATURES
from qrig.services import certificates
from qrig.services.pki import read_certificate
from qrig.workloads.entropy.credentials.known_keys import known_key
from support.board import booted
from support.cli import qrig
from support.udp import relay

HEADER_BYTES = 8


def own(pki, sig):
    return read_certificate(pki.folder / f"{sig}.qrig.test.pem")


def handshake(board, port, key, sig):
    board.configure(port, "ml-kem-512", sig, ca=key, session="known")
    return board.run("handshake")


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    with booted(tmp_path_factory.mktemp("known"), "rv32", extras=("known",)) as found:
        yield found


@pytest.mark.builds
@pytest.mark.parametrize("sig", SIGNATURES)
def test_tables_save_work_and_a_raw_key_saves_bytes(board, server, pki, sig):
    board.trust(pki, server.coaps_port, sig=sig)
    full = board.run("handshake")
    keys = [known_key(own(pki, sig), sig, is_prepared=each) for each in (False, True)]
    bare, prepared = (handshake(board, server.coaps_port, key, sig) for key in keys)
    for reply, key in zip((bare, prepared), keys, strict=True):
        assert reply["status"] == "ok", reply
        found = [reply[name] for name in ("status", "negotiated_session", "negotiated_sig")]
        assert (found, reply["stored_bytes"]) == (["ok", "known", sig], len(key))
        assert reply["rx_bytes"] < full["rx_bytes"] - 200
    assert bare["instructions"] < 0.85 * full["instructions"]
    assert (prepared["instructions"] < 0.8 * bare["instructions"]) == (sig != "ed25519")
    assert board.run("refill")["credited_bits"] == 256


@pytest.mark.builds
@pytest.mark.parametrize("sig", ["ml-dsa-44", "ecdsa-p256"])
def test_any_other_key_is_refused_and_so_are_another_keys_tables(board, server, pki, sig):
    other = known_key(certificates.new_ca(sig).certificate, sig)
    assert handshake(board, server.coaps_port, other, sig)["status"] == "wrong-certificate"
    key = known_key(own(pki, sig), sig, is_prepared=False)[HEADER_BYTES:]
    mixed = other[: -len(key)] + key
    assert handshake(board, server.coaps_port, mixed, sig)["status"] == "tls-error"
    assert handshake(board, server.coaps_port, key, sig)["status"] == "ok"
    for damaged in (other[:-1], other[:9], b"QRK\x02" + other[4:]):
        assert handshake(board, server.coaps_port, damaged, sig)["status"] == "bad-ca"


def test_an_image_without_the_extra_refuses(boot, server, pki):
    key = known_key(own(pki, "ecdsa-p256"), "ecdsa-p256", is_prepared=False)
    assert handshake(boot(), server.coaps_port, key, "ecdsa-p256")["status"] == "bad-argument"


def test_the_command_writes_bytes_or_c_with_the_same_key(pki, tmp_path):
    certificate = pki.folder / "ml-dsa-44.qrig.test.pem"
    for name in ("key.bin", "key.c"):
        assert qrig("pki", "known", certificate, "--out", tmp_path / name).returncode == 0
    main = "int main(void) { return !fwrite(qrig_known_key, qrig_known_key_length, 1, stdout); }"
    (tmp_path / "main.c").write_text(f'#include <stdio.h>\n#include "key.c"\n{main}')
    subprocess.run(["cc", "main.c"], cwd=tmp_path, check=True, timeout=60)
    expected = known_key(own(pki, "ml-dsa-44"), "ml-dsa-44")
    assert subprocess.check_output(tmp_path / "a.out", timeout=60) == expected
    assert (tmp_path / "key.bin").read_bytes() == expected
    done = qrig("pki", "known", pki.folder / "ca.pem", "--out", tmp_path / "ca.bin")
    assert (done.returncode, "a CA's certificate" in done.stderr) == (2, True)


@pytest.mark.parametrize("kex", ["ml-kem-512", "x25519-ml-kem-768"])
def test_a_key_made_ahead_moves_work_and_saves_none(boot, server, pki, kex):
    board = boot("rv32")
    board.trust(pki, server.coaps_port, kex)
    board.run("handshake")
    usual, ahead = board.run("handshake")["instructions"], board.run("key-ahead")
    assert ahead["idle_instructions"] + ahead["after_idle_instructions"] == ahead["instructions"]
    assert ahead["instructions"] == pytest.approx(usual, rel=0.02)
    assert ahead["after_idle_instructions"] < usual - 300_000


def test_each_such_key_is_used_once_and_freed(boot, server, pki):
    board = boot()
    with relay(server.coaps_port) as (port, seen):
        board.trust(pki, port)
        board.run("handshake")
        settled = board.heap_live
        assert [board.run(verb)["status"] for verb in ("key-ahead", "handshake")] == ["ok"] * 2
    assert board.heap_live == settled
    hellos = [datagram for direction, datagram in seen if direction == "up" and len(datagram) > 800]
    assert len({hello[-500:-400] for hello in hellos}) == len(hellos) == 3
    board.trust(pki, server.coaps_port, "p256")
    assert board.run("key-ahead")["status"] == "bad-argument"
