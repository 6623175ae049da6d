import json
import os
import shlex
import signal
import socket
import subprocess
import tomllib
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest

import qrig
from qrig import InputError, QrigError
from qrig.services import certificates, pki
from qrig.workloads.qkd.kme import ALICE, BOB, prepare_pki, running_kme
from qrig.workloads.qkd.rig_settings import QkdSettings
from support.cli import QRIG, wait_until
from workloads.qkd.kme import Application, tls_context


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def is_listening(port):
    with socket.socket() as link:
        return link.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.parametrize(
    ("stop", "status"), [(signal.SIGINT, 0), (signal.SIGTERM, 0), (signal.SIGKILL, -9)]
)
def test_what_it_prints_works_and_a_signal_ends_it(tmp_path, stop, status):
    (here := tmp_path / 'Zoë\'s "lab"').mkdir()
    with subprocess.Popen(
        [*QRIG, "kme", "--port", "0"],
        cwd=here,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as process:
        try:
            printed = ""
            while printed.count("\nca = ") < 2:
                line = process.stdout.readline()
                assert line, printed
                printed += line
            assert printed.startswith("Simulated")
            rig = QkdSettings(**tomllib.loads(printed[printed.index("[qkd.alice]") :])["qkd"])
            assert (rig.alice.sae_id, rig.bob.sae_id) == (ALICE, BOB)
            assert Path(rig.bob.key).samefile(here / "kme-pki/sae-bob.key")
            curl = shlex.split(next(x for x in printed.splitlines() if x.startswith("curl ")))
            reply = json.loads(subprocess.check_output([*curl, "--noproxy", "*"], timeout=30))
            assert (
                reply["status_extension"].items() >= {"simulated": True, "key_rate": 2500}.items()
            )
            assert reply["stored_key_count"] == 1000
            process.send_signal(stop)
            assert process.communicate(timeout=30)[0].strip() == ""
        finally:
            process.kill()
    assert process.returncode == status
    wait_until(lambda: not is_listening(int(rig.bob.url.rpartition(":")[2])), 30)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"key_rate": -1}, "--key-rate: "),
        ({"key_rate": float("nan")}, "--key-rate: "),
        ({"store": 0}, "--store: "),
        ({"delay_ms": 1e9}, "--delay-ms: "),
        ({"port": 65536}, "--port: "),
        ({"bind": ""}, "--bind: "),
        ({"hosts": ["a b"]}, "--host: "),
    ],
)
def test_a_bad_option_is_named_before_anything_is_written(tmp_path, options, words):
    with pytest.raises(InputError, match=f"^{words}"), qrig.simulate_kme(pki=tmp_path, **options):
        pass
    assert not contents(tmp_path)


def test_a_port_in_use_is_explained(tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(InputError, match=r"cannot listen on 127\.0\.0\.1:.*in use.*another --port"),
        running_kme(tmp_path, port=taken.getsockname()[1]),
    ):
        pass


def test_check_reports_a_death(tmp_path):
    with running_kme(tmp_path) as pair:
        pair.check()
        os.kill(pair._child.pid, signal.SIGKILL)
        pair._child.wait(30)
        with pytest.raises(QrigError, match="simulated KME was ended by signal 9"):
            pair.check()


def test_a_folder_is_reused_and_only_a_new_name_changes_a_certificate(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(prepare_pki, [tmp_path] * 4))
    first = contents(tmp_path)
    assert first["notes.txt"] == b"mine"
    assert [path.stat().st_mode & 0o777 for path in tmp_path.glob("*.key")] == [0o600] * 4
    assert contents(prepare_pki(tmp_path)) == first
    prepare_pki(tmp_path, ["Lab.Example"])
    with running_kme(tmp_path, bind="127.0.0.2") as pair:
        assert pair.url == f"https://127.0.0.2:{pair.port}"
        with Application(pair, ALICE, host="127.0.0.2") as alice:
            assert alice.stored() == 1000
        link = socket.create_connection(("127.0.0.2", pair.port), timeout=30)
        tls_context(tmp_path, ALICE).wrap_socket(link, server_hostname="lab.example").close()
    assert [name for name, data in contents(tmp_path).items() if first[name] != data] == ["kme.pem"]


def expire(folder):
    ca = pki.load_credential(folder / "ca")
    old = certificates.new_client_certificate("ecdsa-p256", BOB, ca, timedelta(hours=-1))
    pki.save_credential(folder / BOB, old)


def copy(source, target):
    pki.save_credential(target, pki.load_credential(source))


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (expire, r"sae-bob\.pem expired on .* new folder"),
        (lambda f: (f / "sae-bob.key").unlink(), r"cannot read .*sae-bob\.key"),
        (lambda f: (f / "ca.pem").write_text("x"), r"ca\.pem is not a PEM certificate"),
        (lambda f: (f / "kme.key").write_bytes((f / "ca.key").read_bytes()), "not the key of kme"),
        (lambda f: copy(f / ALICE, f / BOB), "not the certificate of sae-bob"),
        (lambda f: copy(prepare_pki(f.parent / "other") / BOB, f / BOB), "not signed by ca.pem"),
        (lambda f: (f / "kme.json").write_text("[]"), r"kme\.json is damaged"),
        (lambda f: (f / "kme.json").write_text('{"format": 2}'), "newer qrig"),
        (lambda f: (f / "kme.json").unlink(), "never overwritten"),
    ],
)
def test_a_damaged_folder_is_explained_and_left_alone(tmp_path, damage, words):
    damage(folder := prepare_pki(tmp_path / "pki"))
    before = contents(folder)
    with pytest.raises(InputError, match=words):
        prepare_pki(folder, ["new.example"])
    assert contents(folder) == before


def test_an_entropy_servers_folder_is_left_alone(tmp_path):
    pki.create(tmp_path, {"server.test": "ecdsa-p256"})
    before = contents(tmp_path)
    with pytest.raises(InputError, match="belongs to an entropy server"):
        prepare_pki(tmp_path)
    assert contents(tmp_path) == before


def test_a_certificate_that_only_openssl_cannot_read_is_explained(tmp_path):
    ca = prepare_pki(tmp_path) / "ca.pem"
    ca.write_bytes(ca.read_bytes().replace(b"\n", b"\r"))
    with pytest.raises(InputError, match="cannot use the certificates in"), running_kme(tmp_path):
        pass
