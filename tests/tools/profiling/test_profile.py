"""qrig profile, in real QEMU."""

import base64
import re
import xml.etree.ElementTree as ET
from dataclasses import replace

import pytest

from qrig.campaign import cells
from qrig.core.errors import QrigError
from qrig.runner.setup import PreparedRun
from qrig.tools.profiling.phases import Phase
from qrig.tools.profiling.profile import profile_of
from qrig.tools.profiling.recording import record
from support.cli import qrig, rows
from support.settings import campaign_of, rig_of

pytestmark = pytest.mark.builds

HANDSHAKE_PHASES = {each.value for each in Phase if each not in (Phase.OPERATION, Phase.SIGNING)}

SVG = "{http://www.w3.org/2000/svg}"


def recorded(folder, trial="handshake", **matrix):
    campaign = campaign_of(trials=trial, iterations=1, matrix={"verify": True, **matrix})
    rig = rig_of().select(["rv32"])
    (cell,) = cells.expand(campaign, rig)
    setup = PreparedRun(campaign, rig, [cell])
    setup.build(["rv32"])
    recording, sample = record(setup, cell, folder)
    return recording, cell, sample


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    """What the command printed, and its folder."""
    folder = tmp_path_factory.mktemp("profile") / "out"
    done = qrig("profile", "--out", folder)
    assert done.returncode == 0, done.stderr
    return done.stdout, folder


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return recorded(tmp_path_factory.mktemp("plain"), kex="none")


def table(default, name):
    return rows((default[1] / name).read_text())


def firmware_figure(default, metric):
    shown = re.search(rf"^ +{metric} +[\d,]+ +([\d,]+) +0$", default[0], re.MULTILINE)
    return int(shown[1].replace(",", ""))


def test_every_view_adds_up_to_the_firmwares_count(default):
    whole = firmware_figure(default, "instructions")
    stacks = (default[1] / "stacks.folded").read_text().splitlines()
    functions = {row["function"]: row for row in table(default, "functions.csv")}
    assert sum(int(line.rpartition(" ")[2]) for line in stacks) == whole
    assert sum(int(row["instructions"] or 0) for row in table(default, "phases.csv")) == whole
    assert sum(int(row["self"]) for row in functions.values()) == whole
    assert max(int(row["inclusive"]) for row in functions.values()) == whole
    assert int(functions["qr_trial_handshake"]["inclusive"]) == whole


def test_every_view_of_the_heap_reaches_the_firmwares_peak(default):
    peak = firmware_figure(default, "heap_peak")
    held = table(default, "heap-at-peak.csv")
    assert max(int(row["live_bytes"]) for row in table(default, "heap.csv")) == peak
    assert max(int(row["heap_peak"]) for row in table(default, "phases.csv")) == peak
    assert sum(int(row["bytes"]) for row in held) == peak
    askers = {row["function"] for row in held}
    assert "wolfSSL_new" in askers
    assert not askers & {"XMALLOC", "qr_heap_alloc", "coap_malloc_type"}


def test_every_view_of_the_misses_adds_up_to_the_printed_whole(default):
    shown = re.search(r"Modelled misses.*?Whole +([\d,]+)", default[0], re.DOTALL)[1]
    whole, functions = int(shown.replace(",", "")), table(default, "functions.csv")
    by_phase = [int(row["modelled_fetch_misses"] or 0) for row in table(default, "phases.csv")]
    assert sum(by_phase) == whole
    assert sum(int(row["modelled_fetch_misses_self"]) for row in functions) == whole
    assert max(int(row["modelled_fetch_misses_inclusive"]) for row in functions) == whole
    assert f">{shown}<" in (default[1] / "profile.html").read_text()
    # A handshake runs more code than the cache's 512 lines hold.
    assert 512 < whole < firmware_figure(default, "instructions")


def test_the_misses_come_with_their_assumptions(default):
    for text in (" ".join(default[0].split()), (default[1] / "profile.html").read_text()):
        for said in ("Modelled, not measured", "least recently used", "Only instruction fetches"):
            assert said in text
    for name in ("phases.csv", "functions.csv"):
        row = table(default, name)[0]
        assert list(row)[3:6] == ["cell", "build_id", "emulated"]
        assert "instruction fetches only" in row["cache_model"]


def test_the_two_signature_checks_fall_in_their_own_phases(default):
    counts = {row["phase"]: int(row["instructions"] or 0) for row in table(default, "phases.csv")}
    functions = {row["function"]: int(row["inclusive"]) for row in table(default, "functions.csv")}
    one_check = functions["wc_MlDsaKey_VerifyCtx"] / 2
    assert counts[Phase.SIGNATURE.value] == pytest.approx(one_check, rel=0.15)
    assert one_check < counts[Phase.CERTIFICATE.value] < 1.6 * one_check
    assert counts.keys() == HANDSHAKE_PHASES


def test_the_output_says_that_it_is_emulated(default):
    printed, folder = default
    assert "(emulated)" in printed.splitlines()[0]
    for file in folder.glob("*.*"):
        assert "emulated" in file.read_text(), file.name


def test_the_page_holds_its_pictures(default):
    page = (default[1] / "profile.html").read_text()
    (source,) = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert ET.fromstring(base64.b64decode(source.partition("base64,")[2])).tag == f"{SVG}svg"
    assert page.count("<svg") == 2
    boxes = [box for box in ET.parse(default[1] / "flame.svg").iter(f"{SVG}rect") if box.get("y")]
    phases = [float(box.get("width")) for box in boxes if box.get("y") == boxes[0].get("y")]
    assert sum(phases) == pytest.approx(1200, abs=2)


@pytest.mark.parametrize(
    "matrix",
    [
        {"kex": "p256", "sig": "ecdsa-p256"},
        {"kex": "x25519-ml-kem-768", "sig": "ed25519"},
        {"kex": "ml-kem-512", "sig": "ml-dsa-44", "profile": "paper"},
    ],
    ids=lambda matrix: "+".join(matrix.values()),
)
def test_no_cryptography_passes_for_framing(tmp_path, matrix):
    profile = profile_of(*recorded(tmp_path, **matrix))
    counts = profile.by_phase()
    assert all(check.profiled == check.reported for check in profile.checks)
    assert max(counts[phase] for phase in (Phase.DTLS, Phase.COAP, Phase.SETUP)) < 150_000
    assert counts[Phase.OTHER] < 10_000
    for phase in (Phase.KEY_GENERATION, Phase.SHARED_SECRET, Phase.CERTIFICATE, Phase.SIGNATURE):
        assert counts[phase] > 150_000


def test_a_resumed_session_checks_no_certificate(tmp_path):
    done = qrig("profile", "--session", "resumed", "--cipher", "aes", "--out", tmp_path)
    assert done.stdout.splitlines()[0].endswith("resumed session, AES-128-GCM")
    phases = {row["phase"] for row in rows((tmp_path / "phases.csv").read_text())}
    assert HANDSHAKE_PHASES - phases == {"Certificate chain", "Handshake signature"}
    assert "wc_AesGcmDecrypt" in (tmp_path / "functions.csv").read_text()


def test_a_refill_holds_the_heap_of_the_handshake_before_it(tmp_path):
    profile = profile_of(*recorded(tmp_path, "refill", kex="ml-kem-512", sig="ml-dsa-44"))
    assert all(check.profiled == check.reported for check in profile.checks)
    assert {Phase.RECORDS, Phase.RANDOMNESS} <= profile.by_phase().keys()
    assert not {Phase.SETUP, Phase.FIRST_REQUEST} & profile.heap.peak_by_phase().keys()
    assert Phase.SETUP in {holding.owner.phase for holding in profile.heap.at_peak}


@pytest.mark.parametrize("metric", ["instructions", "heap_peak"])
def test_a_profile_that_disagrees_with_the_firmware_is_discarded(plain, metric):
    recording, cell, sample = plain
    with pytest.raises(QrigError, match=f"discarded: it gives {metric}"):
        profile_of(recording, cell, sample | {metric: round(sample[metric] * 1.02)})


def test_a_replay_that_stops_short_is_discarded(plain):
    recording, cell, sample = plain
    cut = replace(recording, answers=recording.answers[: len(recording.answers) // 2])
    with pytest.raises(QrigError, match="did not repeat"):
        profile_of(cut, cell, sample)


@pytest.mark.parametrize(
    ("option", "value"), [("--kex", "rsa"), ("--trial", "pool"), ("--profile", "quick")]
)
def test_a_bad_option_is_named(tmp_path, option, value):
    done = qrig("profile", option, value, cwd=tmp_path)
    assert done.returncode == 2
    assert value in done.stderr
    assert not list(tmp_path.iterdir())


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "profile.html").write_text("mine")
    assert qrig("profile", "--out", tmp_path).returncode == 2
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
