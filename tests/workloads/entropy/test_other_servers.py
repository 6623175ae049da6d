"""Servers that know nothing of qrig. interop/ has OpenSSL's for DTLS 1.3."""

import pytest

import qrig
from support import wolfssl_example
from support.openssl_pki import OpenSslPki
from support.other_servers import listening
from support.service import nginx_tool
from support.udp import unused_port

BOARDS = {"host": {"target": "host"}, "rv32": {"target": "rv32"}}


@pytest.fixture
def example_server(lab):
    own, port = OpenSslPki(lab.folder / "own").site(), unused_port()
    # It refuses to start outside what it takes for wolfSSL's own tree.
    (lab.folder / "certs").mkdir()
    (lab.folder / "certs/dh2048.pem").touch()
    command = [wolfssl_example.build(), "-u", "-v", 4, "-i", "-x", "-d", "-p", port]
    with listening([*command, "-c", own.chain, "-k", own.server.key], port, lab.folder):
        yield {"url": f"coaps://127.0.0.1:{port}", "ca": own.root.pem, "chain": own.chain}


def test_wolfssls_example_server_gives_valid_handshakes(lab, example_server):
    matrix = {
        "kex": ["ml-kem-768", "none"],
        "sig": "ml-dsa-65",
        "session": ["full", "pinned", "resumed"],
    }
    campaign = {"iterations": 3, "trials": ["handshake", "refill"], "matrix": matrix}
    done = lab.run_boards(BOARDS, campaign, example_server | {"protocol": "dtls"})
    columns = (
        "trial",
        "status",
        "negotiated_session",
        "negotiated_intermediates",
        "first_response_tx_bytes",
    )
    assert {tuple(sample[key] for key in columns) for sample in done.samples} == {
        ("handshake", "ok", session, "1", "") for session in ("full", "pinned")
    }
    assert done.run.ok


def test_a_server_without_coap_is_pointed_out(lab, example_server, caplog):
    campaign = {"iterations": 1, "timeout_s": 1, "matrix": {"sig": "ml-dsa-65"}}
    assert not lab.run_boards({"sim": BOARDS["host"]}, campaign, example_server).run.ok
    assert 'protocol = "dtls"' in caplog.text


def test_a_server_with_only_dtls_1_2_is_said_to(lab):
    own, port = OpenSslPki(lab.folder / "own").site("ecdsa-p256"), unused_port()
    command = [nginx_tool("openssl"), "s_server", "-dtls1_2", "-accept", f"127.0.0.1:{port}"]
    server = {"url": f"coaps://127.0.0.1:{port}", "ca": own.root.pem, "protocol": "dtls"}
    with (
        listening([*command, "-cert", own.server.pem, "-key", own.server.key], port, lab.folder),
        pytest.raises(qrig.QrigError, match=r"only DTLS 1\.2"),
    ):
        lab.run_boards(
            {"sim": BOARDS["host"]}, {"matrix": {"kex": "p256", "sig": "ecdsa-p256"}}, server
        )
