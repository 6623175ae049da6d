"""The pytest plugin, from a folder outside the checkout."""

import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import qrig
from support import cli
from support.lab import HANDSHAKES, PASSWORD, toml
from support.paths import ROOT
from support.reports import caveats, kinds

CAMPAIGN = HANDSHAKES | {"boots": 2, "matrix": {"kex": ["p256", "ml-kem-512"]}}
USERS_TESTS = """
import pytest

def test_mine(board, server):
    handshakes = board.measure(kex="P-256", sig="ecdsa", iterations=3)
    assert server.address == "127.0.0.1"
    assert [s["negotiated_kex"] for s in handshakes.samples] == ["p256"] * 3
    assert 0 < handshakes.median("heap_peak") < 60_000
    assert board.measure("pool", op="inject", size=64, iterations=2).samples[0]["size"] == 64

def test_time(board):
    assert board.measure("request", kex="none", iterations=3).median("time_us") > 0

@pytest.mark.qrig_hardware
def test_on_silicon(board):
    raise AssertionError
"""


def run_pytest(*arguments, **options):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *map(str, arguments)]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=590, check=False, **options
    )
    assert "Traceback" not in done.stdout + done.stderr
    return done


def campaign_with(lab, *budgets):
    text = toml(CAMPAIGN) + "".join(f"[[budgets]]\n{toml(budget)}" for budget in budgets)
    (file := lab.folder / "campaign.toml").write_text(text)
    return file


def junit(lab):
    cases = ElementTree.parse(lab.folder / "junit.xml").iter("testcase")
    return {case.get("name"): case for case in cases}


def properties(case):
    return {each.get("name"): each.get("value") for each in case.iter("property")}


def test_budgets_pass_and_fail_and_junit_carries_the_figures(lab):
    campaign = campaign_with(
        lab,
        {"median_ms": 5000, "failure_rate": 0, "heap_peak": 60_000},
        {"cells": "rv32/*/p256+*", "median_instructions": 1e6},
        {"cells": "sim/*/ml-kem-512", "heap_peak": 1000},
    )
    rig = lab.rig({"sim": lab.entry(lab.board()), "rv32": {"target": "rv32"}})
    done = run_pytest("--rig", rig, "--campaign", campaign, "--junitxml=junit.xml")
    assert (done.returncode, "2 failed, 2 passed" in done.stdout) == (1, True), done.stdout

    (folder,) = (lab.folder / "results").iterdir()
    assert f"Report: {folder}/report.html" in done.stdout
    assert (folder / "report.html").read_text().count(">broken<") == 2
    summary = cli.rows((folder / "summary.csv").read_text())
    for name, case in junit(lab).items():
        figures, failure = properties(case), case.find("failure")
        cost = "instructions" if figures["target"] == "rv32" else "time_us"
        key = (figures["board"], figures["kex"], cost)
        (row,) = (r for r in summary if (r["board"], r["kex"], r["metric"]) == key)
        assert float(figures[f"{cost}.median"]) == pytest.approx(float(row["median"]))
        assert float(figures[f"{cost}.ci_high"]) == pytest.approx(float(row["ci_high"]))
        assert figures["origin"].endswith("(emulated)" if cost == "instructions" else "(simulated)")
        broken = {("rv32", "p256"): "1,000,000", ("sim", "ml-kem-512"): "1,000"}.get(key[:2])
        assert (
            failure.text.rpartition("its budget of ")[2] if failure is not None else None
        ) == broken, name
    assert PASSWORD not in (lab.folder / "junit.xml").read_text()


def test_only_the_cells_that_k_selects_are_measured(lab):
    listed = run_pytest("--campaign", "quick", "--collect-only", "-q")
    assert "36 tests collected" in listed.stdout
    assert not (lab.folder / "results").exists()
    selection = "rv32 and handshake and ml-kem-512+ml-dsa-44"
    done = run_pytest("--campaign=quick", "-k", selection, "--qrig-iterations=3", "--qrig-out=run")
    assert (done.returncode, "1 passed, 35 deselected" in done.stdout) == (0, True), done.stdout
    assert [(s["board"], s["kex"]) for s in cli.exported("run")] == [("rv32", "ml-kem-512")] * 3
    assert "incomplete" not in kinds(caveats(lab.folder / "run"))


def test_xdist_gives_each_board_a_worker_and_all_of_them_one_folder(lab):
    (lab.folder / "test_mine.py").write_text(USERS_TESTS)
    names = ["a", "a-b"]
    rig = lab.rig({name: lab.entry(lab.board()) for name in names})
    done = run_pytest(
        "--rig", rig, "--campaign", campaign_with(lab), "-n", "auto", "-v", "--junitxml=junit.xml"
    )
    assert (done.returncode, "8 passed, 2 skipped" in done.stdout) == (0, True), done.stdout
    pairs = set(re.findall(r"\[(gw\d)\].*(?:::|board=)(a-b|a)[/\]]", done.stdout))
    assert (
        len(pairs) == len({worker for worker, _ in pairs}) == len({name for _, name in pairs}) == 2
    )
    (folder,) = (lab.folder / "results").iterdir()
    assert [sample["status"] for sample in cli.exported(folder)] == ["ok"] * 24
    records = json.loads((folder / "manifest.json").read_text())["boards"]
    assert [records[name]["mac"][-1] for name in names] == ["1", "2"]
    # Four cells, and what four tests of the user measured.
    assert sum("time_us.median" in properties(case) for case in junit(lab).values()) == 8


def test_users_tests_run_on_the_default_boards_and_hardware_tests_skip(lab):
    (lab.folder / "test_mine.py").write_text(USERS_TESTS)
    done = run_pytest("-rsf")
    assert "1 failed, 3 passed, 2 skipped" in done.stdout, done.stdout
    assert "needs a real board, and rv32 has target rv32" in done.stdout
    # The emulated board has no time to hold to a budget.
    assert "these samples have no 'time_us'" in done.stdout


def test_a_missing_board_fails_its_cells_with_the_cause(lab):
    rig = lab.rig({"gone": lab.entry(port="/dev/qrig-none"), "rv32": {"target": "rv32"}})
    done = run_pytest("--rig", rig, "--campaign", campaign_with(lab))
    assert "2 failed, 2 passed" in done.stdout
    assert "only 0 of 6 samples were taken: gone was given up: there is no port" in done.stdout


@pytest.mark.parametrize(
    ("budget", "cause"),
    [
        ({"cells": "handshak", "heap_peak": 1}, "matches no cell"),
        ({"cells": "rv32", "median_ms": 1}, "median_ms applies to none of its cells"),
        ({"failure_rate": 1}, "failure_rate: should be less than 1"),
        ({"cells": "rv32"}, "give a limit: median_ms"),
    ],
)
def test_a_budget_that_cannot_fail_is_refused(lab, budget, cause):
    with pytest.raises(qrig.InputError, match=cause):
        qrig.run_campaign(campaign_with(lab, budget))


def test_bad_input_is_a_usage_error(lab):
    done = run_pytest("--campaign", "quik")
    assert (done.returncode, "Did you mean 'quick'" in done.stderr) == (4, True)


def test_qrig_run_holds_to_the_same_budgets(lab):
    done = cli.qrig("run", campaign_with(lab, {"heap_peak": 1000}), "--board", "rv32")
    assert (done.returncode, "over its budget of 1,000" in done.stderr) == (1, True)


def test_many_failures_fail_a_cell_that_has_no_budget(lab):
    # The first retransmission would come too late, so every lost datagram is a failure.
    settings = {"iterations": 12, "boots": 1, "timeout_s": 0.2, "least_retry_ms": 1000}
    tables = {"matrix": {"network": "bad"}, "networks": {"bad": {"loss_percent": 8}}}
    campaign = lab.write("campaign.toml", settings | tables)
    done = run_pytest("--campaign", campaign, "-k", "host", "--qrig-seed=1")
    assert (done.returncode, "over the default budget" in done.stdout) == (1, True), done.stdout


def test_in_the_checkout_a_campaign_replaces_the_projects_own_tests():
    done = run_pytest("--campaign=quick", "--collect-only", "-q", cwd=ROOT)
    sources = {line.partition("::")[0] for line in done.stdout.splitlines() if "::" in line}
    assert sources == {"qrig-campaign-quick", "tests/lab/test_real_boards.py"}


def test_the_checks_for_real_boards_hold_on_a_simulated_one(lab):
    source = (ROOT / "tests/lab/test_real_boards.py").read_text()
    (lab.folder / "test_real.py").write_text(source.replace("pytest.mark.qrig_hardware", "[]"))
    done = run_pytest("--rig", lab.rig({"sim": lab.entry(lab.board())}))
    assert (done.returncode, "4 passed" in done.stdout) == (0, True), done.stdout
