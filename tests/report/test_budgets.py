"""What makes a run, or a cell's test, fail."""

import json

import pytest

import qrig
from qrig.report.results import load_results
from support.reports import caveats, data_of, kinds, problems
from support.runs import edit_manifest, handshake, made_up_run

CELL = handshake("ml-kem-512", "ml-dsa-44")


def results_of(folder, failures, *budgets):
    run = made_up_run(folder, {CELL: failures + [100] * (20 - len(failures))})
    run.manifest.campaign["budgets"] = budgets
    return load_results(run)


@pytest.mark.parametrize(
    ("failures", "budgets", "complaint"),
    [
        (2, [], None),
        (3, [], (0.15, 0.1, True)),
        (16, [{"median_instructions": 200}], (0.8, 0.1, True)),
        (16, [{"cells": "p256", "failure_rate": 0.9}], (0.8, 0.1, True)),
        (16, [{"failure_rate": 0.9}], None),
        (1, [{"failure_rate": 0}], (0.05, 0, False)),
    ],
)
def test_a_tenth_may_fail_unless_the_campaign_says_otherwise(
    tmp_path, failures, budgets, complaint
):
    found = problems(results_of(tmp_path, ["timeout"] * failures, *budgets))
    assert kinds(found) == ["over-budget"] * bool(complaint)
    for each in found:
        assert (each.data["cell"], each.data["limit_name"]) == (CELL, "failure_rate")
        assert tuple(map(each.data.get, ("found", "limit", "is_default"))) == complaint
        assert "failure_rate is {}, over ".format(*complaint) in each.text


@pytest.mark.parametrize("status", ["wrong-group", "wrong-result", "bad-entropy"])
def test_no_budget_allows_a_wrong_result(tmp_path, status):
    results = results_of(tmp_path, [status], {"failure_rate": 0.9})
    (problem,) = problems(results)
    assert problem.text == f"{CELL.name} gave 1 wrong result: {status}: because {status}"
    assert data_of(caveats(results), "wrong-results") == {"cells": [CELL]}


def test_a_wrong_result_in_a_warm_up_fails_too(tmp_path):
    run = made_up_run(tmp_path, {CELL: [100] * 5})
    sample = json.loads(run.samples.read_text().splitlines()[0])
    run.warmups.write_text(json.dumps(sample | {"status": "bad-entropy"}) + "\n")
    (problem,) = problems(load_results(run))
    assert (problem.kind, problem.data) == ("wrong-result", {"cell": CELL})


def test_a_users_test_gets_no_figure_from_beside_a_wrong_result(tmp_path):
    samples = {"status": "ok", "time_us": 1}, {"status": "bad-entropy", "error": "all alike"}
    with pytest.raises(qrig.QrigError, match="a result was wrong: bad-entropy"):
        qrig.Measurement(samples, "time_us", tmp_path).median("time_us")


def test_the_95th_percentile_the_heap_needed_and_flash_have_budgets(tmp_path):
    run = made_up_run(
        tmp_path, {handshake("p256", "ml-dsa-44"): [100] * 18 + [200] * 2}, heap_needed=5000
    )
    kept = {
        "median_instructions": 100,
        "p95_instructions": 200,
        "heap_needed": 5000,
        "flash_bytes": 900,
    }
    edit_manifest(
        run, boards=lambda boards: setattr(boards["rv32"].images["fast"], "flash_bytes", 900)
    )
    for less, broken in ((0, []), (1, sorted(kept))):
        budget = {name: limit - less for name, limit in kept.items()}
        edit_manifest(
            run, campaign=lambda campaign, budget=budget: campaign.update(budgets=[budget])
        )
        assert sorted(each.data["limit_name"] for each in problems(run.path)) == broken
