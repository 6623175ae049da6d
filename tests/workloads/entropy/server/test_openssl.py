"""HTTPS through real nginx, and the provider inside OpenSSL and nginx."""

import contextlib
import http.client
import json
import os
import re
import ssl
import subprocess
import tempfile
from pathlib import Path

import pytest

import qrig
from qrig.services import pki as pki_folder
from qrig.workloads.entropy.server import upkeep
from qrig.workloads.entropy.server.api import provider_configuration
from qrig.workloads.entropy.server.process import running_server
from support import cli
from support.service import metrics, nginx_tool

REQUEST = b"GET /random_number/8 HTTP/1.0\r\n\r\n"


@pytest.fixture
def nginx(monkeypatch):
    monkeypatch.setenv("QRIG_NGINX", nginx_tool("nginx"))


def run(*command, **options):
    return subprocess.run(
        list(map(str, command)), capture_output=True, timeout=60, check=False, **options
    )


def without_provider():
    return {key: value for key, value in os.environ.items() if key != "OPENSSL_CONF"}


def s_client(server, *options):
    command = [
        nginx_tool("openssl"),
        "s_client",
        "-connect",
        f"127.0.0.1:{server.https_port}",
        "-ign_eof",
    ]
    command += ["-CAfile", server.ca_file, "-verify_return_error", "-verify_hostname", "localhost"]
    return run(*command, *options, input=REQUEST, env=without_provider()).stdout.decode()


def curl(server, target, *options):
    url = f"https://localhost:{server.https_port}{target}"
    return run(
        "curl", "--silent", "--fail", "--noproxy", "*", "--cacert", server.ca_file, *options, url
    )


def test_hybrid_https_with_s_client_and_classical_with_curl(nginx, serve):
    server = serve(https_port=0)
    # The first group is the one that the client guesses.
    said = s_client(
        server, "-groups", "X25519:X25519MLKEM768", "-servername", "ml-dsa-44.qrig.test"
    )
    for expected in ("Negotiated TLS1.3 group: X25519MLKEM768", "type: mldsa44", '"return":0'):
        assert expected in said
    assert '"return":0' not in s_client(server, "-tls1_2")
    assert len(curl(server, "/entropy?bytes=65536").stdout) == 65536
    assert json.loads(curl(server, "/healthz").stdout)["state"] == "healthy"
    assert curl(server, "/metrics").returncode == 22


def test_https_keeps_the_groups_the_certificates_and_the_limits(nginx, serve, tmp_path):
    folder = pki_folder.create_for_serving(tmp_path / 'odd $name; "here"')
    path = upkeep.issue_client(folder, "board-1", "ml-dsa-65", 30)
    server = serve(folder, https_port=0, groups="x25519-ml-kem-768", client_auth=True, rate_limit=1)
    mine = ("-cert", path, "-key", path.with_suffix(".key"))
    assert "No required SSL certificate" in s_client(server)
    assert "HTTP/1" not in s_client(server, *mine, "-groups", "X25519")
    assert '"return":0' in s_client(server, *mine)
    cli.wait_until(lambda: "429 Too Many" in s_client(server, *mine), 20)


def test_https_clients_cannot_fill_the_log(server_program, pki, tmp_path, nginx):
    log, name = tmp_path / "log", "ecdsa-p256.qrig.test"
    trust = ssl.create_default_context(cafile=pki.folder / f"{name}.ca.pem")
    with running_server(server_program, pki, log=log, https_port=0, verbose=True) as server:
        for _ in range(120):
            link = http.client.HTTPSConnection(
                "127.0.0.1", server.https_port, timeout=20, context=trust
            )
            with contextlib.closing(link):
                link.request("GET", "/source", headers={"Content-Length": "5000"})
                assert link.getresponse().status == 413
    said = log.read_text()
    assert said.count("too large body") <= 100
    assert "more messages about clients were left out" in said


@pytest.mark.builds
def test_nginx_is_needed_only_for_https_and_must_be_new_enough(tmp_path, monkeypatch):
    free = {"coap_port": 0, "coaps_port": 0, "pki": tmp_path / "pki"}
    monkeypatch.setenv("QRIG_NGINX", str(old := tmp_path / "nginx"))
    with qrig.serve(http_port=0, **free) as server:
        assert metrics(server)["qrig_source_healthy"] == 1
    with pytest.raises(qrig.InputError, match="needs nginx"), qrig.serve(https_port=0, **free):
        pass
    old.write_text("#!/bin/sh\necho 'built with OpenSSL 3.0.17 1 Jul 2025' >&2\n")
    old.chmod(0o700)
    with pytest.raises(qrig.InputError, match=r"OpenSSL 3\.5"), qrig.serve(https_port=0, **free):
        pass


def with_provider(folder, source):
    (path := folder / "openssl.cnf").write_text(provider_configuration(source, 7, 40))
    return os.environ | {"OPENSSL_CONF": str(path)}


@pytest.mark.builds
@pytest.mark.parametrize("is_new", [False, True], ids=["system", "conda-forge"])
def test_openssl_rand_draws_on_the_device_and_fails_with_it(tmp_path, quantis, is_new):
    openssl = nginx_tool("openssl") if is_new else "openssl"
    env = with_provider(tmp_path, "quantis:usb:0")
    first, second = (run(openssl, "rand", 300_000, env=env).stdout for _ in range(2))
    assert (len(first), len(set(first)), first[:32] != second[:32]) == (300_000, 256, True)
    assert run(openssl, "genpkey", "-algorithm", "ed25519", env=env).returncode == 0
    quantis.behave("stuck")
    failed = run(openssl, "rand", 32, env=env)
    assert (failed.returncode, failed.stdout) == (1, b"")
    assert b"the repetition count test failed" in failed.stderr


@pytest.mark.builds
def test_the_provider_gives_no_more_than_a_file_was_credited_with(tmp_path, state_folder):
    (device := tmp_path / 'a "$b" #c').write_bytes(os.urandom(100_000))
    env = with_provider(tmp_path, f"device:{device}")
    assert len(run("openssl", "rand", 50_000, env=env).stdout) == 50_000
    assert b"used only once" in run("openssl", "rand", 32, env=env).stderr
    device.write_bytes(os.urandom(100_000))
    assert run("openssl", "rand", 87_500, env=env).returncode == 1
    assert 'source = "system"' in cli.qrig("provider").stdout


def test_nginx_workers_each_draw_on_the_device(nginx, serve, monkeypatch):
    # nginx's workers give up root, and so cannot reach pytest's folders.
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        os.mkfifo(pipe := folder / "pipe", 0o644)
        monkeypatch.setenv("OPENSSL_CONF", with_provider(folder, f"device:{pipe}")["OPENSSL_CONF"])
        with subprocess.Popen(["dd", "if=/dev/urandom", f"of={pipe}", "status=none"]) as feeder:
            keeps_it_open = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
            try:
                server = serve(https_port=0, workers=2)
                hellos = [s_client(server, "-msg") for _ in range(8)]
            finally:
                feeder.kill()
                os.close(keeps_it_open)
        assert all('"return":0' in said for said in hellos)
        randoms = {re.search(r"ServerHello\n(.*\n.*)", said)[1] for said in hellos}
        assert len(randoms) == 8
        pipe.unlink()
        cli.wait_until(lambda: '"return":0' not in s_client(server), 120)
