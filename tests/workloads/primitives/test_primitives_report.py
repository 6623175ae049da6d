"""What the report, the terminal and comparisons make of primitives."""

import re
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

import qrig as api
from qrig.build import sources
from qrig.cli.summary import print_summary
from qrig.core.errors import InputError
from qrig.core.widths import COLUMN
from qrig.report import latex, markup
from qrig.report.published import Study, studies
from qrig.report.results import load_results
from qrig.report.wording import Unit
from qrig.workloads.primitives import report as package
from qrig.workloads.primitives.algorithms import PRIMITIVES
from qrig.workloads.primitives.report.scatter import Dot, SizeAgainstCost
from qrig.workloads.primitives.report.sizes import overhead
from support.latex import typeset
from support.reports import answer, caveats, data_of, exhibits, kinds, patching, problems, rows_in
from workloads.primitives.primitive_runs import every_op, primitive, primitive_run

STUDIES = studies(package.__name__)
NO_ROOM = ["does-not-fit"] * 5
ENCAPS = primitive("ml-kem-512", "encaps")


def shown(run, kind, topic=None):
    return exhibits(run, kind, **({"topic": topic} if topic else {}))


def rows_of(run, kind, topic=None):
    (exhibit,) = shown(run, kind, topic)
    return rows_in(exhibit)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    costs = {
        primitive("ml-kem-512", "decaps"): [20, 21, 22, 23, 24] * 2,
        primitive("x25519", "decaps"): [60] * 10,
        primitive("kyber-512", "decaps", implementation="pqclean"): [6e6] * 5,
        primitive("ml-kem-512", "decaps", implementation="liboqs"): [10] * 10,
        primitive("bike-l1", "decaps", implementation="liboqs"): ["not-enabled"] * 5,
        primitive("ml-kem-512", "decaps", "rv32"): [9e9] * 10,
        primitive("x25519", "decaps", "rv32"): NO_ROOM,
    }
    return primitive_run(tmp_path_factory.mktemp("mixed"), costs)


@pytest.fixture(scope="module")
def report(mixed):
    return api.write_report(mixed.path)


def test_implementations_stand_side_by_side_and_only_times_are_shaded(mixed):
    (table,) = (each.table for each in shown(mixed, "boards"))
    assert [(row.fields, row.shades) for row in table.groups[""]] == [
        (["ML-KEM-512 (wolfSSL), fast", "22.0 µs", "9,000 M"], {}),
        (["ML-KEM-512 (liboqs), fast", "10.0 µs", "–"], {}),
        (["Kyber512 (PQClean), fast", "6.00 s (12×)", "–"], {1: 2}),
        (["BIKE-L1 (liboqs), fast", "not enabled", "–"], {}),
        (["X25519 (wolfSSL), fast", "60.0 µs", "does not fit"], {}),
    ]
    assert "(emulated), instructions" in table.columns[2]
    assert "never shaded" in table.note


def test_the_shade_deepens_from_the_campaigns_budget_and_survives_in_a_paper(tmp_path):
    times = (2000, 2100, 21e3, 21e4, 21e5)
    costs = {ENCAPS.but(board=f"b{at}"): [time] for at, time in enumerate(times)}
    (exhibit,) = shown(primitive_run(tmp_path, costs, time_budget_ms=2), "boards")
    assert exhibit.table.groups[""][0].shades == {2: 1, 3: 2, 4: 3, 5: 4}
    assert "| 2.00 ms | ░ **2.10 ms (1.05×)** | ▒ **" in markup.markdown(exhibit.table)
    source = latex.table(exhibit.table, "shaded", COLUMN)
    greys = [float(grey) for grey in re.findall(r"cellcolor\[gray\]\{([\d.]+)", source)]
    assert greys[0] > greys[1] > greys[2] > greys[3]
    (tmp_path / "shaded.tex").write_text(source)
    assert "(1,050×)" in typeset(tmp_path)


def test_an_absence_is_a_finding_and_no_failure(mixed, report, capsys):
    results = load_results(mixed)
    assert (caveats(results), problems(results), shown(mixed, "failures")) == ([], [], [])
    page = report.read_text()
    assert re.search(r"\b0 failed\s+· 2 cells too large or not enabled", page)
    assert '<td class="text">because does-not-fit</td>' in page
    print_summary(mixed.path)
    printed = capsys.readouterr().out
    assert re.search(r"X25519 \(wolfSSL\), fast +60.0 µs +does not fit", printed)
    assert re.search(r"primitive +5 +35 +0 +10.0 µs to 6.00 s", printed)
    assert "failed" not in printed


def test_a_real_failure_is_not_hidden_among_absences(tmp_path):
    sometimes = primitive("ml-kem-768", "encaps")
    run = primitive_run(tmp_path, {ENCAPS: ["does-not-fit", "crash"], sometimes: [5, *NO_ROOM[:1]]})
    assert [row[1] for row in rows_of(run, "failures")] == ["crash", "does-not-fit"]
    assert data_of(caveats(run), "failures") == {"count": 2}
    assert rows_of(run, "boards")[1][1] == "5.00 µs, 1 failed"


def test_an_absence_keeps_a_limit_on_failures_but_not_one_on_cost(tmp_path):
    run = primitive_run(tmp_path, {ENCAPS: NO_ROOM}, budgets=[{"failure_rate": 0, "median_ms": 5}])
    assert [data_of(problems(run), "over-budget")[key] for key in ("limit_name", "absence")] == [
        "median_ms",
        "does not fit",
    ]
    assert "0 of 1 implementation ran" in api.write_report(run.path).read_text()


def test_the_summary_says_what_is_within_reach_and_cheapest(mixed):
    headline, lowest = answer(mixed, "host")
    rest = {"over the budget": 1, "not enabled": 1}
    assert headline.data == {"profile": "fast", "good": 3, "rest": rest}
    assert lowest.data["best"] == {
        "Post-quantum": primitive("ml-kem-512", "decaps", implementation="liboqs"),
        "Classical": primitive("x25519", "decaps"),
    }
    assert "ML-KEM-512 (liboqs) at 10.0 µs" in lowest.text
    assert [" 500 ms" in answer(mixed, board)[0].text for board in ("host", "rv32")] == [
        True,
        False,
    ]


def test_each_row_has_its_own_unit_and_the_plot_a_logarithmic_axis(mixed):
    host, _ = shown(mixed, "cost")
    rows = [row.fields for row in host.table.groups["Decapsulation, fast profile"]]
    assert [(row[4], row[1]) for row in rows[::3]] == [("10.00", "µs"), ("6.000", "s")]
    assert [axes.get_xscale() for axes in host.plot.draw().axes] == ["log"]


def test_only_the_same_operation_of_the_same_kind_is_paired(tmp_path):
    costs = every_op("ml-kem-512", [10] * 5) | every_op("x25519", [30] * 5)
    run = primitive_run(tmp_path, costs | every_op("ml-dsa-44", [20] * 5))
    assert [row[:3] for row in rows_of(run, "pairs")] == [
        ["X25519 (wolfSSL)", "ML-KEM-512 (wolfSSL)", "+200.00%"]
    ] * 3


def test_overhead_comes_from_the_measured_sizes(tmp_path):
    signatures = [{"time_us": 5, "signature_bytes": size} for size in (650, 660)]
    costs = {ENCAPS: [5, 5], primitive("falcon-512", "sign"): signatures}
    sizes = {"ml-kem-512": (800, 1632, 768), "falcon-512": (897, 1281, 0)}
    run = primitive_run(tmp_path, costs, sizes=sizes, payloads=[64, 100_000])
    assert [row[1:] for row in rows_of(run, "overhead")] == [
        ["768", "1,200%", "0.768%", "1,568", "2,450%", "1.57%"],
        ["655", "1,023%", "0.655%", "1,552", "2,425%", "1.55%"],
    ]
    assert rows_of(run, "keys")[1][1:] == ["897", "1,281", "655.0 (650 to 660)"]


@given(st.integers(1, 10**7), st.integers(1, 10**6))
def test_an_overhead_is_shown_to_three_digits(added, payload):
    number = float(overhead(added, payload).removesuffix("%").replace(",", ""))
    assert number == pytest.approx(100 * added / payload, rel=0.005)


def test_the_mean_of_bursts_weighs_each_by_its_operations(tmp_path):
    cell = primitive("kyber-512", "keygen", implementation="liboqs")
    samples = [
        {"time_us": 7, "operations": count, "mean_time_us": mean, "cycles": cycles}
        for count, mean, cycles in ((90, 10, 1000), (10, 110, 3000))
    ]
    run = primitive_run(tmp_path, {cell: samples})
    assert rows_of(run, "bursts") == [["Kyber512 (liboqs)", "100", "20.00 µs", "2", "7.000 µs"]]
    assert rows_of(run, "resources") == [["Kyber512 (liboqs)", "3,000", "0", "2,000"]]
    assert rows_of(run, "checks") == [["Kyber512 (liboqs)", "a made-up answer"]]
    assert rows_of(run, "published-times", "raspberry-pi")[0][2::7] == ["5.3 ms", "20.00 µs"]


def test_published_times_stay_as_printed_beside_the_same_algorithm_only(tmp_path):
    names = "kyber-512", "ml-kem-512", "sphincs-shake-192s-simple"
    cells = map(primitive, names, ("decaps", "decaps", "sign"))
    run = primitive_run(tmp_path, {c.but(implementation="liboqs"): [9] for c in cells})
    kyber, sphincs = rows_of(run, "published-times", "raspberry-pi")
    assert kyber[2:-1] == ["5.7 ms", "5.3 ms", "3.4 ms", "1.6 ms", "0.1 ms", "0.1 ms", "<0.1 ms"]
    assert sphincs[2:-1] == ["12 min", "11 min", "10 min", "3 min", "12 s", "10 s", "5 s"]
    (exhibit,) = shown(run, "published-times", "raspberry-pi")
    assert "earlier version of SPHINCS+" in exhibit.table.note
    assert exhibit.table.columns[-2] == "Published: Pi 4 B"


def figures(study, kind):
    return [figure for rows in STUDIES[study].tables[kind].rows.values() for figure in rows]


def ms(text):
    number, unit, *_ = text.removeprefix("<").split()
    return float(number) * {"ms": 1, "s": 1e3, "min": 6e4}[unit]


def test_the_published_tables_agree_with_the_studies_own_sentences():
    pi = figures("raspberry-pi", "published-times")
    assert len([ms(time) for each in pi for time in each.stated]) == 420
    lattices = [each for each in pi if each.what.startswith(("Falcon", "Dilithium"))]
    assert max(ms(t) for each in lattices if each.cells["op"] == "sign" for t in each.stated) == 212
    for name in ("lightsaber", "dilithium2"):
        own = (f for f in figures("esp32", "published-times") if f.cells["algorithm"] == name)
        *parts, total = (ms(figure.stated[0]) for figure in own)
        assert sum(parts) == pytest.approx(total)


def test_the_derived_columns_follow_from_the_stated_ones():
    for figure in figures("esp32", "published-overhead"):
        assert figure.stated[1] == f"{figure.number * 64 / 100:,.0f}"
    for figure in figures("esp32", "leakage-published"):
        _, valid, invalid, change = figure.stated
        assert change.replace("−", "-") == f"{ms(invalid) / ms(valid) - 1:+.3%}"


def test_the_studies_name_algorithms_and_operations_as_a_campaign_does():
    for name, study in STUDIES.items():
        for figure in (each for kind in study.tables for each in figures(name, kind)):
            algorithms, ops = (np.atleast_1d(figure.cells.get(k, [])) for k in ("algorithm", "op"))
            assert all(set(ops) <= set(PRIMITIVES[algorithm].ops) for algorithm in algorithms)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"stated": ["1 ms"]}, "Kyber512: state a figure for each column"),
        ({"cells": {"algoritm": "kyber-512"}}, "'algoritm' is not a column of a cell"),
    ],
)
def test_a_study_with_a_wrong_row_is_refused(change, message):
    study = STUDIES["raspberry-pi"].model_dump()
    study["tables"]["published-times"]["rows"]["Key generation"][0] |= change
    with pytest.raises(ValueError, match=message):
        Study.model_validate(study)


def test_the_esp32_studys_overheads_are_checked_against_the_sizes(tmp_path):
    costs = {}
    for name in ("kyber-512", "lightsaber", "dilithium2"):
        costs |= every_op(name, [1000], implementation="pqclean")
    run = primitive_run(tmp_path, costs)
    assert [row[2:] for row in rows_of(run, "published-overhead")] == [
        ["1,700%", "1,088", "1,200% (768 B)", "2,450% (1,568 B)", "no"],
        ["3,250%", "2,080", "1,150% (736 B)", "2,200% (1,408 B)", "no"],
        ["3,781%", "2,420", "3,781% (2,420 B)", "5,831% (3,732 B)", "yes, signature alone"],
    ]
    assert rows_of(run, "published-times", "esp32")[-1][2:] == ["77.47 ms", "3.000 ms"]


@pytest.mark.parametrize("count", [1, 90])
def test_no_two_names_overlap_in_the_plot_of_size_against_cost(count):
    points = [
        Dot(700 * 1.05 ** (37 * at % 90), 0.01 * 1.15**at, f"SPHINCS+-SHAKE-{at}", "sphincs")
        for at in range(count)
    ]
    plot = SizeAgainstCost("Title", {("Signing", "signature"): points}, Unit(1e3, "ms"), 500)
    figure = plot.draw()
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert len(boxes) > count / 4
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(boxes)


def test_leakage_gets_none_of_the_generic_exhibits(tmp_path):
    two_modes = [100 + at % 3 + 900 * (at % 2) for at in range(200)]
    cell = primitive("ml-dsa-44", "verify")
    runs = [
        primitive_run(tmp_path / trial, {cell.but(trial=trial): two_modes})
        for trial in ("primitive", "leakage")
    ]
    warned = ["two-modes" in kinds(caveats(run)) for run in runs]
    assert warned == [True, False]
    assert {each.kind for each in exhibits(load_results(runs[1]))}.isdisjoint({"cost", "spread"})


def test_images_are_named_by_their_implementation(mixed):
    assert rows_of(mixed, "sizes")[0][0] == "Primitives: wolfSSL"


def test_load_gives_numbers_for_a_primitives_columns(mixed):
    assert api.load(mixed.path).skipped.sum() == 15
    summary = api.summarize(mixed.path).query("metric == 'time_us' and algorithm == 'ml-kem-512'")
    assert dict(zip(summary.implementation, summary["mean"], strict=True)) == {
        "wolfssl": 22,
        "liboqs": 10,
    }


def test_ceasing_to_fit_fails_the_gate_and_never_fitting_does_not(tmp_path):
    never = primitive("falcon-1024", "sign")
    base, new = (
        primitive_run(tmp_path / name, {ENCAPS: costs, never: NO_ROOM}).path
        for name, costs in (("base", [20] * 5), ("new", NO_ROOM))
    )
    worse = api.compare(base, new, fail_above=5)
    assert worse.regressions == (f"{ENCAPS.name}: does not fit, where the base run has a figure",)
    assert "| 20.00 µs | does not fit | – | figure lost |" in worse.markdown()
    assert "no figure in either run (1)" in worse.markdown()
    assert api.compare(new, base, fail_above=5).ok
    with pytest.raises(InputError, match="no cell has a figure"):
        api.compare(new, new)


def test_one_implementation_can_be_compared_with_another(mixed):
    found = api.compare(mixed.path, mixed.path, base_only="wolfssl", new_only="liboqs")
    assert list(found.table().ratio) == pytest.approx([10 / 22])
    assert "fast profile, liboqs against wolfSSL" in found.markdown()


def test_the_page_fits_a_phone_and_a_desktop(report):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND"],
        )
        page = browser.new_page()
        page.goto(report.as_uri())
        page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
        for width in (360, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        lost = "all => all.filter(a => !document.getElementById(a.hash.slice(1))).length"
        assert page.locator("nav a").evaluate_all(lost) == 0
        assert page.locator("td.shade-2").all_inner_texts() == ["6.00 s (12×)"]
        browser.close()


@pytest.mark.parametrize(
    ("library", "profiles", "said"),
    [
        (sources.WOLFSSL, ["mine"], [True, False]),
        (sources.WOLFSSL, ["stock", "mine"], [True, True]),
        (sources.LIBCOAP, ["mine"], [False, True]),
    ],
)
def test_a_patched_wolfssl_is_not_called_unmodified(tmp_path, library, profiles, said):
    cells = [primitive("x25519", "keygen", profile=name) for name in profiles]
    cells[-1] = cells[-1].but(base_profile="stock")
    run = primitive_run(tmp_path, {cell: [5] for cell in cells})
    run.manifest.profiles = {"mine": patching(library)}
    run.save_manifest()
    page = api.write_report(run.path).read_text()
    assert ["Under mine, wolfSSL is patched" in page, "wolfSSL is unmodified" in page] == said


def test_only_the_tuned_implementation_is_said_to_have_our_arithmetic(tmp_path):
    for implementation, notes in (("wolfssl", 0), ("tuned", 1)):
        costs = {ENCAPS: [5], ENCAPS.but(implementation=implementation): [4]}
        (overview,) = shown(primitive_run(tmp_path / implementation, costs), "overview")
        assert overview.table.note.count("only for “wolfSSL with qrig's arithmetic”") == notes
