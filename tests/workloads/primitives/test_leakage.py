"""Leakage verdicts, from run folders to the page, the terminal and the CSV."""

import html

import numpy as np
import pytest

import qrig
from qrig.report.results import load_results
from qrig.workloads.primitives.report.leakage.section import leakage_section
from support.reports import caveats, data_of, exhibits, problems, report_of, rows_in
from support.runs import handshake, made_up_run
from workloads.primitives.leakage_runs import cell, counts, leakage_run, times

CONTROLS = {cell("leaky-control"): counts(1, leak=-500), cell("constant-control"): counts(2)}


@pytest.fixture
def load(tmp_path):
    return lambda cells: load_results(leakage_run(tmp_path, cells))


def leakage_rows(results):
    return leakage_section(results).csv.rows


def first(results):
    """The first cell's row and finding."""
    return leakage_rows(results)[0], exhibits(results, "leakage")[0].findings[0]


@pytest.mark.parametrize(
    ("algorithm", "blocks", "verdict", "reason"),
    [
        ("ml-kem-512", counts(3, leak=1), "leak flagged", "secret"),
        ("ml-kem-512", counts(3), "no leak found", "equal-counts"),
        ("ml-kem-512", counts(3, 60, leak=9), "too few samples", "samples-needed"),
        ("ml-dsa-44", counts(3, leak=-9), "differs on public data: no key leak", "public-data"),
        ("ml-dsa-44", counts(3), "no leak found", "public-data"),
        ("p256", counts(3, leak=-9), "differs on public data: no key leak", "off-curve"),
        ("x25519", counts(3, leak=-9), "leak flagged", "usable-keys"),
        ("ml-kem-512", "does-not-fit", "not measured", "absent"),
        ("ml-kem-512", [], "not measured", "no-sample"),
    ],
)
def test_verdicts_on_counts(load, algorithm, blocks, verdict, reason):
    results = load({cell(algorithm): blocks, **CONTROLS})
    row, line = first(results)
    assert row["verdict"] == verdict
    assert (line.data["verdict"].value, reason in line.data["reasons"]) == (verdict, True)
    assert row["samples_needed"] == (140 if reason == "samples-needed" else None)
    assert problems(results) == []
    assert "cannot show cache effects" in exhibits(results, "leakage")[0].table.note


@pytest.mark.parametrize(("n", "verdict"), [(400, "too few samples"), (2000, "leak flagged")])
def test_a_rare_early_exit_that_t_misses_is_never_passed(load, n, verdict):
    row, line = first(load({cell("ml-kem-512"): counts(3, n, leak=-9000, every=30)}))
    assert row["max_t"] < 10
    assert row["verdict"] == verdict
    assert "departures" in line.data["reasons"]
    assert row["samples_needed"] == (1600 if n == 400 else None)


def test_one_instruction_shows_among_keys_that_differ_by_thousands(load):
    row, _ = first(load({cell("ml-kem-512"): counts(3, leak=1, between_keys=5000)}))
    assert (row["verdict"], row["difference"]) == ("leak flagged", 1)


def test_counts_that_vary_with_every_input_say_so(load):
    chance = np.random.default_rng(1)
    blocks = [(kinds, costs + chance.integers(0, 100, len(costs))) for kinds, costs in counts(3)]
    row, line = first(load({cell("ml-kem-512"): blocks}))
    assert row["verdict"] == "no leak found"
    assert 20 < row["detectable"] < 50
    assert "varying-counts" in line.data["reasons"]


@pytest.mark.parametrize(
    ("blocks", "verdict", "reason"),
    [
        (times(1, 9_995), "too few samples", "samples-needed"),
        (times(1, 10_000), "no leak found", "detectable"),
        (times(1, 500, leak=5), "leak flagged", "difference"),
        (counts(1, 10_000), "no leak found", "coarse-clock"),
    ],
)
def test_verdicts_on_times(load, blocks, verdict, reason):
    row, line = first(load({cell("ml-kem-512", "host"): blocks}))
    assert row["verdict"] == verdict
    assert reason in line.data["reasons"]
    assert row["samples_needed"] == (10_000 if reason == "samples-needed" else None)
    assert "constant" not in line.text


@pytest.mark.parametrize(
    ("control", "blocks", "words"),
    [
        ("leaky-control", counts(1), "leaky control of the fast profile was not flagged"),
        ("constant-control", counts(1, leak=2), "control of the fast profile was flagged"),
    ],
)
def test_a_wrong_control_withholds_its_boards_verdicts_and_fails_the_run(
    load, control, blocks, words
):
    cells = {cell("ml-kem-512", profile="paper"): counts(3), cell("x25519"): counts(3, leak=4)}
    cells[cell("ml-kem-512", "host")] = times(1, 500, leak=5)
    results = load({**cells, **CONTROLS, cell(control): blocks})
    rows = [row for row in leakage_rows(results) if row["implementation"] != "control"]
    assert [row["verdict"] for row in rows] == ["withheld", "withheld", "leak flagged"]
    assert rows[0]["detectable"] is None
    (problem,) = problems(results)
    assert problem.data == {"board": "rv32", "control": control, "profile": "fast"}
    assert words in exhibits(results, "leakage")[0].table.note


def test_missing_or_short_controls_are_a_caveat_and_no_failure(load):
    results = load({cell("ml-kem-512"): counts(3), cell("leaky-control"): counts(1, 20)})
    gaps = {"leaky-control": "has too few samples", "constant-control": "did not run"}
    assert data_of(caveats(results), "unchecked")["gaps"] == gaps
    too_few = data_of(caveats(results), "too-few-samples")
    assert too_few == {"board": "rv32", "count": 1, "iterations": 140}
    assert problems(results) == []


def test_sound_controls_need_no_caveat(load):
    assert leakage_section(load({cell("ml-kem-512"): counts(3), **CONTROLS})).caveats == []


def test_the_page_and_the_csv_hold_every_kind_of_cell(load, tmp_path):
    results = load(
        {
            cell("ml-kem-512"): counts(3, leak=7),
            cell("ml-dsa-44"): "does-not-fit",
            cell("x25519"): [(np.array([True]), np.array([5]))],
            **CONTROLS,
            cell("ml-dsa-44", "<b>"): times(1, 500, leak=-40),
        }
    )
    page = qrig.write_report(tmp_path / "run").read_text()
    assert page.count('<details class="section" id="leakage">') == 1
    assert page.partition('id="leakage"')[2].count("<img") == 2
    assert "<b>" not in page
    assert [len(rows_in(each)) for each in exhibits(results, "leakage-published")] == [3, 3]
    for words in ("20.06484", "0.12009", "−99.193%", "means of 100 runs", "Board <b> (host"):
        assert words in html.unescape(page)
    _, columns, rows = leakage_section(results).csv
    assert all(set(row) <= {*results.manifest.schema.cell_columns, *columns} for row in rows)
    text = (tmp_path / "run/leakage.csv").read_text()
    assert ",900000,900007,7,7,7,7,inf,uncropped,leak flagged,false," in text


def test_a_run_without_the_trial_shows_nothing(tmp_path):
    results = load_results(made_up_run(tmp_path / "run", {handshake("p256", "ed25519"): [1, 2]}))
    assert "leakage" not in [section.name for section in report_of(results)]
