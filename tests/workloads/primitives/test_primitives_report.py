"""What the report, the terminal and comparisons make of primitives."""

import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

import qrig as api
from qrig.cli.summary import print_summary
from qrig.core.errors import InputError
from qrig.report import markup
from qrig.report.caveats import caveats, problems
from qrig.report.exhibits import exhibits
from qrig.report.results import load_results
from qrig.report.wording import Unit
from qrig.workloads.primitives.report.answer import primitive_answers
from qrig.workloads.primitives.report.published import Study, studies
from qrig.workloads.primitives.report.scatter import Point, SizeAgainstCost
from qrig.workloads.primitives.report.sizes import overhead
from support.latex import typeset
from support.primitive_runs import every_op, primitive, primitive_run

NO_ROOM = ["does-not-fit"] * 5
ENCAPS = primitive("ml-kem-512", "encaps")


def shown(run, kind, topic=None):
    found = exhibits(load_results(run))
    return [each for each in found if each.kind == kind and topic in (None, each.topic)]


def rows_of(run, kind, topic=None):
    (exhibit,) = shown(run, kind, topic)
    return [row.fields for rows in exhibit.table.groups.values() for row in rows]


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
    latex = markup.latex(exhibit.table, "shaded")
    greys = [float(grey) for grey in re.findall(r"cellcolor\[gray\]\{([\d.]+)", latex)]
    assert greys[0] > greys[1] > greys[2] > greys[3]
    (tmp_path / "shaded.tex").write_text(latex)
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
    assert "2 samples failed" in caveats(load_results(run))[0]
    assert rows_of(run, "boards")[1][1] == "5.00 µs, 1 failed"


def test_an_absence_keeps_a_limit_on_failures_but_not_one_on_cost(tmp_path):
    run = primitive_run(tmp_path, {ENCAPS: NO_ROOM}, budgets=[{"failure_rate": 0, "median_ms": 5}])
    assert problems(load_results(run)) == [
        f"{ENCAPS.name}: does not fit, so it cannot keep its median_ms budget"
    ]
    assert "0 of 1 implementation ran" in api.write_report(run.path).read_text()


def test_the_summary_says_what_is_within_reach_and_cheapest(mixed):
    (host,), (rv32,) = (answer.findings for answer in primitive_answers(load_results(mixed)))
    assert host.headline == (
        "3 of 5 implementations ran every operation in a mean of 500 ms or less. "
        "The rest: 1 over the budget, 1 not enabled."
    )
    assert host.details == [
        "Decapsulation. Post-quantum: ML-KEM-512 (liboqs) at 10.0 µs. "
        "Classical: X25519 (wolfSSL) at 60.0 µs."
    ]
    assert " ms" not in rv32.headline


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
    assert rows_of(run, "published-times", "raspberry-pi")[0][1:3] == ["20.0 µs", "5.3 ms"]


def test_published_times_stay_as_printed_beside_the_same_algorithm_only(tmp_path):
    names = "kyber-512", "ml-kem-512", "sphincs-shake-192s-simple"
    cells = map(primitive, names, ("decaps", "decaps", "sign"))
    run = primitive_run(tmp_path, {c.but(implementation="liboqs"): [9] for c in cells})
    kyber, sphincs = rows_of(run, "published-times", "raspberry-pi")
    assert kyber[2:] == ["5.7 ms", "5.3 ms", "3.4 ms", "1.6 ms", "0.1 ms", "0.1 ms", "<0.1 ms"]
    assert sphincs[2:] == ["12 min", "11 min", "10 min", "3 min", "12 s", "10 s", "5 s"]
    (exhibit,) = shown(run, "published-times", "raspberry-pi")
    assert "earlier version of SPHINCS+" in exhibit.table.note
    assert exhibit.table.columns[-1] == "Published: Pi 4 B"


def test_the_published_tables_agree_with_the_studies_own_sentences():
    def ms(text):
        number, unit = text.removeprefix("<").split()
        return float(number) * {"ms": 1, "s": 1e3, "min": 6e4}[unit]

    pi = studies()["raspberry-pi"].algorithms
    assert sum(len(times) for each in pi.values() for times in each.times.values()) == 420
    lattices = [each for name, each in pi.items() if name.startswith(("falcon", "dilithium"))]
    assert max(ms(time) for each in lattices for time in each.times["sign"]) == 212
    for name in ("lightsaber", "dilithium2"):
        *parts, total = (ms(time) for (time,) in studies()["esp32"].algorithms[name].times.values())
        assert sum(parts) == pytest.approx(total)


def test_a_study_with_a_missing_column_is_refused():
    study = studies()["raspberry-pi"].model_dump()
    study["algorithms"]["falcon-512"]["times"]["sign"].pop()
    with pytest.raises(ValueError, match="falcon-512: give sign a time for each platform"):
        Study.model_validate(study)


def test_the_esp32_studys_overheads_are_checked_against_the_sizes(tmp_path):
    costs = {}
    for name in ("kyber-512", "lightsaber", "dilithium2"):
        costs |= every_op(name, [1000], implementation="pqclean")
    run = primitive_run(tmp_path, costs)
    assert [row[1:] for row in rows_of(run, "published-overhead")] == [
        ["1,700%", "1,088", "1,200% (768 B)", "2,450% (1,568 B)", "no"],
        ["3,250%", "2,080", "1,150% (736 B)", "2,200% (1,408 B)", "no"],
        ["3,781%", "2,420", "3,781% (2,420 B)", "5,831% (3,732 B)", "yes, signature alone"],
    ]
    assert rows_of(run, "published-times", "esp32")[-1][1:] == ["3.00 ms", "77.47 ms"]


@pytest.mark.parametrize("count", [1, 90])
def test_no_two_names_overlap_in_the_plot_of_size_against_cost(count):
    points = [
        Point(700 * 1.05 ** (37 * at % 90), 0.01 * 1.15**at, f"SPHINCS+-SHAKE-{at}", "sphincs")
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
    warned = [any("Two modes" in each for each in caveats(load_results(run))) for run in runs]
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
