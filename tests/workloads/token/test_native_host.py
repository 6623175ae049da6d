"""`qrig token host`, as a browser starts it."""

import contextlib
import json
import struct
import subprocess

import pytest
from cryptography import x509

from qrig.workloads.token.webeid import Validator
from workloads.token.desks import CANCEL, PIN, Desk

pytestmark = pytest.mark.builds

ORIGIN, CHALLENGE = "https://example.org", "c" * 44
CHROMIUM = ".config/chromium/NativeMessagingHosts/eu.webeid.json"
FIREFOX = ".mozilla/native-messaging-hosts/eu.webeid.json"


@pytest.fixture
def desk(tmp_path):
    with contextlib.ExitStack() as stack:
        yield Desk(tmp_path, stack)


def framed(message):
    data = json.dumps(message).encode()
    return struct.pack("=I", len(data)) + data


def ask(desk, request=None, **changes):
    arguments = {"origin": ORIGIN, "challengeNonce": CHALLENGE, **changes}
    request = request or framed({"command": "authenticate", "arguments": arguments})
    program = json.loads((desk.home / FIREFOX).read_text())["path"]
    done = subprocess.run(
        [program, FIREFOX], input=request, capture_output=True, timeout=120, check=True, cwd="/"
    )
    (first,) = struct.unpack_from("=I", done.stdout)
    assert json.loads(done.stdout[4 : 4 + first])["version"].startswith("2.")
    answer = json.loads(done.stdout[8 + first :])
    assert str(desk.folder) not in str(answer)
    return answer


def fatal(desk, *request, **changes):
    error = ask(desk, *request, **changes)["error"]
    assert error["code"] == "ERR_WEBEID_NATIVE_FATAL"
    return error["message"]


def test_each_outcome_reaches_the_extension(desk):
    desk.token("issue", "--algorithm", "ecdsa-p384", "--name", "Zoë 50%")
    assert desk.host("--install").returncode == 0
    shown = desk.will_type(PIN)
    token = json.dumps(ask(desk))
    assert ORIGIN in shown.result()
    assert "50%" in shown.result()
    ca = x509.load_pem_x509_certificate((desk.folder / "token-pki/ca.pem").read_bytes())
    assert Validator(ORIGIN, [ca], ["ES384"]).validate(token, CHALLENGE).name == "Zoë 50%"

    desk.will_type(CANCEL)
    assert ask(desk)["error"]["code"] == "ERR_WEBEID_USER_CANCELLED"
    for _ in range(2):
        desk.token("pin", codes="wrong\nanother", status=1)
    desk.will_type("wrong")
    assert fatal(desk).startswith("Wrong PIN")
    assert fatal(desk).startswith("The PIN is blocked")
    (desk.folder / "token.bin").unlink()
    assert fatal(desk).startswith("The token is missing")

    assert "must use https" in fatal(desk, origin="http://example.org")
    assert "8,192 bytes" in fatal(desk, struct.pack("=I", 8193))
    assert "not JSON" in fatal(desk, framed([]))
    assert ask(desk, framed({"command": "quit", "arguments": {}})) == {}


def test_another_programs_manifest_is_kept(desk):
    theirs = desk.home / FIREFOX
    theirs.parent.mkdir(parents=True)
    theirs.write_text("theirs")
    refused = desk.host("--install")
    assert (refused.returncode, "--force" in refused.stderr) == (2, True)
    assert not (desk.home / CHROMIUM).exists()
    for options in (["--force"], []):
        assert desk.host("--install", *options).returncode == 0
    assert len(json.loads((desk.home / CHROMIUM).read_text())["allowed_origins"]) == 2
    assert json.loads(theirs.read_text())["name"] == "eu.webeid"
    for _ in range(2):
        assert desk.host("--uninstall").returncode == 0
        assert [path for path in desk.home.rglob("*") if path.is_file()] == [theirs]
        assert theirs.read_text() == "theirs"
