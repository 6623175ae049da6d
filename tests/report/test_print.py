"""Figures and tables as they come out on a two-column page."""

import re

import pytest
from matplotlib.text import Text

import qrig
from qrig.core.widths import COLUMN, inches
from qrig.report import publication
from qrig.report.plots import canvas
from qrig.report.results import load_results
from qrig.store.run_folder import open_run
from support.latex import typeset
from support.paths import DATA, ROOT
from support.runs import about, handshake, made_up_run

EXAMPLE = ROOT / "results/example"


def texts_in(figure):
    """Those that are drawn. An axis keeps labels for ticks that are out of its range."""
    figure.draw_without_rendering()
    axes = [axis for each in figure.axes for axis in (each.xaxis, each.yaxis)]
    every = {tick.label1 for axis in axes for tick in (*axis.majorTicks, *axis.minorTicks)}
    unused = every - {tick.label1 for axis in axes for tick in axis._update_ticks()}
    return [t for t in figure.findobj(Text) if t.get_text() and t.get_visible() and t not in unused]


@pytest.mark.parametrize(
    "run", [EXAMPLE, *sorted(DATA.glob("*/runs/[pqt]*"))], ids=lambda path: path.name
)
def test_every_figure_fits_a_column_with_text_of_7_points(run):
    results = load_results(open_run(run)).in_campaign_order()
    board = next(iter(results.manifest.boards))
    plots = publication.figures(results.only([f"{board}/*"]))
    assert plots
    for name, plot in plots.items():
        for piece in canvas.fitted(plot, COLUMN, 7.5):
            figure = canvas.as_figure(piece, COLUMN)
            texts = texts_in(figure)
            assert (figure.get_figwidth(), figure.get_suptitle()) == (COLUMN, "")
            assert figure.get_figheight() <= 7.5
            assert min(text.get_fontsize() for text in texts) >= 7
            assert f"Board {board}" in figure.get_supxlabel()
            whole = figure.bbox.padded(2)
            cut = [
                t
                for t in texts
                if not all(whole.contains(*c) for c in t.get_window_extent().corners())
            ]
            assert (name, cut) == (name, [])


def test_a_selection_typesets_with_no_scaling_and_says_how_it_was_measured(tmp_path):
    only = ["rv32/*+verify/*/fast", "rv32/*/none/*/fast"]
    files = {path.name: path for path in qrig.write_for_paper(EXAMPLE, tmp_path, only=only)}
    assert not any(name.startswith("host") for name in files)
    assert not any("resizebox" in path.read_text() for path in tmp_path.glob("*.tex"))
    text = " ".join(typeset(tmp_path).split())
    assert "Overfull" not in (tmp_path / "all.log").read_text(errors="replace")
    assert "unverified" not in files["rv32-handshake-table.md"].read_text()
    assert "Valid samples of each cell: 25, over 5 boots." in text
    caption = files["rv32-handshake-grid-figure.tex"].read_text()
    assert re.search(r"wolfSSL 5\.\d+.*gcc.* \d+\.\d+", caption)


def test_the_one_table_has_even_decimals_the_chosen_columns_and_the_campaigns_order(tmp_path):
    costs = {
        handshake("p256", "ecdsa-p256"): about(93_800_000),
        handshake("p256", "ml-dsa-44"): about(6_000_000),
    }
    run = made_up_run(tmp_path, costs, heap_peak=30_000, tx_bytes=500).path
    qrig.write_for_paper(run, columns="heap, cost,sent", width="page")
    lines = (run / "paper/rv32-handshake-table.md").read_text().splitlines()
    assert lines[2] == "| Configuration | Heap | Mean | Sent |"
    assert re.fullmatch(
        r"\| P-256 \+ ECDSA P-256, verified \| 30,000 \| 93\.\d\d \| 500 \|", lines[5]
    )
    assert re.fullmatch(
        r"\| P-256 \+ ML-DSA-44, verified \| 30,000 \| [56]\.\d\d \| 500 \|", lines[6]
    )
    for name in ("rv32-handshake-cost", "rv32-answer"):
        labels = qrig.plot(run, name, width="page").axes[0].get_yticklabels()
        assert ["ECDSA" in label.get_text() for label in labels] == [True, False]


def test_widths():
    assert [inches(each) for each in ("Page", "127 mm", "12,7cm", 5)] == pytest.approx([7, 5, 5, 5])
    for width in ("85", "1in", "wide", float("nan")):
        with pytest.raises(qrig.InputError, match="--width"):
            inches(width)
