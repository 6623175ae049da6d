"""Campaigns with chains, clients' certificates, pre-shared keys, users' own files and IPv6."""

import base64
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import qrig
from qrig.campaign.campaign_file import load_campaign
from qrig.campaign.cells import expand
from qrig.campaign.sessions import sessions_of
from qrig.core.contents import ImageContents
from qrig.services.pki import read_certificates
from qrig.workloads.entropy.credentials import signers
from qrig.workloads.entropy.credentials.keys import read_key
from qrig.workloads.entropy.sampler import outcome
from support import cli, reports
from support.openssl_pki import CA, LEAF, THIS_MACHINE, OpenSslPki, openssl
from support.settings import campaign_of, rig_of

HOST, RV32 = {"target": "host"}, {"target": "rv32"}
BRIEF = {"iterations": 2, "boots": 2}
READ_BACK = ("intermediates", "ca_sig", "client_sig", "session")


def cells_of(server=None, trials="handshake", **matrix):
    return expand(
        campaign_of(trials=trials, matrix=matrix), rig_of(boards={"b": HOST}, server=server or {})
    )


def names_of(**settings):
    return [cell.name.removeprefix("b/handshake/") for cell in cells_of(**settings)]


def test_only_departures_are_in_a_name():
    assert names_of(intermediates=[0, 2], ca_sig=["same", "ML_DSA_44", "Falcon 512"]) == [
        "ml-kem-512+ml-dsa-44+verify/32/fast",
        "ml-kem-512+ml-dsa-44+verify/ca-falcon-512/32/fast",
        "ml-kem-512+ml-dsa-44+verify/intermediates-2/32/fast",
        "ml-kem-512+ml-dsa-44+verify/intermediates-2/ca-falcon-512/32/fast",
    ]


def test_a_pre_shared_key_has_one_cell_whatever_the_certificates():
    names = names_of(
        session="psk", sig=["ed25519", "ml-dsa-44"], intermediates=[0, 1], client_sig="same"
    )
    assert names == ["ml-kem-512+verify/psk/32/fast"]


def test_cells_of_different_signatures_are_still_rivals():
    first, second = cells_of(sig=["ed25519", "ml-dsa-44"], intermediates=1)
    assert (first.setting, first.but(sig=second.sig)) == (second.setting, second)


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        ({"session": "resumed", "client_sig": "same"}, "no ticket"),
        ({"session": "psk", "verify": False}, "always verifies"),
        ({"session": "psk", "profile": "paper"}, "paper profile"),
        ({"ca_sig": "ed25519,ecdsa-p384"}, "a CA for each"),
        ({"ca_sig": "slh-dsa-sha2-256f"}, "no room"),
        ({"ca_sig": "rsa-2048"}, "unknown CA signature"),
        ({"client_sig": "falcon-512"}, "unknown signature"),
        ({"intermediates": 4}, "less than or equal to 3"),
    ],
)
def test_impossible_combinations(matrix, cause):
    with pytest.raises(qrig.InputError, match=cause):
        cells_of(**matrix)


@pytest.mark.parametrize(
    ("matrix", "shared", "alone"),
    [
        ({"intermediates": 2}, "", ""),
        ({"ca_sig": "ed25519"}, "", "~ed25519"),
        ({"ca_sig": "falcon-1024", "client_sig": "same"}, "~falcon~mutual", "~falcon~mutual"),
        ({"client_sig": "ecdsa-p256"}, "~mutual", "~ecdsa-p256~mutual"),
        ({"kex": "SecP384r1MLKEM1024"}, "~secp384r1-ml-kem-1024", ""),
    ],
)
def test_an_image_has_only_the_extras_that_its_cells_use(matrix, shared, alone):
    (cell,) = cells_of(**matrix)
    for per_config, extras in ((False, shared), (True, alone)):
        contents = ImageContents.of(cell, per_config=per_config)
        assert "".join(f"~{each}" for each in contents.extras) == extras
        assert ImageContents.from_key(contents.key) == contents


@pytest.mark.parametrize("name", ["deployments", "roots", "battery"])
def test_each_cell_of_a_shipped_campaign_is_in_one_nox_session(name):
    campaign = load_campaign(name)
    globs = sessions_of(campaign).values()
    assert {sum(map(cell.matches, globs)) for cell in expand(campaign, rig_of())} == {1}


@pytest.mark.parametrize(
    ("matrix", "reply", "status"),
    [
        ({}, {"chain": "3040311:2421"}, "ok"),
        ({}, {"chain": "3040311:2421+3040311:2421"}, "wrong-chain"),
        ({"intermediates": 1}, {"chain": "3040311:2421"}, "wrong-chain"),
        ({"ca_sig": "ecdsa-p256"}, {"chain": "3d040302:73"}, "ok"),
        ({"ca_sig": "ecdsa-p256"}, {"chain": "3d040302:103"}, "wrong-chain"),
        ({"client_sig": "same"}, {"chain": "3040311:2421"}, "wrong-client-signature"),
    ],
)
def test_a_sample_is_valid_only_with_the_certificates_of_its_cell(matrix, reply, status):
    (cell,) = cells_of(**matrix)
    reply |= {
        "status": "ok",
        "negotiated_kex": cell.kex,
        "negotiated_sig": cell.sig,
        "cipher": cell.cipher,
    }
    assert outcome.columns(cell, reply, cost="time_us", aes_hardening=False)["status"] == status


@given(st.lists(st.sampled_from(["a", "b"]), min_size=1))
def test_a_chains_name_has_each_change_of_algorithm(signed_by):
    name = signers.ca_sig_of(signed_by)
    assert re.fullmatch("".join(f"{each}+" for each in name.split(",")), "".join(signed_by))
    assert not re.search(r"(.),\1", name)


def assert_as_asked(samples):
    assert {sample["status"] for sample in samples} == {"ok"}, [s["error"] for s in samples]
    for key in READ_BACK:
        assert [s[f"negotiated_{key}"] for s in samples] == [s[key] for s in samples]


def test_every_deployment_is_read_back_and_costs_more_on_both_boards(lab):
    matrix = {
        "intermediates": [0, 2],
        "client_sig": ["none", "same"],
        "session": ["full", "pinned", "psk"],
    }
    done = lab.run_boards({"host": HOST, "rv32": RV32}, BRIEF | {"matrix": matrix})
    assert_as_asked(done.samples)

    def of(column, *wanted):
        chosen = (s for s in done.of("rv32") if tuple(s[key] for key in READ_BACK) == wanted)
        return min(int(sample[column]) for sample in chosen)

    sig = "ml-dsa-44"
    simplest, psk = ("0", sig, "none", "full"), ("", "", "", "psk")
    longer, mutual = ("2", sig, "none", "full"), ("0", sig, sig, "full")
    # Each intermediate has a key of 1,312 bytes and a signature of 2,420, which must be checked.
    assert 0 < of("rx_bytes", *longer) - of("rx_bytes", *simplest) - 2 * (1312 + 2420) < 1200
    assert of("tx_bytes", *mutual) - of("tx_bytes", *simplest) > 1312 + 2 * 2420
    assert (
        of("instructions", *psk)
        < of("instructions", *simplest) / 2
        < of("instructions", *longer) / 3
    )
    assert of("instructions", "2", sig, "none", "pinned") < of("instructions", *simplest)
    flash = {key: image["flash_bytes"] for key, image in done.record("rv32")["images"].items()}
    assert flash["fast"] < flash["fast~psk"] < flash["fast~mutual"]
    (table,) = reports.exhibits(done.run.folder, "deployments", board="rv32")
    assert len(reports.rows_in(table)) == 8
    (levels,) = reports.exhibits(done.run.folder, "levels")
    assert {row[0]: row[2] for row in reports.rows_in(levels)}.items() >= {
        ("ML-KEM-512", "1"),
        ("ML-DSA-44", "2"),
    }


def test_roots_that_only_our_own_tool_can_make(lab):
    matrix = {"intermediates": 1, "ca_sig": ["falcon-512,slh-dsa-sha2-128f"]}
    assert_as_asked(lab.run_boards({"host": HOST}, {"iterations": 1, "matrix": matrix}).samples)


@pytest.fixture
def own(tmp_path):
    return OpenSslPki(tmp_path / "own").site()


def files_of(own):
    return {"chain": own.chain, "key": own.server.key, "ca": own.root.pem}


def test_own_files_are_measured_and_only_their_public_parts_are_kept(lab, own):
    client = own.issue("board", "ml-dsa-44", own.root, *LEAF)
    (psk := lab.folder / "psk.txt").write_text(
        f"# Ours\r\nboard 7:{(secret := bytes(range(100, 124))).hex()}\r\n"
    )
    # People keep a key in one file with its chain.
    own.chain.write_bytes(own.server.key.read_bytes() + own.chain.read_bytes())
    server = files_of(own) | {"key": own.chain, "psk": psk, "client_ca": own.root.pem}
    server |= {"client_chain": client.pem, "client_key": client.key}
    matrix = {"sig": ["ml-dsa-44", "ml-dsa-65"], "session": ["full", "pinned", "psk"]}
    done = lab.run_boards({"sim": HOST}, BRIEF | {"matrix": matrix}, server)

    assert_as_asked(done.samples)
    assert {(s["sig"], s["intermediates"], s["client_sig"]) for s in done.samples} == {
        ("ml-dsa-65", "1", "ml-dsa-44"),
        ("", "", ""),
    }
    assert done.manifest["server"]["psk_bits"] == 192
    kept = done.run.folder / "certificates/chain-ml-dsa-65.pem"
    assert kept.read_bytes() == own.server.pem.read_bytes() + own.intermediate.pem.read_bytes()
    everything = b"".join(p.read_bytes() for p in done.run.folder.rglob("*") if p.is_file())
    middle = read_key(client.key, "").for_a_client()[70:94]
    for hidden in (secret, middle):
        assert not any(
            form in everything for form in (hidden, hidden.hex().encode(), base64.b64encode(hidden))
        )
    assert b"PRIVATE KEY" not in everything

    renewed = own.issue("server", "ml-dsa-65", own.intermediate, *LEAF, THIS_MACHINE)
    own.chain.write_bytes(
        b"".join(p.read_bytes() for p in (renewed.key, renewed.pem, own.intermediate.pem))
    )
    with pytest.raises(qrig.InputError, match=r"chain-ml-dsa-65\.pem was"):
        qrig.resume_run(done.run.folder)


def expired(own):
    dates = "-not_before", "20200101000000Z", "-not_after", "20210101000000Z"
    late = own.issue("late", "ml-dsa-65", own.root, *LEAF, THIS_MACHINE, dates=dates)
    return {"chain": late.pem, "key": late.key}


def under_a_leaf(own):
    forged = own.issue("forged", "ml-dsa-65", own.server, *LEAF, THIS_MACHINE)
    return {
        "chain": own.joined("forged.pem", forged, own.server, own.intermediate),
        "key": forged.key,
    }


def under_rsa(own):
    leaf = own.issue("leaf", "ml-dsa-65", own.issue("RSA root", "RSA", None, *CA), *LEAF)
    return {"chain": leaf.pem, "key": leaf.key}


def encrypted(own):
    locked = own.folder / "locked.key"
    openssl("pkey", "-in", own.server.key, "-aes128", "-passout", "pass:1234", "-out", locked)
    return {"key": locked}


def classical(own):
    leaf = own.issue("leaf", "ecdsa-p256", own.root, *LEAF, THIS_MACHINE)
    return {"chain": leaf.pem, "key": leaf.key}


MISTAKES = {
    "is not the key of": lambda own: {"key": own.root.key},
    "out of order": lambda own: {"chain": own.joined("back.pem", own.intermediate, own.server)},
    "expired on 2021-01-01": expired,
    "add it to the chain": lambda own: {"chain": own.server.pem},
    "was not signed by": lambda own: {"chain": own.joined("gap.pem", own.server, own.root)},
    "is not a CA": under_a_leaf,
    "such as RSA": under_rsa,
    "is encrypted": encrypted,
    "holds no ECDSA": lambda own: {"key": own.server.pem},
    "holds no PEM": lambda own: {"chain": own.server.key},
    "not for '127.0.0.2'": lambda _: {"name": "127.0.0.2"},
    'has only sig = "ecdsa-p256"': classical,
    "one `key` for each": lambda _: {"key": None},
    "line 1 of": lambda own: {"psk": own.root.key},
    "a key that the server knows": lambda _: {"key": None, "url": "coaps://localhost"},
}


@pytest.mark.parametrize("cause", MISTAKES)
def test_a_mistake_is_named_before_any_build(lab, own, monkeypatch, cause):
    monkeypatch.setattr("qrig.build.images.Image.build", lambda _: pytest.fail("it built"))
    server = files_of(own) | MISTAKES[cause](own)
    with pytest.raises(qrig.InputError, match=re.escape(cause)):
        lab.run_boards(
            {"sim": HOST}, {"matrix": {"sig": "ml-dsa-65", "session": ["full", "psk"]}}, server
        )
    assert not list(lab.folder.glob("run-*"))


@pytest.mark.builds
@pytest.mark.parametrize("form", ["seed-priv", "seed-only", "priv-only"])
def test_each_form_of_an_ml_dsa_key_gives_a_board_the_same(own, form):
    path = own.folder / "other-form.key"
    openssl(
        "pkey", "-in", own.server.key, "-provparam", f"ml-dsa.output_formats={form}", "-out", path
    )
    key, (leaf, intermediate) = read_key(path, ""), read_certificates(own.chain, "")
    assert (key.fits(leaf), key.fits(intermediate)) == (True, False)
    assert key.for_a_client() == read_key(own.server.key, "").for_a_client()


@pytest.mark.parametrize("board", [HOST, RV32], ids=["host", "rv32"])
def test_ipv6_with_and_without_a_relay(lab, board):
    campaign = BRIEF | {"pcap": True, "networks": {"clear": {"delay_ms": 1}}}
    campaign["matrix"] = {"kex": ["ml-kem-512", "none"], "network": ["none", "clear"]}
    done = lab.run_boards({"sim": board}, campaign, {"bind": "::1"})
    assert (set(done.statuses()), done.manifest["server"]["ip_version"]) == ({"ok"}, 6)
    (capture,) = done.run.folder.glob("logs/*.pcap")
    packet = capture.read_bytes()[24 + 16 :]
    assert (packet[0] >> 4, packet[8:40]) == (6, 2 * (bytes(15) + b"\1"))


@pytest.mark.parametrize("host", ["[::1]", "127.0.0.1", "localhost"])
def test_a_url_may_have_an_address_or_one_word(lab, own, host):
    bind = "::1" if ":" in host else "127.0.0.1"
    with qrig.serve(
        chain=own.chain, key=own.server.key, bind=bind, coap_port=0, coaps_port=0
    ) as up:
        server = {"url": f"coaps://{host}:{up.coaps_port}", "ca": own.root.pem}
        assert cli.qrig("doctor", "--rig", lab.rig({"sim": HOST}, server)).returncode == 0
        done = lab.run_boards({"sim": HOST}, BRIEF | {"matrix": {"sig": "ml-dsa-65"}}, server)
    # Nobody has said what the chain is, so no cell claims to know, and the samples tell.
    found = {(s["status"], s["intermediates"], s["negotiated_intermediates"]) for s in done.samples}
    assert found == {("ok", "", "1")}


def test_a_simulated_board_signs_over_ipv6_and_marks_every_trial(lab):
    wire = lab.board(flashed=False, gpio=(edges := lab.folder / "edges"))
    campaign = {"iterations": 3, "trials": ["handshake", "request", "refill"]}
    board = lab.entry(wire, marker_pin=4)
    done = lab.run_boards(
        {"sim": board}, campaign | {"matrix": {"client_sig": "same"}}, {"bind": "::1"}
    )
    assert_as_asked(done.samples)
    times = [int(line.split()[0]) for line in edges.read_text().splitlines()]
    levels = [line.split()[-1] for line in edges.read_text().splitlines()]
    first = levels.index("1")
    widths = [
        (fall - rise) / 1e3
        for rise, fall in zip(times[first::2], times[first + 1 :: 2], strict=True)
    ]
    warmups = (done.run.folder / "warmups.jsonl").read_text().count("\n")
    assert len(widths) == len(done.samples) + warmups
    assert all(sample["marked_at_us"] for sample in done.samples)
    assert sum(widths) > sum(float(sample["time_us"]) for sample in done.samples)
