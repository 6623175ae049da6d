"""`qrig token` and `qrig run token`, as a user meets them."""

import base64
import hashlib
import json
import os
import pty
import re
import select
import subprocess

import pytest
from cryptography import x509

from qrig.workloads.token import webeid
from support.cli import QRIG, qrig
from support.lab import measured

pytestmark = [pytest.mark.builds, pytest.mark.usefixtures("blank_plots")]

ORIGIN, CHALLENGE = "https://example.org", "c" * 44


@pytest.fixture
def token(tmp_path):
    def run(*arguments, codes="", status=0):
        done = qrig("token", *arguments, input=codes, cwd=tmp_path)
        assert done.returncode == status, done.stderr
        assert "pin-" not in done.stdout + done.stderr
        return done.stdout if status == 0 else done.stderr

    run("init", codes="administrator\npin-one\n")
    return run


def authenticate(token, pin="pin-one", **options):
    return token("authenticate", "--origin", ORIGIN, "--challenge", CHALLENGE, codes=pin, **options)


def test_a_token_is_issued_and_prints_a_web_eid_token(token, tmp_path):
    assert "no certificate" in authenticate(token, status=2)
    token("issue", "--name", "Zoë <b>", codes="administrator")
    printed = json.loads(authenticate(token, "\ufeffpin-one\r\n"))
    assert (printed["format"], printed["algorithm"]) == ("web-eid:1.0", "ML-DSA-87")
    certificate = x509.load_der_x509_certificate(base64.b64decode(printed["unverifiedCertificate"]))
    signed = b"".join(hashlib.sha512(part.encode()).digest() for part in (ORIGIN, CHALLENGE))
    certificate.public_key().verify(base64.b64decode(printed["signature"]), signed)
    ca = x509.load_pem_x509_certificate((tmp_path / "token-pki/ca.pem").read_bytes())
    certificate.verify_directly_issued_by(ca)
    assert "Zoë <b>" in token("info")

    serve = [*QRIG, "token", "serve", "--port", "0", "--algorithm", "ml-dsa-87"]
    with subprocess.Popen(serve, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as service:
        try:
            url = next(
                found[0] for line in service.stdout if (found := re.search(r"http://[\d.:]+", line))
            )
            assert token("login", url, codes="pin-one") == "Logged in as Zoë <b>\n"
        finally:
            service.terminate()
            service.communicate(timeout=60)

    assert "--new-key" in token("issue", "--algorithm", "ecdsa-p384", status=2)
    token("issue", codes="administrator")
    renewed = x509.load_pem_x509_certificate(token("info", "--pem").encode())
    assert renewed.public_key() == certificate.public_key()


def test_a_pin_is_changed_blocked_and_unblocked(token):
    token("issue", "--algorithm", "P-384", codes="administrator")
    token("pin", codes="pin-one\npin-two\n")
    assert "wrong PIN. 2 tries are left" in authenticate(token, status=1)
    assert "4 to 64 bytes" in authenticate(token, "abc", status=2)
    authenticate(token, status=1)
    assert "--unblock" in authenticate(token, status=1)
    assert "is blocked" in authenticate(token, "pin-two", status=1)
    token("pin", "--unblock", codes="administrator\npin-three\n")
    assert json.loads(authenticate(token, "pin-three"))["algorithm"] == "ES384"


def test_nothing_is_destroyed_by_mistake(token, tmp_path):
    before = (tmp_path / "token.bin").read_bytes()
    assert "--erase" in token("init", status=2)
    assert "ended before the new PIN" in token("pin", codes="pin-one", status=2)
    assert (tmp_path / "token.bin").read_bytes() == before
    token("init", "--erase", codes="wrong-code\nanother-code\npin-two", status=1)
    token("init", "--erase", codes="administrator\nanother-code\npin-two")
    (tmp_path / "notes").write_text("mine")
    assert "not a token's storage" in token("init", "--storage", "notes", status=2)
    assert "there is no token at" in token("info", "--storage", "absent", status=2)
    assert (tmp_path / "notes").read_text() == "mine"


def test_a_terminal_is_prompted_twice_and_shows_no_code(tmp_path):
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    shown = b""
    with subprocess.Popen(
        [*QRIG, "token", "init"], cwd=tmp_path, start_new_session=True, **streams
    ) as process:
        for number, code in enumerate([b"secret-code"] * 2 + [b"secret-pin"] * 2, 1):
            while len(re.findall(rb"(code|PIN|Again): ", shown)) < number:
                assert process.poll() is None, shown
                if select.select([ours], [], [], 1)[0]:
                    shown += os.read(ours, 1000)
            os.write(ours, code + b"\n")
        assert process.wait(300) == 0
    assert b"secret" not in shown + os.read(ours, 1000)
    os.close(ours)
    os.close(theirs)


def test_the_trial_logs_in_over_http_and_its_steps_add_up(tmp_path):
    outcome = measured(tmp_path, {"target": "host"}, {}, trials="token", iterations=2, boots=1)
    assert outcome.statuses() == ["ok"] * 30
    for sample in outcome.samples:
        steps = [float(value) for key, value in sample.items() if key[:5] == "step_" and value]
        assert sum(steps) == pytest.approx(float(sample["time_us"]) * (sample["op"] == "login"))
        assert float(sample["board_us"] or 0) < float(sample["time_us"])
    sizes = {s["algorithm"]: s for s in outcome.samples if s["op"] == "login"}["ml-dsa-87"]
    assert (sizes["public_key_bytes"], sizes["signature_bytes"]) == ("2592", "4627")
    assert int(sizes["rx_bytes"]) == 4627 + int(sizes["certificate_bytes"]) + 2 * int(
        sizes["apdus"]
    )
    assert b"> @" in outcome.log()
    assert b"hex=00200081" not in b"".join(
        line for line in outcome.log().splitlines() if line.startswith(b">")
    )


def test_the_emulator_gives_no_time_and_says_what_does_not_fit(tmp_path):
    matrix = {"algorithm": ["ecdsa-p384", "ml-dsa-87"], "op": ["keygen", "login"]}
    board = {"target": "rv32", "heap": 20_000}
    outcome = measured(tmp_path, board, matrix, trials="token", iterations=2, boots=1)
    assert outcome.run.ok
    assert {(s["algorithm"], s["op"], s["status"]) for s in outcome.samples} == {
        ("ecdsa-p384", "keygen", "ok"),
        ("ecdsa-p384", "login", "ok"),
        ("ml-dsa-87", "keygen", "does-not-fit"),
        ("ml-dsa-87", "login", "check-does-not-fit"),
    }
    assert {s[key] for s in outcome.samples for key in ("time_us", "board_us", "step_sign_us")} == {
        ""
    }


def test_a_signature_that_does_not_verify_is_no_sample(tmp_path, monkeypatch):
    monkeypatch.setattr(webeid, "signed_value", lambda *_: bytes(128))
    matrix = {"algorithm": "ecdsa-p384", "op": "login"}
    outcome = measured(tmp_path, {"target": "rv32"}, matrix, trials="token", iterations=1)
    assert outcome.statuses() == ["login-refused"]
    assert not outcome.run.ok
