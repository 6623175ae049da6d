"""What the report, the terminal and comparisons make of the hybrid trial."""

import csv
import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import qrig as api
from qrig.cli.summary import print_summary
from qrig.core.widths import COLUMN
from qrig.report import latex
from qrig.report.description import describe
from qrig.report.plots.bars import Bar, by_scale
from qrig.report.published import studies
from qrig.report.results import load_results
from qrig.workloads.qkd import report
from qrig.workloads.qkd.report.capacity import Capacity
from support.latex import typeset
from support.reports import answer, caveats, data_of, exhibits, kinds, problems, rows_in
from workloads.qkd.hybrid_runs import CELLS, hybrid_run, session

ALONE, JOINED, XOR = (session(combiner=each) for each in ("none", "concatenate", "xor"))
TLS_12 = [session("x25519", "rsa-2048", "1.2", nodelay=on) for on in (True, False)]
SITES = {site: {"url": f"https://{site}.example"} for site in ("alice", "bob")}
STUDY = studies(report.__name__)["eindhoven"]


def first_figure(field):
    return float(re.match(r"[-+\d.]+", field.replace("−", "-").replace(",", ""))[0])


def rows_of(table):
    return [row.fields for rows in table.groups.values() for row in rows]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    def extra(cell, iteration):
        if cell == XOR and iteration < 3:
            return {"fallback": True, "key_retrieval": 1e6}
        return {} if cell.nodelay else {"server_finish": 41_000, "grant": 42_000}

    return hybrid_run(tmp_path_factory.mktemp("hybrid"), extra=extra)


@pytest.fixture(scope="module")
def page(run):
    text = re.sub(r'src="data:[^"]*"', "", api.write_report(run.path).read_text())
    return " ".join(html.unescape(text).split())


def test_the_page_opens_with_the_cost_of_a_key_and_says_nothing_of_dtls(page):
    opening = page[page.index('id="cost-of-a-key"') : page.index("All trials")]
    assert "What a QKD key costs" in opening
    assert re.search(r"secured in 4\.0\d ms, against 1\.0\d ms for post-quantum alone", opening)
    assert not re.search("DTLS|CoAP|UDP|datagram|ChaCha|cheapest|Primitives", page)
    assert set(re.findall(r'href="#([\w-]+)"', page)) <= set(re.findall(r'id="([\w-]+)"', page))


def test_whatever_depends_on_the_simulator_says_so_itself(run):
    results = load_results(run)
    theirs = ("claims", "published-steps")
    for each in exhibits(results):
        texts = [
            each.table.caption,
            *map(str, each.findings),
            *([each.plot.title] if each.plot else []),
        ]
        word = "published" if each.kind in theirs else "simulated"
        assert all(word in text for text in texts), each.kind
    assert all("simulated" in finding.text for finding in answer(results, "host"))
    assert caveats(results)[0].kind == "simulated-key-managers"


@pytest.mark.parametrize(
    ("source", "word"), [("simulated",) * 2, ("external",) * 2, (None, "unidentified")]
)
def test_key_managers_elsewhere_are_named_by_the_samples(tmp_path, source, word):
    run = hybrid_run(tmp_path, [ALONE, JOINED], source=source, **SITES)
    assert f"with {word} key managers" in exhibits(run, "retrieval")[0].table.caption
    assert bool(caveats(load_results(run))) == (source != "external")
    (capacity,) = exhibits(run, "capacity")
    assert rows_of(capacity.table)[0][1:3] == ["unknown", "–"]


def test_controls_alone_are_not_called_simulated(tmp_path):
    results = load_results(hybrid_run(tmp_path, [*TLS_12, ALONE]))
    assert not any("simulated" in each.table.caption for each in exhibits(results))
    assert caveats(results) == []
    assert answer(results, "host")[0].kind == "no-key"


def test_a_fallback_is_counted_by_name_and_is_in_no_figure(run, page, capsys):
    assert "3 failed · 3 fallbacks among the failed" in page
    assert data_of(caveats(run), "fallbacks") == {"count": 3, "cells": 1}
    (fallbacks,) = exhibits(run, "fallbacks")
    assert rows_of(fallbacks.table) == [[describe(XOR).variant, "the store is empty", "3", "20"]]
    for row in rows_of(exhibits(run, "retrieval")[0].table):
        assert first_figure(row[1]) == pytest.approx(1.4, abs=0.02)
    print_summary(run.path)
    assert "3 of 160 attempts at a hybrid session ended in a fallback" in capsys.readouterr().out


def test_a_run_of_nothing_but_fallbacks_has_no_hybrid_figure(tmp_path):
    run = hybrid_run(tmp_path, [ALONE, XOR], lambda cell, _: {"fallback": cell == XOR})
    assert "no hybrid session has succeeded" in api.write_report(run.path).read_text()
    assert data_of(problems(run), "no-valid-sample")["status"] == "fallback"
    assert exhibits(run, "retrieval") == exhibits(run, "hybrid-overhead") == []


def test_the_steps_add_up_and_stalls_get_a_scale_of_their_own(run):
    (times,), (sizes,) = exhibits(run, "step-times"), exhibits(run, "step-bytes")
    for bars in times.plot.panels.values():
        assert len({bar.whole > 30_000 for bar in bars}) == 1
        assert all(sum(bar.steps.values()) == pytest.approx(bar.whole) for bar in bars)
    assert sum(map(len, times.plot.panels.values())) == len(CELLS)
    assert rows_of(sizes.table)[-1][1:] == [
        "1,000",
        "5,000",
        "80",
        "–",
        "50",
        "150",
        "500",
        "6,780",
    ]


@given(st.lists(st.floats(0, 1e9), min_size=1, max_size=20))
def test_every_bar_is_in_one_panel_where_it_can_be_seen(wholes):
    panels = by_scale("", [Bar(str(at), {}, whole) for at, whole in enumerate(wholes)]).values()
    assert sorted(bar.whole for bars in panels for bar in bars) == sorted(wholes)
    assert all(max(b.whole for b in bars) <= 6 * min(b.whole for b in bars) for bars in panels)


def test_overhead_is_like_for_like(run):
    name = describe(JOINED).configuration
    on, off = (
        {row.fields[0]: [*map(first_figure, row.fields[1:])] for row in each.table.groups[name]}
        for each in exhibits(run, "hybrid-overhead")
    )
    assert on["the same, without QKD"] == pytest.approx([3, 300, 3, 250, 700], rel=0.02)
    assert on["X25519 + RSA-2048, TLS 1.2"][0] == pytest.approx(0.9, abs=0.05)
    assert off["X25519 + RSA-2048, TLS 1.2"][0] == pytest.approx(1.9, abs=0.05)
    assert off["the same, without QKD"][0] == pytest.approx(45, abs=0.05)


@pytest.mark.parametrize(
    ("added", "verdict"),
    [(0, "equivalent within 5%"), (900, "XOR is slower"), (-900, "XOR is faster")],
)
def test_the_combiners_are_judged(tmp_path, added, verdict):
    run = hybrid_run(tmp_path, [JOINED, XOR], lambda c, _: {"key_retrieval": added * (c == XOR)})
    assert exhibits(run, "combiners")[0].findings[0].data["outcomes"] == {
        "TCP_NODELAY on": {verdict: 1}
    }


@pytest.mark.parametrize(
    ("when_off", "every", "kind", "usual", "held"),
    [
        ({}, 1, "no-stalls", 0, []),
        ({"server_finish": 41e3}, 1, "stalls-explain", 1, ["1 stall"]),
        ({"server_finish": 41e3, "server_flight": 43e3}, 1, "stalls-explain", 2, ["1 stall"] * 2),
        ({"server_finish": 84e3}, 1, "stalls-explain", 2, ["2 stalls"]),
        ({"server_finish": 41e3}, 4, "stalls-elsewhere", 0, ["1 stall, at times"]),
        ({"server_finish": 41e3}, 20, "no-stalls", 0, []),
        ({"server_finish": 200e3}, 1, "no-stalls", 0, ["a wait of another length"]),
        ({"afterwards": 41e3}, 1, "stalls-elsewhere", 0, ["1 stall"]),
    ],
)
def test_stalls_are_read_from_the_pairs(tmp_path, when_off, every, kind, usual, held):
    run = hybrid_run(tmp_path, TLS_12, lambda c, at: {} if c.nodelay or at % every else when_off)
    (finding,) = exhibits(run, "stalls")[0].findings
    (switch,) = finding.data["switches"]
    assert (finding.kind, switch.usual_stalls) == (kind, usual)
    steps = [step for step in switch.steps if step.is_held]
    assert [step.verdict for step in steps] == held
    if held:
        assert sorted(s.wait_us for s in steps) == pytest.approx(sorted(when_off.values()), abs=99)
    assert ("account for both" in finding.text) == (usual == 2)


def test_a_wait_that_the_switch_does_not_remove_is_no_stall(tmp_path):
    run = hybrid_run(tmp_path, TLS_12, lambda *_: {"server_finish": 42_000})
    assert kinds(exhibits(run, "stalls")[0].findings) == ["no-stalls"]


def test_one_sample_decides_nothing(tmp_path):
    run = hybrid_run(tmp_path, extra=lambda c, _: {"tcp": 42e3 * (not c.nodelay)}, iterations=1)
    assert kinds(exhibits(run, "stalls")[0].findings) == ["too-few-samples"]
    assert {row[1] for row in rows_in(exhibits(run, "combiners")[0])} == {"not enough data to tell"}


def test_the_studys_claims_and_derived_figures_follow_from_its_table():
    table = STUDY.tables["published-steps"]
    ms = {
        f.what: dict(zip(table.columns, map(float, f.stated), strict=True)) for f in table.rows[""]
    }
    for *steps, whole in (row.values() for row in ms.values()):
        assert sum(steps) == pytest.approx(whole, abs=0.011)

    def change(names):
        top, bottom = (ms[name]["In all"] for name in names.split(" against "))
        return f"{top / bottom - 1:+.1%}".replace("-", "−")

    totals, retrievals, changes = STUDY.tables["hybrid-published"].rows.values()
    for figure in totals:
        row = ms[figure.what]
        rest = row["In all"] - row["Client's Finished"] - row["Server's Finished"]
        assert figure.stated == [f"{row['In all']:.2f} ms", f"{rest:.2f} ms"]
    assert all(figure.stated[0] == change(figure.what) for figure in changes)
    keyed, alone = ms["Kyber512 + Dilithium1 + QKD (concatenation)"], ms["Kyber512 + Dilithium1"]
    added = [
        keyed[step] - alone[step] for step in ("Client's key exchange", "Server's cipher change")
    ]
    assert [figure.number for figure in retrievals] == pytest.approx(added)

    *ratios, retrieval, connections = (f.stated for f in STUDY.tables["claims"].rows[""])
    for verdict, working, stated, found in ratios:
        assert found == change(working.partition(". ")[0])
        if stated != "–":
            is_near = abs(first_figure(stated) - first_figure(found)) <= 0.5
            assert verdict == ("follows" if is_near else "does not follow")
    assert retrieval[2:] == ["about 100 ms", f"{sum(added) / 2:.1f} ms"]
    capacity = Capacity(**STUDY.constants)
    assert connections[::3] == ["does not follow", str(capacity.connections(2500, 100))]
    for seconds in (capacity.renewal_s(100), capacity.renewal_s(100) / 8):
        assert f"{seconds:.2f} s and {int(2500 * seconds / 256)}" in connections[1]
    assert connections[2] == str(2500 * 30 // 256)


def test_published_rows_stand_beside_their_counterparts(run):
    (exhibit,) = exhibits(run, "hybrid-published")
    assert re.search("published, .*Raspberry Pi.*TLS 1.2.*Mbed TLS.*draft", exhibit.plot.title)
    on, off = (row for row in rows_in(exhibit) if row[0] == "X25519 + ECDSA P-384")
    assert on[1:4] == ["X25519 + ECDSA P-384, TLS 1.2, TCP_NODELAY on", "110.91 ms", "24.46 ms"]
    (label, _), *_ = exhibit.plot.panels[0].rows
    assert label == "Published: Kyber512 + Dilithium1\nThis run: ML-KEM-512 + ML-DSA-44, TLS 1.3"
    assert [first_figure(row[4]) for row in (on, off)] == pytest.approx([2.1, 43.1], abs=0.03)


@pytest.mark.parametrize(
    ("qkd", "expected"),
    [
        ({}, ["2,500", "9.77", "296"]),
        ({"key_rate": 0}, ["0", "0", "0"]),
        ({"key_rate": 25_600.0, **SITES}, ["25,600", "100", "3,032"]),
    ],
)
def test_capacity_follows_the_rigs_key_rate(tmp_path, qkd, expected):
    (exhibit,) = exhibits(hybrid_run(tmp_path, [XOR], **qkd), "capacity")
    assert rows_of(exhibit.table)[0][1:4] == expected


@pytest.mark.usefixtures("page")
def test_labels_and_pairs_tell_every_cell_apart(run):
    assert len({describe(cell).variant for cell in CELLS}) == len(CELLS) == 20
    pairs = list(csv.DictReader(run.pairs.read_text().splitlines()))
    sides = [side + key for side in ("", "against_") for key in ("kex", "sig", "tls", "combiner")]
    assert len({tuple(map(row.get, ["nodelay", *sides])) for row in pairs}) == len(pairs) == 90
    for row in [*pairs, *csv.DictReader(run.summary.read_text().splitlines())]:
        has_key = {row["combiner"], row.get("against_combiner", "none")} != {"none"}
        assert ("simulated" in row["origin"]) == has_key


def test_a_comparison_names_the_cell_and_both_kinds_of_key_manager(run, tmp_path):
    def slower(cell, _):
        return {"key_retrieval": 5000 * (cell == JOINED)}

    new = hybrid_run(tmp_path, extra=slower, source="external", **SITES)
    found = api.compare(run.path, new.path, fail_above=20, metric="step_key_retrieval_us")
    assert [line.split(":")[0] for line in found.regressions] == [JOINED.name]
    text = found.markdown()
    assert re.search("external key managers against .* simulated key managers: .*, in ms", text)
    assert "The base run had simulated key managers and the new one external" in text


def test_the_tables_typeset(run, tmp_path):
    for number, each in enumerate(exhibits(load_results(run))):
        (tmp_path / f"t{number}.tex").write_text(latex.table(each.table, f"t{number}", COLUMN))
    assert "240.78" in typeset(tmp_path)
