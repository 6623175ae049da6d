"""`qrig fetch` and the C library, against `qrig serve` with qrig's certificates and OpenSSL's."""

import contextlib
import os
import subprocess

import pytest

import qrig
from support import cli
from support.c_programs import C_FOLDER
from support.openssl_pki import CA, LEAF, THIS_MACHINE, OpenSslPki
from support.service import metrics, nginx_tool
from support.udp import open_socket, unused_port


def url(server, host="localhost"):
    return f"coaps://{host}:{server.coaps_port}"


def run(*command, **options):
    return subprocess.run(
        list(map(str, command)), capture_output=True, timeout=600, check=False, **options
    )


@pytest.fixture
def own(tmp_path):
    return OpenSslPki(tmp_path / "own").site()


@pytest.fixture
def serve_own(own, server_program):
    with contextlib.ExitStack() as stack:
        usual = {"chain": own.chain, "key": own.server.key, "coap_port": 0, "coaps_port": 0}
        yield lambda **options: stack.enter_context(qrig.serve(**usual | options))


@pytest.mark.parametrize("count", [1, 15, 256, 257, 5000])
def test_exactly_as_many_bytes_as_were_asked_for(server, count):
    first, second = (qrig.fetch(url(server), ca=server.ca_file, bytes=count) for _ in range(2))
    assert (len(first), len(second)) == (count, count)
    pieces = [each[at : at + 8] for each in (first, second) for at in range(0, count - 7, 8)]
    assert len(set(pieces)) == len(pieces)


def test_the_command_writes_the_bytes_and_nothing_else(server):
    command = *cli.QRIG, "fetch", url(server), "--ca", server.ca_file, "--bytes", 300
    assert len(run(*command).stdout) == 300
    assert len(bytes.fromhex(run(*command, "--hex").stdout.decode())) == 300


def test_a_classical_ca_counts_only_if_asked_for(pki, server):
    name = "ecdsa-p256.qrig.test"
    with pytest.raises(qrig.QrigError):
        qrig.fetch(url(server), ca=server.ca_file, name=name)
    assert qrig.fetch(url(server), ca=server.ca_file, name=name, sig="ecdsa-p256")
    assert qrig.fetch(url(server), ca=pki.folder / f"{name}.ca.pem")


def test_it_fails_closed(serve, own):
    server = serve()
    good = {"url": url(server), "ca": server.ca_file, "timeout": 5}
    with open_socket() as silent:
        failures = {
            "not from our CA": {"ca": own.root.pem},
            "for another name": {"name": "127.0.0.2"},
            "none of the algorithms": {"url": url(serve(groups=["x25519", "p256"]))},
            "nothing is listening": {"url": f"coaps://127.0.0.1:{unused_port()}"},
            "in time": {"url": f"coaps://127.0.0.1:{silent.getsockname()[1]}", "timeout": 0.2},
            "CoAP code 404": {"url": f"{url(server)}/other?n={{size}}"},
            "not quantis": {"source": "quantis"},
        }
        for cause, change in failures.items():
            with pytest.raises(qrig.QrigError, match=cause):
                qrig.fetch(**good | change)
    done = run(*cli.QRIG, "fetch", url(server), "--ca", own.root.pem)
    assert (done.returncode, done.stdout) == (1, b"")


def test_a_source_that_runs_dry_gives_nothing_at_all(serve, tmp_path):
    (device := tmp_path / "noise").write_bytes(os.urandom(100_000))
    server = serve(source=f"device:{device}", fallback=True)
    with pytest.raises(qrig.QrigError, match="its own source has failed"):
        qrig.fetch(url(server), ca=server.ca_file, bytes=200_000)
    assert qrig.fetch(
        url(server), ca=server.ca_file, bytes=999, source=["device", "system-fallback"]
    )


def test_a_rate_limit_is_waited_out(serve):
    server = serve(rate_limit=10)
    assert len(qrig.fetch(url(server), ca=server.ca_file, bytes=6000)) == 6000
    assert any('"429"' in key or '"4.29"' in key for key in metrics(server))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"ca": None}, "unverified"),
        ({"kex": "x25519"}, "not post-quantum"),
        ({"url": "coap://localhost"}, "coaps://"),
        ({"bytes": 0}, "--bytes"),
        ({"bytes": 2**20 + 1}, "--bytes"),
        ({"ca": "missing.pem"}, "cannot read"),
        ({"key": "alone.key"}, "together"),
    ],
)
def test_bad_input(pki, change, cause):
    with pytest.raises(qrig.InputError, match=cause):
        qrig.fetch(**{"url": "coaps://localhost", "ca": pki.folder / "ca.pem"} | change)


def test_two_chains_for_one_name_are_chosen_by_the_clients_signatures(own, serve_own):
    root = own.issue("Old root", "ecdsa-p384", None, *CA)
    leaf = own.issue("old", "ecdsa-p384", root, *LEAF, THIS_MACHINE)
    server = serve_own(chain=[leaf.pem, own.chain], key=[leaf.key, own.server.key])
    assert (server.names, server.ca_file) == (("localhost", "127.0.0.1", "::1"), None)
    assert qrig.fetch(url(server), ca=own.root.pem)
    assert qrig.fetch(url(server), ca=root.pem)


def test_a_named_resource_and_a_pre_shared_key(serve_own, own, tmp_path):
    (keys := tmp_path / "keys").write_text(f"one:{os.urandom(32).hex()}\n")
    server = serve_own(psk=keys, client_ca=own.root.pem)
    assert (
        len(qrig.fetch(f"{url(server)}/entropy?path=mixed&bytes={{size}}", psk=keys, bytes=99))
        == 99
    )
    with pytest.raises(qrig.QrigError, match="needs a client certificate"):
        qrig.fetch(url(server), ca=own.root.pem)


def is_let_in(server, own, client):
    """Over DTLS and over HTTPS."""
    request = b"GET /entropy?bytes=8 HTTP/1.0\r\n\r\n"
    https = run(
        *(
            nginx_tool("openssl"),
            "s_client",
            "-quiet",
            "-connect",
            f"127.0.0.1:{server.https_port}",
        ),
        *("-cert", client.pem, "-key", client.key),
        input=request,
    )
    try:
        fetched = qrig.fetch(url(server), ca=own.root.pem, chain=client.pem, key=client.key)
    except qrig.QrigError:
        fetched = None
    return bool(fetched), b" 200 OK" in https.stdout


def test_a_revocation_list_is_followed(own, serve_own, monkeypatch, caplog):
    monkeypatch.setenv("QRIG_NGINX", nginx_tool("nginx"))
    lost, kept = (own.issue(name, "ml-dsa-44", own.root, *LEAF) for name in ("lost", "kept"))
    below = own.issue("below", "ecdsa-p256", own.intermediate, *LEAF)
    cas = own.joined("cas.pem", own.root, own.intermediate)
    server = serve_own(client_ca=cas, crl=(crl := own.crl(own.root)), https_port=0)
    assert [is_let_in(server, own, each) for each in (lost, below)] == [(True, True)] * 2
    own.crl(own.root, lost, own.intermediate)
    cli.wait_until(lambda: is_let_in(server, own, lost) == (False, False), 20)
    crl.write_text("damaged")
    cli.wait_until(lambda: "The list before it stands" in caplog.text, 20)
    assert [is_let_in(server, own, each) for each in (lost, below, kept)] == [
        (False, False),
        (False, False),
        (True, True),
    ]


def test_serve_refuses_a_list_that_its_cas_did_not_sign(own, serve_own):
    with pytest.raises(qrig.InputError, match="no CA in --client-ca"):
        serve_own(client_ca=own.root.pem, crl=own.crl(own.intermediate))
    with pytest.raises(qrig.InputError, match="is not the key of"):
        serve_own(key=own.root.key)


def test_the_installed_sample_builds_and_runs(server, own, tmp_path):
    assert cli.qrig("sdk", tmp_path / "made").returncode == 0
    prefix = (tmp_path / "made").rename(tmp_path / "moved")
    found = os.environ | {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    flags = run("pkg-config", "--cflags", "--libs", "qrig", env=found).stdout.decode().split()
    for source in (prefix / "share/qrig/sample.c", C_FOLDER / "forks_with_the_sdk.c"):
        built = run(
            "cc", "-Wall", "-Wextra", "-Werror", source, *flags, "-o", tmp_path / source.stem
        )
        assert built.returncode == 0, built.stderr
    good, bad = (
        run(tmp_path / "sample", "localhost", server.coaps_port, ca)
        for ca in (server.ca_file, own.root.pem)
    )
    assert (len(bytes.fromhex(good.stdout.split()[0].decode())), bad.returncode, bad.stdout) == (
        32,
        1,
        b"",
    )
    assert len(set(run(tmp_path / "forks_with_the_sdk").stdout.split())) == 4
    symbols = run("nm", "-gj", "--defined-only", prefix / "lib/libqrig.a").stdout.split()
    assert symbols
    assert all(name.startswith(b"qr_") for name in symbols if not name.endswith(b":"))
