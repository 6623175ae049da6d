import hashlib
import logging
import ssl
import tomllib

import pytest
from cryptography.hazmat.primitives.hashes import SHA256

from qrig import InputError
from qrig.campaign.campaign_file import load_campaign
from qrig.campaign.cells import expand
from qrig.campaign.rig_file import load_rig
from qrig.campaign.sessions import sessions_of
from qrig.report.results import load_results
from qrig.workloads.entropy.credentials.server_files import read_server_files
from qrig.workloads.entropy.deployments import Deployment
from qrig.workloads.entropy.rig_settings import ServerSettings
from qrig.workloads.entropy.sampler import outcome
from qrig.workloads.entropy.sampler.service import running_elsewhere
from support.reports import exhibits
from support.runs import handshake, made_up_run
from support.settings import campaign_of

FULL = handshake("ml-kem-512", "ml-dsa-44")
EVERYTHING = """
trials = ["handshake", "pool"]
pool_sizes = 32
[matrix]
kex = ["p256", "none"]
verify = [false, true]
profile = ["paper", "fast"]
session = ["full", "Pinned", "resumed"]
cipher = ["AES_128_GCM", "chacha20-poly1305"]
"""


def cells_of(tmp_path, text):
    (tmp_path / "c.toml").write_text(text)
    return expand(load_campaign(tmp_path / "c.toml"), load_rig(None).select(["host"]))


def test_only_what_exists_is_planned_and_defaults_go_unnamed(tmp_path, caplog):
    with caplog.at_level(logging.INFO, "qrig"):
        cells = cells_of(tmp_path, EVERYTHING)
    assert caplog.text.count("left out") == 1
    secured = {
        cell.name.removeprefix("host/handshake/p256+ml-dsa-44") for cell in cells if cell.sig
    }
    assert secured == {
        *("/32/paper", "+verify/32/paper", "/32/fast", "/aes-128-gcm/32/fast"),
        *(
            f"+verify{session}{cipher}/32/fast"
            for session in ("", "/pinned", "/resumed")
            for cipher in ("", "/aes-128-gcm")
        ),
    }
    assert all(bool(c.sig) == bool(c.session) == bool(c.cipher) for c in cells)


def test_the_nox_globs_share_the_cells_out(tmp_path):
    globs = sessions_of(campaign_of(**tomllib.loads(EVERYTHING))).values()
    cells = cells_of(tmp_path, EVERYTHING)
    assert {sum(map(cell.matches, globs)) for cell in cells} == {1}
    assert all(any(cell.matches(glob) for cell in cells) for glob in globs)


@pytest.mark.parametrize(
    ("matrix", "complaint"),
    [
        ('profile = "paper"\nsession = "pinned"', "nothing to measure: the paper profile"),
        ('verify = false\nsession = "resumed"', "need verify = true"),
        ('paired = true\nkex = ["p256", "x25519"]', "not 1 for 2"),
        ('paired = true\nkex = ["p256", "P-256"]', "each algorithm once"),
    ],
)
def test_refusals(tmp_path, matrix, complaint):
    with pytest.raises(InputError, match=complaint):
        cells_of(tmp_path, f"[matrix]\n{matrix}")


def test_the_headline_campaign_pairs_its_algorithms():
    cells = expand(load_campaign("headline"), load_rig(None), "rv32/handshake")
    assert len(cells) == 27
    assert {(cell.kex, cell.sig) for cell in cells} == {
        *(("ml-kem-512", "ml-dsa-44"), ("ml-kem-1024", "ml-dsa-87"), ("p256", "ecdsa-p256"))
    }


@pytest.mark.parametrize(
    ("session", "read_back", "status"),
    [
        ("full", {}, "ok"),
        ("full", {"cipher": "aes-128-gcm"}, "wrong-cipher"),
        ("full", {"negotiated_session": "resumed"}, "wrong-session"),
        ("pinned", {}, "wrong-session"),
        ("pinned", {"negotiated_session": "pinned"}, "ok"),
        ("resumed", {}, "not-resumed"),
        ("resumed", {"negotiated_session": "resumed"}, "wrong-signature"),
        ("resumed", {"negotiated_session": "resumed", "negotiated_sig": None}, "ok"),
    ],
)
def test_an_ok_must_have_read_back_the_cell(session, read_back, status):
    reply = {"status": "ok", "negotiated_kex": FULL.kex, "negotiated_sig": FULL.sig}
    reply = {k: v for k, v in {**reply, "cipher": FULL.cipher, **read_back}.items() if v}
    cell = FULL.but(session=session)
    sample = outcome.columns(cell, reply, cost="time_us", aes_hardening=False)
    assert (sample["status"], sample["negotiated_cipher"]) == (status, reply["cipher"])
    assert "cipher" not in sample


def test_a_running_server_is_pinned_by_its_own_certificate_without_a_ca(pki, tmp_path):
    leaf, ca = ((pki.folder / f"ml-dsa-44.qrig.test{e}").read_text() for e in (".pem", ".ca.pem"))
    (chain := tmp_path / "chain.pem").write_text(ca + leaf)

    def pin(sig, **keys):
        settings = ServerSettings(url="coaps://127.0.0.1", **keys)
        cell = FULL.but(sig=sig, session="pinned")
        service = running_elsewhere(read_server_files(settings), [cell], 1400)
        return service.identities[Deployment.of(cell)][0].own.fingerprint(SHA256())

    expected = hashlib.sha256(ssl.PEM_cert_to_DER_cert(leaf)).digest()
    assert pin("ml-dsa-44", certificate=str(chain)) == expected == pki.pin("ml-dsa-44.qrig.test")
    with pytest.raises(InputError, match="pinned and known sessions need"):
        pin("ml-dsa-44")
    with pytest.raises(InputError, match="0 server certificates with ed25519"):
        pin("ed25519", certificate=str(chain))


def test_each_session_stands_against_its_own_configuration_under_paper(tmp_path):
    costs = {
        FULL.but(session="resumed"): [100] * 10,
        handshake("p256", "ecdsa-p256"): [700] * 10,
        handshake("ml-kem-512", "ml-dsa-44", "paper"): [1000] * 10,
        FULL: [250] * 10,
    }
    results = load_results(made_up_run(tmp_path, costs, heap_peak=1234))
    table = exhibits(results, "sessions")[0].table
    quantum, classical = ([row.fields for row in group] for group in table.groups.values())
    assert [(fields[0], fields[3][:6], fields[4]) for fields in quantum] == [
        ("paper, full, AES-128-GCM", "1", "1,234"),
        ("fast, resumed, ChaCha20-Poly1305", "10.000", "1,234"),
        ("fast, full, ChaCha20-Poly1305", "4.000 ", "1,234"),
    ]
    assert classical[0][3] == "–"
