"""Profiles that a campaign file defines."""

import difflib
import re
import shutil
import statistics
import tarfile

import pytest

import qrig
from qrig.build import sources
from qrig.campaign.campaign_file import load_campaign
from qrig.campaign.cells import expand
from qrig.campaign.rig_file import load_rig
from qrig.campaign.sessions import sessions_of
from qrig.report.profiles.comparison import pairs, twins
from qrig.report.results import load_results
from qrig.runner.setup import firmware_for
from qrig.store.run_folder import open_run
from support import cli
from support.reports import data_of

RV32 = {"rv32": {"target": "rv32", "images": "per-config"}}
# The smallest image that has a library of each kind.
PLAIN = {"kex": "none"}
RANDOM, MEMORY = "wolfcrypt/src/random.c", "wolfcrypt/src/memory.c"


def campaign(profiles, listed=None, matrix=PLAIN, **settings):
    chosen = {"profile": listed or list(profiles)}
    return {"iterations": 4, "boots": 2, "matrix": matrix | chosen, "profiles": profiles} | settings


def diff(source, name, old, new):
    before = (sources.fetch(source) / name).read_text()
    assert old in before
    lines = (text.splitlines(keepends=True) for text in (before, before.replace(old, new, 1)))
    return "".join(difflib.unified_diff(*lines, f"a/{name}", f"b/{name}"))


def images(lab, profiles, boards=RV32, **settings):
    loaded = load_campaign(lab.write("c.toml", campaign(profiles, **settings)))
    rig = load_rig(lab.rig(boards))
    return list(firmware_for(loaded, rig, expand(loaded, rig)).values())


def mean(outcome, profile):
    chosen = (sample for sample in outcome.samples if sample["profile"] == profile)
    return statistics.mean(int(sample["instructions"]) for sample in chosen)


def test_flags_are_measured_and_compared_and_a_profile_that_changes_nothing_is_named(lab):
    profiles = {
        "O0": {"base": "paper", "cflags": "-O0 -g0"},
        "idle": {"base": "paper", "defines": {"NOTHING_USES_THIS": True}},
    }
    outcome = lab.run_boards(RV32, campaign(profiles, ["paper", "o0", "idle"]))
    assert outcome.run.ok
    assert {(s["profile"], s["base_profile"]) for s in outcome.samples} == {
        *(("paper", ""), ("O0", "paper"), ("idle", "paper"))
    }
    assert mean(outcome, "O0") > 1.5 * mean(outcome, "paper")
    assert outcome.manifest["profiles"]["O0"]["cflags"] == ["-O0", "-g0"]

    results = load_results(open_run(outcome.run.folder))
    verdicts = {names: pair.judgement for names, (pair,) in pairs(results, "rv32").items()}
    assert verdicts["O0", "paper"].sign == 1
    assert verdicts["idle", "paper"].ratio.value == pytest.approx(1, abs=0.02)
    assert list(twins(results.manifest.boards["rv32"])) == [("paper", "idle")]
    assert data_of(outcome.caveats, "same-image")["profiles"] == ("paper", "idle")
    folder = outcome.run.folder
    assert not qrig.compare(folder, folder, base_only="paper", new_only="O0", fail_above=5).ok
    with (lab.folder / "export.csv").open("w") as out:
        qrig.export_csv(folder, out)
    assert cli.exported(qrig.import_run("export.csv", "again"))[0].keys() >= {"base_profile"}


@pytest.mark.draws_plots
def test_a_patch_to_wolfssl_runs_and_only_fast_is_said_to_be_our_arithmetic(lab):
    start = "int wc_RNG_GenerateBlock(WC_RNG* rng, byte* output, word32 sz)\n#endif\n{\n"
    delay = "    for (volatile int i = 0; i < 200000; i++) {}\n"
    (lab.folder / "slow.patch").write_text(diff(sources.WOLFSSL, RANDOM, start, start + delay))
    pair = {"kex": "ml-kem-512", "sig": "ml-dsa-44"}
    profiles = {"slow": {"patches": "slow.patch"}}
    outcome = lab.run_boards(RV32, campaign(profiles, ["fast", "stock", "slow"], pair))
    assert outcome.run.ok
    assert mean(outcome, "fast") < 0.9 * mean(outcome, "stock")
    assert mean(outcome, "slow") > mean(outcome, "stock") + 1_000_000
    assert {sample["cipher"] for sample in outcome.samples} == {"chacha20-poly1305"}
    assert outcome.manifest["profiles"]["slow"]["libraries"]["wolfssl"]["patches"] == ["slow"]
    assert outcome.manifest["libraries"]["wolfssl"]["patches"] == []

    results = load_results(open_run(outcome.run.folder))
    assert list(pairs(results, "rv32")) == [("stock", "fast"), ("slow", "stock")]
    for file in qrig.write_for_paper(outcome.run.folder):
        # A figure says so itself, so its caption need not.
        if file.suffix != ".pdf" and not file.stem.endswith(("findings", "-figure")):
            assert "Under fast, the arithmetic is" in file.read_text(), file.name


def test_a_folder_its_archives_and_its_edits(lab):
    tree = shutil.copytree(sources.fetch(sources.WOLFSSL), lab.folder / "mine/wolfssl")
    shutil.make_archive("zipped", "zip", "mine")
    with tarfile.open("tarred.tar", "w") as archive:
        archive.add(tree, "wolfssl-5.9.4")

    def build_id(origin):
        (image,) = images(lab, {"mine": {"wolfssl": origin}})
        return image.build_id

    before = build_id("mine/wolfssl")
    assert build_id("zipped.zip") == build_id("tarred.tar") == before
    (tree / "README.md").write_text("This is not code.")
    assert build_id("mine/wolfssl") == before
    (tree / MEMORY).write_text("#error not yet\n" + (tree / MEMORY).read_text())
    assert build_id("mine/wolfssl") != before
    done = cli.qrig("run", "c.toml", "--rig", "rig.toml", "--out", "run")
    assert done.returncode == 2
    assert f"{tree}/{MEMORY}:1:2: error: #error not yet" in done.stderr.replace("\n", "")
    assert not (lab.folder / "run").exists()


@pytest.mark.parametrize("saved", [str.encode, lambda t: t.replace("\n", "\r\n").encode("utf-16")])
def test_a_patch_finds_its_library_and_leaves_out_what_is_not_built(lab, saved):
    text = "Subject: [PATCH] Say so\n---\n--- a/CMakeLists.txt\n+++ b/CMakeLists.txt\n@@ -1 +1 @@\n"
    text += "-old\n+new\ndiff --git a/src/coap_pdu.c b/src/coap_pdu.c\n"
    text += diff(sources.LIBCOAP, "src/coap_pdu.c", "#include", "/* Mine. */\n#include")
    (lab.folder / "one.patch").write_bytes(saved(text + "-- \n2.39.5\n"))
    (image,) = images(lab, {"mine": {"base": "fast", "patches": ["one.patch"]}})
    wolfssl, libcoap = image.sources
    assert wolfssl == sources.WOLFSSL
    assert "/* Mine. */" in (sources.fetch(libcoap) / "src/coap_pdu.c").read_text()
    assert "Mine" not in (sources.fetch(sources.LIBCOAP) / "src/coap_pdu.c").read_text()


def test_a_copy_keeps_our_patches_and_a_patch_that_is_already_in_is_refused(lab):
    tree = shutil.copytree(sources.fetch(sources.LIBCOAP), lab.folder / "libcoap")
    (image,) = images(lab, {"mine": {"libcoap": "libcoap"}})
    name = "src/coap_wolfssl.c"
    assert (sources.fetch(image.sources[1]) / name).read_text() == (tree / name).read_text()

    (lab.folder / "one.patch").write_text(diff(sources.WOLFSSL, MEMORY, "#include", "# include"))
    (image,) = images(lab, {"mine": {"patches": ["one.patch", "one.patch"]}})
    with pytest.raises(qrig.InputError, match=r"the patch one does not apply to wolfssl 5\.9\.4"):
        image.build()


def test_macros_override_ours(lab):
    (image,) = images(lab, {"mine": {"defines": {"COAP_CLIENT_SUPPORT": False}}})
    with pytest.raises(qrig.InputError, match=r"profiles\.mine: .* error: "):
        image.build()


@pytest.mark.parametrize("target", ["host", "rv32", "simulated"])
def test_a_flag_that_the_compiler_rejects(lab, target):
    board = lab.entry(port="socket://127.0.0.1:1") if target == "simulated" else {"target": target}
    (image,) = images(lab, {"mine": {"cflags": ["-fno-such-thing"]}}, {"one": board})
    with pytest.raises(qrig.InputError, match=r"error: unrecognized .*-fno-such-thing"):
        image.build()


def test_another_compiler(lab, monkeypatch):
    monkeypatch.delenv("QRIG_SANITIZE")
    host = {"host": {"target": "host", "images": "per-config"}}
    outcome = lab.run_boards(host, campaign({"llvm": {"compiler": {"host": "clang"}}}))
    assert outcome.run.ok
    assert "clang" in outcome.record("host")["images"]["llvm/none"]["compiler"]
    with pytest.raises(qrig.InputError, match="cc cannot build for rv32"):
        images(lab, {"native": {"compiler": "cc"}})


def test_a_board_with_zephyr_runs_one(lab):
    profiles = {"o1": {"cflags": ["-O1"]}}
    outcome = lab.run_boards(
        {"sim": lab.entry(images="per-config", port=lab.board(flashed=False).port)},
        campaign(profiles),
    )
    assert set(outcome.statuses()) == {"ok"}
    assert b"profile=o1" in outcome.log()


def test_nox_has_a_session_for_each(lab):
    matrix = {"session": ["full", "resumed"]}
    file = lab.write("c.toml", campaign({"a": {"Base": "PAPER"}, "b": {}}, matrix=matrix))
    cells = expand(load_campaign(file), load_rig(lab.rig(RV32)))
    globs = sessions_of(load_campaign(file)).values()
    assert [[cell for cell in cells if cell.matches(glob)] for glob in globs] == [
        [cell] for cell in cells
    ]


@pytest.mark.parametrize(
    ("profiles", "listed", "message"),
    [
        ({"Stock": {}}, None, "qrig has a profile named 'stock'"),
        ({"a/b": {}}, None, "cannot name a profile"),
        ({"a-b": {}, "A_B": {}}, None, "differ only in case"),
        ({"mine": {}}, ["fast"], 'add profile = ["stock", "mine"]'),
        ({"mine": {}}, ["mien"], "Did you mean 'mine'?"),
        ({"mine": {"base": "mine"}}, None, "base: unknown profile"),
        ({"mine": {"cflags": ["-I../x"]}}, None, "is not a plain flag"),
        ({"mine": {"cflags": ["-O2;reboot"]}}, None, "is not a plain flag"),
        ({"mine": {"cflags": ["-DX"]}}, None, "give macros in `defines`"),
        ({"mine": {"cflags": ["-Wl,-z,now"]}}, None, "is for the linker"),
        ({"mine": {"defines": {"X-Y": 1}}}, None, "cannot name a macro"),
        ({"mine": {"defines": {"X": "1\n#include <x>"}}}, None, "on one line"),
        ({"mine": {"base": "fast", "wolfssl": "."}}, None, 'Set base = "stock"'),
        ({"mine": {"wolfssl": "."}}, None, "has no wolfcrypt/src/wc_mlkem.c"),
        ({"mine": {"wolfssl": "gone"}}, None, "there is no"),
        ({"mine": {"wolfssl": "c.toml"}}, None, "c.toml cannot be read"),
        ({"mine": {"patches": "c.toml"}}, None, "changes no code"),
        ({"mine": {"compiler": "no-such-cc"}}, None, "no-such-cc is not installed"),
    ],
)
def test_bad_input(lab, profiles, listed, message):
    with pytest.raises(qrig.InputError, match=re.escape(message)):
        images(lab, profiles, listed=listed)
