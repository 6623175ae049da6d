"""A workload with no report code, or one that is not installed."""

import numpy as np
import pytest

import qrig
from qrig.cli.summary import print_summary
from qrig.core.cell import Cell
from qrig.core.trial import METERED, Column, Dimension, Metric, Trial
from qrig.store.run_folder import open_run
from support.cli import rows
from support.reports import caveats, data_of, exhibits, problems, rows_in
from support.runs import made_up_run

SORT = Trial(
    name="sort",
    workload="sorting",
    title="Sorting <lists>",
    span="One call.",
    dimensions=(Dimension("method", in_configuration=True), Dimension("length", "whole")),
    metrics=(*METERED, Metric("swaps", "Swaps"), Metric("setup_us", "Set-up", "µs")),
    columns=(Column("pivot", is_label=True),),
)


def cell(method, length=8, **own):
    own = {"profile": "stock", **own}
    return Cell(board="rv32", target="rv32", trial=SORT, method=method, length=length, **own)


def sort_run(folder, slowdown=1):
    chance = np.random.default_rng(1)
    means = {cell("heap"): 300 * slowdown, cell("quick"): 100, cell("quick", 64): 900}
    means[cell("quick", profile="o2", base_profile="stock")] = 50
    costs = {each: list(chance.normal(mean, 1, 20)) for each, mean in means.items()}
    costs[cell("heap", 64)] = ["does-not-fit"] * 20
    sizes = {"heap_peak": 64, "heap_needed": 80, "stack_peak": 32}
    run = made_up_run(folder, costs, swaps=7 * slowdown, setup_us=5000, pivot="first", **sizes)
    board = run.manifest.boards["rv32"]
    board.images = {
        f"{profile}:sorting": image.model_copy(update={"flash_bytes": 1000 * len(profile)})
        for profile, image in board.images.items()
    }
    run.save_manifest()
    return open_run(folder)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return sort_run(tmp_path_factory.mktemp("sort"))


def only(run, kind):
    (exhibit,) = exhibits(run, kind)
    return exhibit


def test_cells_are_named_grouped_and_ranked_by_their_dimensions(run):
    groups = only(run, "cost").table.groups
    assert {heading: [row.fields[0] for row in found] for heading, found in groups.items()} == {
        "length 8, stock profile": ["quick", "heap"],
        "length 64, stock profile": ["quick"],
        "length 8, o2 profile": ["quick"],
    }
    ((dearer, cheaper, _, verdict, _),) = rows_in(only(run, "pairs"))
    assert (dearer, cheaper, verdict) == ("heap", "quick", "different")


def test_memory_sizes_other_metrics_and_absences_are_shown(run):
    assert rows_in(only(run, "memory"))[0] == ["heap", "32", "64", "80", "yes"]
    assert [row[:2] for row in rows_in(only(run, "sizes"))] == [
        ["sorting", "5,000"],
        ["sorting", "2,000"],
    ]
    metrics = only(run, "metrics")
    assert metrics.table.columns[1:] == ["Swaps", "Set-up, ms", "pivot"]
    assert rows_in(metrics)[0][1:] == ["7", "5.000 (all equal)", "first"]
    assert rows_in(only(run, "absences"))[0][:3] == ["heap", "length 64", "does not fit"]
    assert problems(run) == []
    assert data_of(caveats(run), "not-installed") == {"trial": "sort"}


def test_profiles_are_compared(run):
    exhibit = only(run, "profiles")
    assert data_of(exhibit.findings, "profile")["verdicts"] == {"cheaper": 1}
    assert rows_in(exhibit)[0][-1] == "−3,000"


def test_the_page_the_terminal_and_the_files_agree(run, capsys):
    caption = only(run, "cost").table.caption
    page = qrig.write_report(run.path).read_text()
    assert (caption in page, "Sorting &lt;lists&gt;" in page, "<img" in page) == (True,) * 3
    print_summary(run.path)
    assert caption in capsys.readouterr().out
    files = {path.name: path for path in qrig.write_for_paper(run.path)}
    assert caption in files["rv32-sort-cost.md"].read_text()
    (pair,) = rows(run.pairs.read_text())
    assert (pair["method"], pair["against_method"]) == ("heap", "quick")


@pytest.mark.parametrize("metric", [None, "swaps"])
def test_the_gate_judges_any_of_its_metrics(run, tmp_path, metric):
    found = qrig.compare(run.path, sort_run(tmp_path, 2).path, fail_above=5, metric=metric)
    table = found.table().query("regression")
    assert list(table.method) == (["heap"] if metric is None else ["heap", *["quick"] * 3])
    assert list(table.ratio) == pytest.approx([2] * len(table), rel=0.01)
    assert "heap, length 8" in found.html()
