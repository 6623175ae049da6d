"""Leakage verdicts, from run folders to the page, the terminal and the CSV."""

import html
import io

import numpy as np
import pytest

from qrig.core.workload import trials
from qrig.report.caveats import caveats, problems
from qrig.report.pages import render_page
from qrig.report.results import load_results
from qrig.store.export import write_csv
from qrig.workloads.primitives.report.leakage.exhibits import (
    LEAKAGE_COLUMNS,
    leakage_caveats,
    leakage_exhibits,
    leakage_lines,
    leakage_rows,
)
from support.leakage import cell, counts, leakage_run, times
from support.runs import handshake, made_up_run

CONTROLS = {cell("leaky-control"): counts(1, leak=-500), cell("constant-control"): counts(2)}


@pytest.fixture
def load(tmp_path):
    return lambda cells: load_results(leakage_run(tmp_path, cells))


def first(results):
    """The first cell's row and sentence."""
    return next(leakage_rows(results)), next(iter(leakage_lines(results).values()))[0]


def section(results):
    shown = leakage_exhibits(results)
    return render_page(
        "leakage.html",
        results=results,
        known_trials=trials(),
        exhibits=lambda kind: [each for each in shown if each.kind == kind],
    )


@pytest.mark.parametrize(
    ("algorithm", "blocks", "verdict", "words"),
    [
        ("ml-kem-512", counts(3, leak=1), "leak flagged", "depends on the secret key"),
        ("ml-kem-512", counts(3), "no leak found", "one instruction would have shown"),
        ("ml-kem-512", counts(3, 60, leak=9), "too few samples", "about 140, and there are 60"),
        ("ml-dsa-44", counts(3, leak=-9), "differs on public data: no key leak", "only public"),
        ("ml-dsa-44", counts(3), "no leak found", "only public data"),
        ("p256", counts(3, leak=-9), "differs on public data: no key leak", "off the curve"),
        ("x25519", counts(3, leak=-9), "leak flagged", "usable public keys"),
        ("ml-kem-512", "does-not-fit", "not measured", "does-not-fit: the heap is too small."),
        ("ml-kem-512", [], "not measured", "no valid sample"),
    ],
)
def test_verdicts_on_counts(load, algorithm, blocks, verdict, words):
    results = load({cell(algorithm): blocks, **CONTROLS})
    row, line = first(results)
    assert row["verdict"] == verdict
    assert f": {verdict}. " in line
    assert words in line
    assert problems(results) == []
    assert "cannot show cache effects" in leakage_exhibits(results)[0].table.note


@pytest.mark.parametrize(("n", "verdict"), [(400, "too few samples"), (2000, "leak flagged")])
def test_a_rare_early_exit_that_t_misses_is_never_passed(load, n, verdict):
    row, line = first(load({cell("ml-kem-512"): counts(3, n, leak=-9000, every=30)}))
    assert row["max_t"] < 10
    assert row["verdict"] == verdict
    assert "corrupted ones took another" in line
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
    assert "does vary" in line


@pytest.mark.parametrize(
    ("blocks", "verdict", "words"),
    [
        (times(1, 9_995), "too few samples", "needs about 10,000, and there are 9,995"),
        (times(1, 10_000), "no leak found", "µs would have been flagged"),
        (times(1, 500, leak=5), "leak flagged", "Corrupted less valid, in µs"),
        (counts(1, 10_000), "no leak found", "below the clock's step"),
    ],
)
def test_verdicts_on_times(load, blocks, verdict, words):
    row, line = first(load({cell("ml-kem-512", "host"): blocks}))
    assert row["verdict"] == verdict
    assert words in line
    assert "constant" not in line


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
    assert words in problem
    assert words in leakage_exhibits(results)[0].table.note


def test_missing_or_short_controls_are_a_caveat_and_no_failure(load):
    results = load({cell("ml-kem-512"): counts(3), cell("leaky-control"): counts(1, 20)})
    assert leakage_caveats(results) == [
        "On rv32, the leakage test is unchecked in the fast profile: the leaky control has too "
        "few samples and the constant-time control did not run.",
        "On rv32, there are too few samples for a leakage verdict in 1 cell. Run about 140 "
        "iterations.",
    ]
    assert set(leakage_caveats(results)) <= set(caveats(results))
    assert problems(results) == []


def test_sound_controls_need_no_caveat(load):
    assert leakage_caveats(load({cell("ml-kem-512"): counts(3), **CONTROLS})) == []


def test_the_page_and_the_csv_hold_every_kind_of_cell(load):
    results = load(
        {
            cell("ml-kem-512"): counts(3, leak=7),
            cell("ml-dsa-44"): "does-not-fit",
            cell("x25519"): [(np.array([True]), np.array([5]))],
            **CONTROLS,
            cell("ml-dsa-44", "<b>"): times(1, 500, leak=-40),
        }
    )
    page = section(results)
    assert page.count('<h2 id="leakage">') == 1
    assert page.count("<img") == 2
    assert "<b>" not in page
    assert page.count("Published: ESP32") == 6
    for words in ("20.06484", "0.12009", "−99.193%", "means of 100 runs", "Board <b> (host"):
        assert words in html.unescape(page)
    rows, text = list(leakage_rows(results)), io.StringIO()
    columns = [*results.manifest.schema.cell_columns, *LEAKAGE_COLUMNS]
    assert all(set(row) <= set(columns) for row in rows)
    write_csv(text, columns, rows)
    assert ",900000,900007,7,7,7,7,inf,uncropped,leak flagged,false," in text.getvalue()


def test_a_run_without_the_trial_shows_nothing(tmp_path):
    results = load_results(made_up_run(tmp_path / "run", {handshake("p256", "ed25519"): [1, 2]}))
    assert not section(results).strip()
    assert leakage_lines(results) == {}
