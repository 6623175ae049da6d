import base64
import json
import os
import re
import xml.etree.ElementTree as ET

import pytest

import qrig as api
from support.cli import qrig, rows
from support.reports import answer, caveats, data_of, exhibits, kinds
from support.runs import handshake, made_up_run

QUANTUM, MIXED, CLASSICAL = (
    ("ml-kem-512", "ml-dsa-44"),
    ("ml-kem-512", "ecdsa-p256"),
    ("p256", "ecdsa-p256"),
)


def around(mean, spread=1):
    return [mean + spread * step for step in (-2, -1, 0, 1, 2) for _ in range(2)]


def test_the_answer_names_the_cheapest_its_margin_and_the_lead_left(tmp_path):
    costs = {
        handshake(*CLASSICAL, "paper"): around(1000),
        handshake(*MIXED, "paper"): around(500),
        handshake(*QUANTUM, "paper"): around(200),
        handshake(*MIXED, "paper", verify=False): around(100),
        handshake("none", None, "paper", verify=None): around(10),
        handshake(*CLASSICAL): around(500),
        handshake(*QUANTUM): around(300),
    }
    found = answer(made_up_run(tmp_path, costs), "rv32")
    headline, margins, certainty = found[:3]
    assert headline.data == {"profile": "paper", "cell": handshake(*QUANTUM, "paper"), "mean": 200}
    assert headline.text.startswith("ML-KEM-512 + ML-DSA-44 is the cheapest verified handshake")
    assert {cell: each.fraction for cell, each in margins.data["savings"].items()} == pytest.approx(
        {handshake(*MIXED, "paper"): 0.6, handshake(*CLASSICAL, "paper"): 0.8}
    )
    assert (certainty.kind, certainty.data) == ("surely-cheapest", {"rivals": 2})
    lead = data_of(found, "lead-left")
    shares = lead["before"].fraction, lead["after"].fraction, lead["share"]
    assert shares == pytest.approx((0.8, 0.4, 0.5))


@pytest.mark.parametrize(
    ("other", "ranked", "apart"),
    [
        ({"session": "resumed"}, "full session", "resumed session"),
        ({"cipher": "aes-128-gcm"}, "ChaCha20-Poly1305", "AES-128-GCM"),
        ({"network": "smart-home"}, "no imitated network", "smart-home network"),
    ],
)
def test_the_headline_says_what_it_ranks(tmp_path, other, ranked, apart):
    costs = {
        handshake(*QUANTUM): around(900),
        handshake(*CLASSICAL): around(1500),
        handshake(*QUANTUM).but(**other): around(200),
    }
    headline, *_, elsewhere = answer(made_up_run(tmp_path, costs), "rv32")
    assert (headline.data["mean"], f"({ranked})" in headline.text) == (900, True)
    assert (elsewhere.kind, elsewhere.data["mean"]) == ("lower-elsewhere", 200)
    assert f"({apart})" in elsewhere.text


def test_a_lead_within_the_noise_is_not_claimed(tmp_path):
    costs = {
        handshake(*pair, profile): around(mean, spread)
        for profile in ("paper", "fast")
        for pair, mean, spread in ((QUANTUM, 990, 50), (CLASSICAL, 1000, -50))
    }
    found = answer(made_up_run(tmp_path, costs), "rv32")
    assert "surely-cheapest" not in kinds(found)
    assert "may be the cheapest" in found[0].text
    assert data_of(found[:3], "too-close") == {"cells": [handshake(*CLASSICAL, "paper")]}
    assert data_of(found, "lead-left")["share"] is None


def test_failures_are_counted_and_kept_out_of_the_statistics(tmp_path):
    costs = {
        handshake(*QUANTUM): [10, 20, "timeout", 30, 40],
        handshake(*CLASSICAL): ["out-of-memory"] * 5,
        handshake(*MIXED): [],
    }
    run = made_up_run(tmp_path, costs)
    page = api.write_report(run.path).read_text()
    summary = [
        [row[key] for key in ("metric", "n", "failed", "mean", "median")]
        for row in rows(run.summary.read_text())
    ]
    assert summary == [
        ["instructions", "4", "1", "25", "25"],
        ["instructions", "0", "5", "", ""],
        ["instructions", "0", "0", "", ""],
    ]
    assert data_of(caveats(run), "failures") == {"count": 6}
    assert data_of(caveats(run), "incomplete") == {"taken": 10, "due": 15}
    assert data_of(answer(run, "rv32"), "also-failed") == {"count": 1}
    assert all(each.text in page for each in (caveats(run)[1], *answer(run, "rv32")))
    assert "because timeout" in page
    assert "nan" not in re.sub(r'"data:[^"]*"|provenance', "", page).lower()


def test_one_sample_gets_no_interval(tmp_path):
    run = made_up_run(tmp_path, {handshake(*QUANTUM): [7], handshake(*CLASSICAL): [9]})
    api.write_report(run.path)
    assert "too-few-boots" in kinds(answer(run, "rv32"))
    assert {(row["sd"], row["ci_low"]) for row in rows(run.summary.read_text())} == {("", "")}


@pytest.mark.parametrize(
    ("peak", "needed", "verdict"),
    [(50_000, 56_320, "yes"), (50_000, 56_328, "no, once fragmented"), (56_321, 60_000, "no")],
)
def test_which_configurations_fit_beside_wifi(tmp_path, peak, needed, verdict):
    run = made_up_run(tmp_path, {handshake(*QUANTUM): [1]}, heap_peak=peak, heap_needed=needed)
    ((row,),) = exhibits(run, "memory")[0].table.groups.values()
    assert row.fields[-1] == verdict


def fit_table(folder, target, heap, image_heaps, costs=(1,)):
    cells = [handshake(*QUANTUM, profile).but(target=target) for profile in image_heaps]
    run = made_up_run(folder, dict.fromkeys(cells, costs), heap_peak=57_000, heap_needed=58_000)
    board = run.manifest.boards["rv32"]
    board.heap, board.emulated = heap, target != "zephyr"
    for profile, size in image_heaps.items():
        board.images[profile] = board.images[profile].model_copy(update={"heap": size})
    table = exhibits(run, "memory")[0].table
    return [table.columns[4:], *(row.fields[4:] for (row,) in table.groups.values())]


@pytest.mark.parametrize(
    ("target", "heap", "image_heaps", "expected"),
    [
        ("rv32", 60_000, {"fast": None}, [["Fits in 60,000"], ["yes"]]),
        ("zephyr", None, {"fast": 90_000}, [["Fits in 90,000"], ["yes"]]),
        ("zephyr-qemu", 60_000, {"fast": 60_000}, [["Fits in 60,000"], ["yes"]]),
        ("zephyr-qemu", None, {"fast": 1_500_000}, [[], []]),
        (
            *("zephyr", None, {"fast": 70_000, "paper": 90_000}),
            [["Image's heap", "Fits"], ["70,000", "yes"], ["90,000", "yes"]],
        ),
    ],
)
def test_fit_is_judged_against_the_boards_own_heap(tmp_path, target, heap, image_heaps, expected):
    assert fit_table(tmp_path, target, heap, image_heaps) == expected


def test_what_ran_out_of_a_small_heap_does_not_fit_it(tmp_path):
    found = fit_table(tmp_path, "rv32", 30_000, {"fast": None}, ["out-of-memory"])
    assert found == [["Fits in 30,000"], ["no"]]


def test_users_text_stays_text(tmp_path):
    board, name = "=1+1 <b>$\\x$ [red]字", "<script>alert(1)</script>"
    run = made_up_run(tmp_path, {handshake(*QUANTUM, board=board): around(9)}, name=name)
    page = api.write_report(run.path).read_text()
    assert "<script>" not in page
    assert "=1+1 <b>" not in page
    assert "&lt;script&gt;alert(1)" in page
    for figure in re.findall(r"base64,([^\"]+)", page):
        assert ET.fromstring(base64.b64decode(figure)).tag.endswith("svg")
    export = qrig("export", run.path, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    for table in (export.stdout, run.summary.read_text()):
        assert {row["board"] for row in rows(table)} == {f"'{board}"}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: [lines[0], "{oops\n", *lines[1:]], "line 2 is not a sample"),
        (lambda lines: [*lines, lines[0]], "is there twice"),
        (lambda lines: [lines[0].replace("ml-kem-512", "x25519")], "not in the manifest's plan"),
    ],
)
def test_edited_samples_are_refused(tmp_path, damage, message):
    run = made_up_run(tmp_path, {handshake(*QUANTUM): around(9)})
    run.samples.write_text("".join(damage(run.samples.read_text().splitlines(keepends=True))))
    with pytest.raises(api.InputError, match=message):
        api.write_report(run.path)


def test_a_torn_last_line_is_mentioned_and_left_alone(tmp_path):
    run = made_up_run(tmp_path, {handshake(*QUANTUM): around(9)})
    torn = run.samples.read_bytes()[:-9]
    run.samples.write_bytes(torn)
    done = qrig("export", run.path)
    assert (len(rows(done.stdout)), run.samples.read_bytes()) == (9, torn)
    assert "incomplete line" in done.stderr


def test_a_newer_format_is_refused(tmp_path):
    manifest = made_up_run(tmp_path, {handshake(*QUANTUM): [1]}).path / "manifest.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "format": 99}))
    with pytest.raises(api.InputError, match="newer qrig"):
        api.write_report(tmp_path)
