"""`qrig pki`, the unit, and stopping."""

import json
import os
import re
import shlex
import signal
import socket
import stat
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from cryptography import x509

import qrig
from qrig.core.paths import CONFIGS
from qrig.services import certificates
from qrig.services import pki as pki_folder
from support import cli
from support.service import nginx_tool

NAME = "ml-dsa-44.qrig.test"


def hosts_of(path):
    names = pki_folder.read_certificate(path).extensions.get_extension_for_class(
        x509.SubjectAlternativeName
    )
    return [str(name.value) for name in names.value]


def test_certificates_are_made_and_renewed_under_the_same_cas_and_keys(lab, serve, boot):
    folder = lab.folder / "pki"
    assert cli.qrig("pki", "init", "--host", "Lab.example", "--host", "192.0.2.9").returncode == 0
    assert cli.qrig("pki", "client", "board-1", "--days", 10).returncode == 0
    assert hosts_of(folder / f"{NAME}.pem") == [
        NAME,
        "localhost",
        "127.0.0.1",
        "::1",
        "lab.example",
        "192.0.2.9",
    ]
    assert {stat.S_IMODE(key.stat().st_mode) for key in folder.rglob("*.key")} == {0o600}
    assert cli.qrig("pki", "show").returncode == 1
    (folder / "clients/board-1.key").unlink()
    lasting = {path: path.read_bytes() for path in [*folder.rglob("*.key"), folder / "ca.pem"]}
    before = pki_folder.read_certificate(folder / "clients/board-1.pem")

    assert cli.qrig("pki", "renew", "--days", 500, "--host", "more.example").returncode == 0
    assert lasting == {path: path.read_bytes() for path in lasting}
    after = pki_folder.read_certificate(folder / "clients/board-1.pem")
    assert after.public_key() == before.public_key()
    assert (after.not_valid_after_utc - datetime.now(UTC)).days == 499
    assert hosts_of(folder / f"{NAME}.pem")[-2:] == ["192.0.2.9", "more.example"]
    assert cli.qrig("pki", "show").returncode == 0
    renewed, board = pki_folder.open_or_create(folder), boot()
    board.trust(renewed, serve(renewed).coaps_port, name="more.example", sig="ecdsa-p256")
    assert board.run("handshake")["status"] == "ok"


def test_an_expired_folder_without_hosts_is_renewed_and_serves_again(lab):
    folder = pki_folder.create(lab.folder / "pki", {NAME: "ml-dsa-44"}).folder
    (folder / "pki.json").write_text(json.dumps({"format": 1, "names": [NAME]}))
    ca = pki_folder.load_credential(folder / f"{NAME}.ca")
    late = certificates.new_server_certificate("ml-dsa-44", NAME, ca, timedelta(-9), timedelta(-1))
    pki_folder.save_credential(folder / NAME, late)
    with (
        pytest.raises(qrig.InputError, match="qrig pki renew"),
        qrig.serve(coap_port=0, coaps_port=0),
    ):
        pass
    assert cli.qrig("pki", "renew").returncode == 0
    with qrig.serve(coap_port=0, coaps_port=0) as server:
        assert (server.names, "localhost" in hosts_of(folder / f"{NAME}.pem")) == ((NAME,), True)


def test_bad_input_changes_nothing(lab):
    pki_folder.create_for_serving(lab.folder / "pki")
    before = {path: path.read_bytes() for path in lab.folder.rglob("*.*")}
    for arguments, cause in {
        "pki init": "has certificates already",
        "pki init --pki new --host a/b": "not an ASCII host name",
        "pki renew --days 3650": "the CA expires on",
        "pki renew --pki nowhere": "qrig pki init",
        "pki client ../x": "letters, digits",
        "pki client x --sig dilithium2": "ml-dsa-44",
        "serve --client-auth": "qrig pki client NAME",
        "serve --source quantis:pci": "--source: unknown source",
        "serve --claim 9": "--claim: should be less than or equal to 8",
        "serve --group kyber512": "--group: 'kyber512' is Kyber",
        "serve --feed-kernel -1": "--feed-kernel: should be greater",
        "serve --workers 0": "--workers: should be greater",
        "serve --proxy-backend http://a/path": "--proxy-backend: give a scheme",
        "serve --http-port 7 --https-port 7": "--http-port and --https-port are both 7",
    }.items():
        done = cli.qrig(*arguments.split())
        assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert before == {path: path.read_bytes() for path in lab.folder.rglob("*.*")}


def test_systemd_accepts_the_unit(tmp_path):
    name = "qrig.service"
    text = (CONFIGS / "operation" / name).read_text()
    # It wants the program to exist, and this machine lacks it.
    (unit := tmp_path / name).write_text(re.sub(r"ExecStart=\S+", "ExecStart=/bin/true", text))
    done = subprocess.run(
        ["systemd-analyze", "verify", unit], capture_output=True, text=True, timeout=60, check=False
    )
    assert (done.returncode, name in done.stderr) == (0, False), done.stderr


def descendants(pid):
    return [found for child in cli.children_of(pid) for found in (child, *descendants(child))]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=lambda n: n.name)
def test_the_units_command_reports_ready_and_leaves_nothing_behind(
    lab, server_program, boot, number
):
    start = re.search(r"ExecStart=\S+ (.*)", (CONFIGS / "operation/qrig.service").read_text())[1]
    options = "--coap-port 0 --coaps-port 0 --https-port 0 --workers 2 --source device:/dev/urandom"
    arguments = shlex.split(start.replace("$QRIG_OPTIONS", options).replace("/var/lib/qrig/", ""))
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0qrig-test-{os.getpid()}")
        systemd.settimeout(120)
        env = {"NOTIFY_SOCKET": f"@qrig-test-{os.getpid()}", "QRIG_NGINX": nginx_tool("nginx")}
        (pool := lab.folder / "pool").touch()
        env |= {"TMPDIR": str(lab.folder), "QRIG_RANDOM_DEVICE": str(pool)}
        with subprocess.Popen(
            [*cli.QRIG, *arguments], env=os.environ | env, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                assert systemd.recv(64) == b"READY=1"
                port = int(
                    re.search(r":(\d+)/", [process.stdout.readline() for _ in range(5)][-1])[1]
                )
                board = boot()
                board.trust(pki_folder.open_existing(Path("pki")), port)
                assert board.run("request")["status"] == "ok"
                cli.wait_until(lambda: len(descendants(process.pid)) == 4, 20)
                cli.wait_until(lambda: pool.stat().st_size >= 64, 20)
                started = descendants(process.pid)
                process.send_signal(number)
                assert process.wait(60) == (0 if number == signal.SIGTERM else -9)
            finally:
                process.kill()
    cli.wait_until(lambda: not any(map(cli.is_running, started)), 20)
    if number == signal.SIGTERM:
        # The session was told, so it fails at once and not at its timeout.
        assert board.run("request")["status"] in ("refused", "unreachable", "network-error")
        assert not list(lab.folder.glob("qrig-nginx-*"))
