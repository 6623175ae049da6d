"""Effects, published figures, files for papers, DataFrames, and the pages in a browser."""

import itertools
import re
import shutil
import xml.etree.ElementTree as ET

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

import qrig as api
from qrig.core.widths import COLUMN
from qrig.report import latex, markup
from qrig.report.results import load_results
from qrig.report.table import Row, TextTable
from qrig.stats.quantity import average
from qrig.store.run_folder import open_run
from qrig.workloads.entropy.report.effects import effects
from support.cli import exported, qrig, rows
from support.latex import text_of, typeset
from support.paths import ROOT
from support.reports import exhibits
from support.runs import handshake, made_up_run

EXAMPLE = ROOT / "results/example"
AWKWARD = r"=1+1 [x](y) <b>*a*_b_ 5% & $x^2$ #1 {~} \input{z} a|b --c"


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("example") / "run")
    assert qrig("report", folder, "--for-paper").returncode == 0
    return folder


def additive_costs(**cell):
    """Verification costs 200 with ECDSA and 20 with ML-DSA. A boot's offset falls on every cell."""
    kexes, sigs = {"ml-kem-512": 100, "p256": 270}, {"ml-dsa-44": 120, "ecdsa-p256": 210}
    return {
        handshake(kex, sig, verify=verify, **cell): [
            kexes[kex] + sigs[sig] + verify * (200 if sig == "ecdsa-p256" else 20) + offset
            for offset in (-8, 3, 9, -5, 1)
        ]
        for kex, sig, verify in itertools.product(kexes, sigs, (False, True))
    }


def test_the_effects_are_recovered_whatever_the_boots_do(tmp_path):
    (found,) = effects(load_results(made_up_run(tmp_path, additive_costs())).cells).values()
    assert {name: average(pairs).interval() for name, pairs in found.items()} == {
        name: pytest.approx((size, size))
        for name, size in {
            "Key exchange: ML-KEM-512 instead of P-256": -170,
            "Signature: ML-DSA-44 instead of ECDSA P-256, unverified": -90,
            "Signature: ML-DSA-44 instead of ECDSA P-256, verified": -270,
            "Verification, with ECDSA P-256": 200,
            "Verification, with ML-DSA-44": 20,
        }.items()
    }


def test_every_pair_has_a_verdict(tmp_path):
    run = made_up_run(tmp_path, additive_costs())
    api.write_report(run.path)
    pairs = rows(run.pairs.read_text())
    assert [pair["verdict"] for pair in pairs] == ["different"] * 12
    first = [pairs[0][key] for key in ("sig", "against_sig", "ratio")]
    assert first == ["ecdsa-p256", "ml-dsa-44", f"{310 / 220:.15g}"]


def test_published_ratios_stand_beside_ours_to_the_first_response(example):
    results = load_results(open_run(example))
    (table,) = (each.table for each in exhibits(results, "published", board="rv32"))
    assert "(emulated): handshakes, beside the QEaaS study (published, ESP32)" in table.caption
    assert "arXiv:2603.10274" in table.note
    ratios = [row for row in table.groups["Ratios"] if row.fields[1] == "paper profile"]
    assert [row.fields[2].split()[0] for row in ratios] == ["0.65", "0.72", "0.37", "0.09"]
    samples = api.load(example).query("board == 'rv32' and profile == 'paper' and verify == True")
    means = samples.groupby(["kex", "sig"]).first_response_instructions.mean()
    ours = means["ml-kem-512", "ml-dsa-44"] / means["p256", "ecdsa-p256"]
    assert ratios[2].fields[3].startswith(f"{ours:.3f} (")


@pytest.mark.parametrize(
    ("costs", "expected"),
    [([7], "too few"), ([7] * 100, "all equal"), (["timeout"] * 10, "no valid sample|No DTLS")],
    ids=["one", "equal", "failed"],
)
def test_a_degenerate_run_gets_a_report_and_no_invented_interval(tmp_path, costs, expected):
    run = made_up_run(tmp_path, dict.fromkeys(additive_costs(), costs))
    page = re.sub(r'"data:[^"]*"', "", api.write_report(run.path).read_text())
    assert re.search(expected, page)
    assert not re.search(r"\b(nan|inf|None)\b|±", page)
    for row in rows(run.summary.read_text()):
        ends = {row[f"{name}_{end}"] for name in ("ci", "median", "p95") for end in ("low", "high")}
        assert ends == {"7" if len(costs) == 100 else ""}


def test_the_files_for_a_paper_open_and_say_where_they_came_from(example):
    figures = sorted((example / "paper").glob("*.pdf"))
    assert len(figures) >= 10
    for figure in figures:
        assert re.search(r"host \(measured\)|rv32 \(emulated\)", text_of(figure))
        assert b"/Type3" not in figure.read_bytes()
        assert ET.parse(figure.with_suffix(".svg")).getroot().tag.endswith("svg")
    assert "ML-KEM-512 + ML-DSA-44" in typeset(example / "paper")


def test_a_users_names_stay_text_in_a_paper(tmp_path):
    costs = {handshake("p256", "ecdsa-p256", board=name): [1] for name in (AWKWARD, "a/b", "a.b")}
    written = api.write_for_paper(made_up_run(tmp_path, costs).path)
    assert len(set(written)) == len(written)
    assert {path.parent for path in written} == {tmp_path / "paper"}
    squeezed = re.sub(r"\s", "", typeset(tmp_path / "paper"))
    for part in ("=1+1[x](y)<b>*a*", "5%&$x", "#1{", r"\input{z}a|b--c"):
        assert part in squeezed


def test_a_long_table_loses_no_row_off_the_page(tmp_path):
    groups = {name: [Row([f"{name}{at}x", "1"]) for at in range(50)] for name in ("a", "b")}
    (tmp_path / "long.tex").write_text(
        latex.table(TextTable("Long", ["A", "B"], groups), "long", COLUMN)
    )
    assert len(set(re.findall(r"[ab]\d+x", typeset(tmp_path)))) == 100


@given(st.text(r"a1 \`*_[]()<>|~&$@#:!./w-" + "\n"))
def test_any_text_stays_text_in_markdown(text):
    table = TextTable("Caption", ["A", "B"], {"": [Row([text, "end"])]})
    tokens = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markup.markdown(table))
    )
    *_, cell, last = (token.children for token in tokens if token.type == "inline")
    assert {part.type for part in cell} <= {"text"}
    shown = "".join(part.content for part in cell).replace("\u200b", "")
    assert (shown, last[0].content) == (text.replace("\n", " ").strip(), "end")


def test_load_gives_the_export_with_types(example):
    samples, export = api.load(example), exported(example)
    assert (list(samples.columns), len(samples)) == (
        [*export[0], "run", "cell", "origin"],
        len(export),
    )
    assert samples.time_us.sum() == pytest.approx(sum(float(r["time_us"] or 0) for r in export))
    assert set(samples.verify.dropna()) == {True, False}
    assert samples.timestamp.dt.year.min() >= 2026
    summary = api.summarize(example)
    stored = rows((example / "summary.csv").read_text())
    assert list(summary["mean"]) == pytest.approx([float(row["mean"]) for row in stored])


def test_load_keeps_names_failures_and_disturbances(tmp_path):
    cell = handshake("p256", "ecdsa-p256", board=AWKWARD)
    run = made_up_run(tmp_path / "a", {cell: [1, "timeout"]}, boots=1, disturbance="wifi-rejoin")
    found = api.load(run.path)[["board", "status", "block_disturbance"]].to_numpy().tolist()
    assert found == [[AWKWARD, status, "wifi-rejoin"] for status in ("ok", "timeout")]
    run.samples.write_text("")
    assert api.load(run.path).dtypes["instructions"] == "float64"


@pytest.mark.parametrize("width", [360, 1280], ids=["phone", "desktop"])
def test_the_pages_fit_a_browser_and_fetch_nothing(example, tmp_path, width):
    comparison = tmp_path / "comparison.html"
    comparison.write_text(
        api.compare(example, example, base_only="fast", new_only="paper", fail_above=5).html()
    )
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND"
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[offline]
        )
        for file in (example / "report.html", comparison):
            page, fetched, errors = (
                browser.new_page(viewport={"width": width, "height": 800}),
                [],
                [],
            )
            page.on("request", lambda request, fetched=fetched: fetched.append(request.url))
            page.on("console", lambda message, errors=errors: errors.append(message.text))
            page.goto(file.as_uri())
            page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            drawn = page.locator("img").evaluate_all("all => all.map(i => i.naturalWidth > 0)")
            assert set(drawn) == {True}
            links = "all => all.filter(a => !document.getElementById(a.hash.slice(1))).length"
            assert page.locator("nav a").evaluate_all(links) == 0
            assert (fetched, errors) == ([file.as_uri()], [])
        browser.close()
