import numpy as np
import pytest

from qrig.core.capabilities import Capabilities
from qrig.core.networks import Network
from qrig.report.publication import write_files
from qrig.report.results import load_results
from support.reports import data_of, exhibits, kinds
from support.runs import handshake, made_up_run

QUANTUM, CLASSICAL = handshake("ml-kem-512", "ml-dsa-44"), handshake("p256", "ecdsa-p256")


def results_of(folder, by_loss, *, timed=True, lost=1, boots=5):
    """`by_loss` gives post-quantum's costs, or their centre. Classical's centre is 100,000."""
    chance, costs = np.random.default_rng(1), {}
    for loss, ours in by_loss.items():
        for cell, cost in ((QUANTUM, ours), (CLASSICAL, 100_000)):
            drawn = cost if isinstance(cost, list) else list(chance.normal(cost, 1000, 20))
            costs[cell.but(network=f"loss-{loss}")] = drawn
    run = made_up_run(folder, costs, boots=boots, relay_lost=lost)
    run.manifest.networks = {f"loss-{n}": Network(delay_ms=10, loss_percent=n) for n in by_loss}
    if timed:
        board = run.manifest.boards["rv32"]
        board.cost, board.target, board.emulated = "time_us", "host", False
        board.capabilities = Capabilities(runs_linux=True)
        run.samples.write_text(run.samples.read_text().replace("instructions", "time_us"))
    return load_results(run)


def crossover(results, board):
    (found,) = exhibits(results, "crossover", board=board)
    return found


def outcomes(found):
    return [row.fields[4] for rows in found.table.groups.values() for row in rows]


@pytest.mark.parametrize(
    ("by_loss", "kind", "verdicts"),
    [
        (
            {10: 200_000, 0: 90_000, 5: 120_000, 1: 100_000},
            "crossover",
            {"0%": "faster", "1%": "cannot tell", "5%": "slower", "10%": "slower"},
        ),
        ({0: 110_000, 5: 120_000}, "always-behind", {"0%": "slower", "5%": "slower"}),
        ({0: 100_000, 5: 120_000}, "behind-by", {"0%": "cannot tell", "5%": "slower"}),
        ({0: 90_000, 5: 100_000}, "never-shown-behind", {"0%": "faster", "5%": "cannot tell"}),
        ({0: 110_000, 5: 90_000}, "no-single-crossover", {"0%": "slower", "5%": "faster"}),
    ],
)
def test_the_finding_claims_what_the_verdicts_do(tmp_path, by_loss, kind, verdicts):
    finding, scope = crossover(results_of(tmp_path, by_loss), "rv32").findings
    assert (finding.kind, finding.data["outcomes"]) == (kind, verdicts)
    assert ("falls behind between 0% and 5%" in finding.text) == (kind == "crossover")
    assert "not a microcontroller's crossover" in scope.text


def test_failing_does_not_make_a_side_faster(tmp_path):
    found = crossover(
        results_of(tmp_path, {5: [80_000, "timeout"] * 10, 9: ["timeout"] * 20}), "rv32"
    )
    assert outcomes(found) == ["masked by failures"] * 2
    assert data_of(found.findings, "completed")["counts"]["loss-5"] == ["10 of 20", "20 of 20"]


def test_nor_does_luck_on_a_lossy_network(tmp_path):
    found = crossover(results_of(tmp_path, {0: 80_000, 1: 80_000}, lost=0), "rv32")
    assert outcomes(found) == ["faster", "too few losses"]


def test_one_boot_decides_nothing(tmp_path):
    assert outcomes(crossover(results_of(tmp_path, {0: 80_000}, boots=1), "rv32")) == [
        "cannot tell"
    ]


def test_instructions_give_no_crossover(tmp_path):
    found = crossover(results_of(tmp_path, {0: 80_000, 5: 200_000}, timed=False), "rv32")
    assert (found.plot, "Post-quantum is" in found.table.columns) == (None, False)
    assert kinds(found.findings) == ["no-crossover-in-time"]


def test_a_paper_gets_the_plot_the_sentences_and_the_networks(tmp_path):
    results = results_of(tmp_path / "run", {0: 90_000, 5: 120_000, 50: ["timeout"] * 20})
    names = {path.name for path in write_files(results, tmp_path, 3.5)}
    assert {"rv32-crossover.pdf", "rv32-crossover.tex", "networks.md"} <= names
    assert "falls behind between" in (tmp_path / "rv32-crossover-findings.md").read_text()
