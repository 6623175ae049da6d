"""What a report says before anything is unfolded."""

import re

import pytest

import qrig
from qrig.report import glance, published
from qrig.report.plots.forest import Point
from qrig.report.results import load_results
from support.reports import answer, exhibits
from support.runs import about, handshake, made_up_run

QUANTUM, CLASSICAL = handshake("ml-kem-512", "ml-dsa-44"), handshake("p256", "ecdsa-p256")
UNSTEADY = [mean for mean in (1000, 30_000, 900, 1200, 800) for _ in range(4)]


def opening(run):
    return qrig.write_report(run.path).read_text().partition('<details class="section"')[0]


def test_one_picture_of_the_steadiest_board_comes_first(tmp_path):
    costs = {cell.but(board="noisy"): UNSTEADY for cell in (QUANTUM, CLASSICAL)}
    run = made_up_run(tmp_path, costs | {QUANTUM: about(10_000), CLASSICAL: about(20_000)})
    assert glance.steadiest_first(load_results(run)) == ["rv32", "noisy"]
    shown = opening(run)
    assert re.findall(r'<img .* alt="(Board \w+)', shown) == ["Board rv32"]
    assert "<table" not in shown


def test_a_margin_that_may_be_nothing_gets_no_figure(tmp_path):
    run = made_up_run(tmp_path, {QUANTUM: about(3000), CLASSICAL: UNSTEADY})
    (margins,) = (each.text for each in answer(run, "rv32") if each.kind == "margins")
    assert margins == "That is not surely less than the next, P-256 + ECDSA P-256."


def test_a_dearer_configuration_is_no_negative_saving(tmp_path):
    run = made_up_run(tmp_path, {QUANTUM: [255] * 20, CLASSICAL: [100] * 20})
    (savings,) = exhibits(run, "savings")
    assert savings.table.rows[0].fields[1] == "155.00% more"


@pytest.mark.parametrize(
    ("stated", "interval", "verdict"),
    [
        ("0.72", (0.7, 0.8), "reproduced"),
        ("0.72", (0.4, 0.5), "same direction"),
        ("0.72", (1.2, 1.24), "reversed"),
        ("0.72", (0.6, 1.01), "cannot tell"),
        ("+117.1%", (2.1, 2.3), "reproduced"),
        ("−9.1%", (0.985, 0.995), "same direction"),
        ("−9.1%", (1.08, 1.1), "reversed"),
    ],
)
def test_verdicts_on_published_ratios(stated, interval, verdict):
    figure = published.Figure(what="", stated=[stated], over={"kex": "p256"})
    assert figure.verdict(Point(sum(interval) / 2, interval)) == verdict


def test_a_reversed_claim_is_named_in_the_opening(tmp_path):
    costs = {
        cell: [{"instructions": each, "first_response_instructions": each} for each in about(mean)]
        for cell, mean in ((QUANTUM, 12_200), (CLASSICAL, 10_000))
    }
    assert re.search(r"Reversed .* is 1\.2\d\d .* has 0\.37", opening(made_up_run(tmp_path, costs)))
