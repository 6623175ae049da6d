"""The hybrid trial, from the campaign and rig files to the run folder."""

import base64
import codecs
from collections import Counter
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization as formats

import qrig
from qrig.campaign import cells
from qrig.campaign.campaign_file import load_campaign
from qrig.core.errors import InputError
from qrig.workloads.qkd.rig_settings import QkdSettings
from qrig.workloads.qkd.sampler.key_managers import external_managers
from support.lab import outcome_of, toml
from support.reports import kinds
from support.settings import rig_of
from workloads.qkd.mock_kme import mock_kme

pytestmark = pytest.mark.usefixtures("blank_plots")


@pytest.fixture
def kme(tmp_path):
    with mock_kme(tmp_path) as running:
        yield running


def measured(folder, qkd=None, matrix=None, server=None, **campaign):
    settings = {"trials": "hybrid", "iterations": 4, "boots": 1, "timeout_s": 60} | campaign
    (folder / "c.toml").write_text(toml(settings | {"matrix": matrix or {"combiner": "xor"}}))
    rig = {"boards": {"sim": {"target": "host"}}, "qkd": qkd, "server": server}
    (folder / "rig.toml").write_text(toml(rig))
    return outcome_of(
        qrig.run_campaign(folder / "c.toml", rig=folder / "rig.toml", out=folder / "run")
    )


@pytest.mark.builds
def test_the_shipped_campaign_has_hybrids_and_every_control(tmp_path):
    outcome = outcome_of(qrig.run_campaign("qkd", iterations=2, out=tmp_path / "run"))
    assert outcome.run.ok
    assert outcome.statuses("host") == ["ok"] * 40
    seen = Counter((s["sig"], s["tls"], s["combiner"], s["qkd_source"]) for s in outcome.samples)
    assert set(seen) == {
        *((sig, tls, "none", "") for sig in ("rsa-2048", "ecdsa-p384") for tls in ("1.2", "1.3")),
        ("ml-dsa-44", "1.3", "none", ""),
        ("ml-dsa-44", "1.3", "concatenate", "simulated"),
        ("ml-dsa-44", "1.3", "xor", "simulated"),
    }
    assert "simulated-key-managers" in kinds(outcome.caveats)


@pytest.mark.builds
def test_without_nodelay_a_session_waits_for_delayed_acknowledgements(tmp_path):
    matrix = {"kex": "x25519", "sig": "ecdsa-p256", "tls": 1.2, "nodelay": False}
    outcome = measured(tmp_path, matrix=matrix)
    # The kernel's shortest delay is 40 ms. A busy machine can only add to it.
    assert min(float(sample["time_us"]) for sample in outcome.samples) > 35_000
    assert not (outcome.run.folder / "logs/kme.log").exists()


@pytest.mark.builds
def test_no_key_reaches_a_log_or_a_result(tmp_path, kme, capfd):
    outcome = measured(tmp_path, kme.settings())
    assert {(s["status"], s["qkd_source"]) for s in outcome.samples} == {("ok", "external")}
    written = b"".join(
        path.read_bytes() for path in outcome.run.folder.rglob("*") if path.is_file()
    )
    written += "".join(capfd.readouterr()).encode()
    private = [
        (kme.folder / f"{name}.key").read_bytes().splitlines()[2] for name in ("alice", "bob")
    ]
    assert len(kme.keys) == 5
    for secret in [*kme.keys.values(), *private]:
        for form in (
            secret,
            secret.hex().encode(),
            secret.hex().upper().encode(),
            base64.b64encode(secret),
        ):
            assert form[:16] not in written
    assert b"PRIVATE KEY" not in written
    assert b"PRIVATE KEY".hex().encode() not in written


@pytest.mark.builds
@pytest.mark.parametrize(("reconnect", "connections"), [(False, 2), (True, 11)])
def test_the_connection_to_a_key_manager_is_kept_unless_the_rig_says(
    tmp_path, kme, reconnect, connections
):
    measured(tmp_path, kme.settings() | {"reconnect": reconnect}, wait_for_key_s=0)
    assert kme.connections == connections


@pytest.mark.builds
@pytest.mark.parametrize(
    ("policy", "status"), [("fail", "no-qkd-key"), ("post-quantum", "fallback")]
)
def test_when_keys_run_out_policy_decides_and_nothing_is_called_hybrid(tmp_path, policy, status):
    outcome = measured(tmp_path, {"key_rate": 0, "store": 3}, when_no_key=policy, wait_for_key_s=0)
    assert outcome.statuses() == ["ok", "ok", status, status]
    assert [s["negotiated_combiner"] == "xor" for s in outcome.samples] == [
        True,
        True,
        False,
        False,
    ]
    summary = qrig.summarize(outcome.run.folder)
    assert set(summary[summary["metric"] == "time_us"]["n"]) == {2}


@pytest.mark.builds
def test_a_run_waits_for_a_slow_key_rate(tmp_path):
    outcome = measured(tmp_path, {"key_rate": 5000, "store": 1, "delay_ms": 20}, wait_for_key_s=60)
    assert outcome.statuses() == ["ok"] * 4
    for sample in outcome.samples:
        assert float(sample["step_key_retrieval_us"]) > 20_000
        assert float(sample["step_peer_key_retrieval_us"]) > 20_000


@pytest.mark.builds
@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda site, kme: site | {"ca": site["certificate"]}, "its certificate is not from `ca`"),
        (
            lambda site, kme: site | {"url": site["url"].replace("127.0.0.1", "localhost")},
            "another name",
        ),
        (lambda site, kme: kme.close() or site, "nothing is listening"),
        (
            lambda site, kme: setattr(kme, "status", lambda: (401, {})) or site,
            "401: check its cert",
        ),
    ],
)
def test_a_key_manager_that_cannot_be_used_is_named_before_any_sample(
    tmp_path, kme, change, complaint
):
    sites = kme.settings()
    outcome = measured(tmp_path, sites | {"alice": change(sites["alice"], kme)})
    assert complaint in outcome.problem
    assert (outcome.samples, kme.keys) == ([], {})


def _as_der(pem):
    key = formats.load_pem_private_key(pem, None)
    return key.private_bytes(
        formats.Encoding.DER, formats.PrivateFormat.PKCS8, formats.NoEncryption()
    )


@pytest.mark.parametrize(
    "resave",
    [
        lambda pem: codecs.BOM_UTF8 + pem.replace(b"\n", b"\r\n"),
        lambda pem: pem.decode().encode("utf-16"),
        lambda pem: b"Bag Attributes\n" + pem,
        _as_der,
    ],
)
def test_a_key_file_reads_the_same_however_it_was_saved(kme, resave):
    before, file = kme.managers().alice, kme.folder / "alice.key"
    file.write_bytes(resave(file.read_bytes()))
    assert kme.managers().alice == before


@pytest.mark.parametrize(
    ("file", "complaint"),
    [
        ("bob.key", "is not the key of"),
        ("ca.pem", "holds no PEM or DER private key"),
        ("no", "cannot read"),
    ],
)
def test_a_wrong_key_file_is_named(kme, file, complaint):
    sites = kme.settings()
    sites["alice"]["key"] = str(Path(kme.folder, file))
    with pytest.raises(InputError, match=f"qkd.alice.key: .*{complaint}"):
        external_managers(QkdSettings(**sites))


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"matrix": {"tls": 1.2}}, "post-quantum sessions need TLS 1.3"),
        ({"matrix": {"tls": "1.1"}}, "unknown TLS version"),
        ({"matrix": {"kex": "x25519"}}, "both classical or neither"),
        ({"matrix": {"sig": "rsa-2048"}, "trials": "handshake"}, "only for the hybrid trial"),
        ({"when_no_key": "retry"}, "unknown policy"),
        ({"server": {"url": "coaps://127.0.0.1"}}, "has a server of its own"),
        ({"qkd": {"alice": {"url": "http://127.0.0.1"}}}, "give https://HOST"),
    ],
)
def test_a_mistake_is_named_before_anything_starts(tmp_path, options, complaint):
    with pytest.raises(InputError, match=complaint):
        measured(tmp_path, **options)
    assert not (tmp_path / "run").exists()


def test_every_cell_has_a_name_of_its_own():
    planned = cells.expand(load_campaign("qkd"), rig_of())
    assert len({cell.name for cell in planned}) == len(planned) == 20
    assert "host/hybrid/ml-kem-512+ml-dsa-44+verify/tls1.3/xor/nodelay/fast" in {
        c.name for c in planned
    }
