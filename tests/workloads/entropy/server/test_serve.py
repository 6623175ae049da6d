import json
import signal
import stat
import subprocess

import pytest
from cryptography import x509

import qrig
from qrig.core.algorithms import SIGNATURES
from support.cli import QRIG, children_of, is_running, wait_until
from support.udp import coap_request

FREE_PORTS = {"coap_port": 0, "coaps_port": 0}


@pytest.mark.parametrize(
    "number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda n: n.name
)
def test_serve_runs_until_it_is_stopped(server_program, tmp_path, number):
    command = [*QRIG, "serve", "--coap-port", "0", "--coaps-port", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            said = [process.stdout.readline() for _ in range(5)]
            assert said[0] == "Source: system (not quantum)\n"
            port = int(said[3].removeprefix("Listening: coap://127.0.0.1:").partition("/")[0])
            assert len(coap_request(port, "entropy", "bytes=9").payload) == 9
            (server,) = children_of(process.pid)
            process.send_signal(number)
            assert process.wait(60) == (-9 if number == signal.SIGKILL else 0)
        finally:
            process.kill()
    wait_until(lambda: not is_running(server), 20)


@pytest.mark.builds
def test_certificates_are_made_once_and_keys_are_private(tmp_path):
    with qrig.serve(pki=tmp_path, **FREE_PORTS) as server:
        bundle = server.ca_file.read_bytes()
    with qrig.serve(pki=tmp_path, **FREE_PORTS) as server:
        assert server.ca_file.read_bytes() == bundle
    cas = x509.load_pem_x509_certificates(bundle)
    assert len(cas) == len(SIGNATURES)
    for name, ca in zip(server.names, cas, strict=True):
        x509.load_pem_x509_certificate(
            (tmp_path / f"{name}.pem").read_bytes()
        ).verify_directly_issued_by(ca)
    assert {stat.S_IMODE(key.stat().st_mode) for key in tmp_path.glob("*.key")} == {0o600}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("ca.pem", "someone's own", "has other files"),
        ("pki.json", "{", "damaged"),
        ("pki.json", json.dumps({"format": 3}), "newer qrig"),
        ("pki.json", json.dumps({"format": 1, "names": ["a"]}), "cannot read .*a.pem"),
    ],
)
def test_a_folder_that_cannot_be_used_is_left_alone(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(qrig.InputError, match=message), qrig.serve(pki=tmp_path, **FREE_PORTS):
        pass
    assert [path.read_text() for path in tmp_path.iterdir()] == [content]
