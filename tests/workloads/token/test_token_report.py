"""What the report, the terminal and comparisons make of the token trial."""

import csv
import html
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import qrig as api
from qrig.cli.summary import print_summary
from qrig.core.widths import COLUMN
from qrig.report import latex
from qrig.report.compare.diff import find
from qrig.report.compare.matching import Side
from qrig.report.compare.views import markdown
from qrig.report.results import load_results
from qrig.store.run_folder import open_run
from qrig.workloads.token.report.sizes import serial_ms
from support.latex import typeset
from support.reports import answer, data_of, exhibits, problems, rows_in
from workloads.token.token_runs import token_run


def shown(run, kind, board):
    return next(iter(exhibits(run, kind, board=board)), None)


def rows_of(exhibit, heading=""):
    return {row.fields[0]: row.fields[1:] for row in exhibit.table.groups[heading]}


def first_figure(field):
    return float(field.split()[0].replace(",", ""))


def signing_ram(run, board):
    found = (each.data for each in answer(run, board) if each.kind == "signing-ram")
    return {each["algorithm"]: (each["heap"], each["static"], each["most"]) for each in found}


def page_of(run):
    text = re.sub(r'src="data:[^"]*"', "", api.write_report(run.path).read_text())
    return " ".join(html.unescape(text[text.index("<body>") :]).split())


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return token_run(tmp_path_factory.mktemp("token"))


@pytest.fixture(scope="module")
def page(run):
    return page_of(run)


def test_the_page_opens_with_a_login_and_says_nothing_of_other_trials(page):
    opening = page[page.index('id="cost-of-a-login"') : page.index("All trials")]
    assert "What a login with a token costs" in opening
    assert re.search(r"A login takes 10\.\d\d ms \([\d.]+ to [\d.]+\) with ML-DSA-87", opening)
    assert not re.search("DTLS|CoAP|UDP|datagram|ChaCha|cheapest|rimitive|nergy|budget", page)
    assert set(re.findall(r'href="#([\w-]+)"', page)) <= set(re.findall(r'id="([\w-]+)"', page))


def test_the_heap_is_the_one_that_the_token_was_given(page):
    assert "Heap for the token: 147,456 bytes" in page
    assert "107,520" not in page


def test_each_operation_has_its_mean_and_interval(run):
    timed, counted = (shown(run, "operations", board) for board in ("host", "rv32"))
    assert timed.table.columns[1:4] == ["Key generation", "Unlocking", "Signing"]
    for exhibit, scale in ((timed, 1), (counted, 10)):
        fields = rows_of(exhibit)["Falcon-1024"]
        expected = [scale * each for each in (60, 3, 12, 1.3, 18)]
        assert list(map(first_figure, fields)) == pytest.approx(expected, rel=0.01)
        assert all("±" in field for field in fields)
    assert counted.table.caption.endswith("in million instructions")


def test_the_steps_add_up_and_only_a_timed_board_has_them(run):
    exhibit = shown(run, "login-steps", "host")
    (bars,) = exhibit.plot.panels.values()
    assert [sum(bar.steps.values()) for bar in bars] == pytest.approx([b.whole for b in bars])
    signing = map(first_figure, rows_of(exhibit)["Signing"])
    assert list(signing) == pytest.approx([4, 12, 1], rel=0.01)
    assert rows_of(shown(run, "board-share", "host"), "Login")["ML-DSA-87"][-1] == "25.0%"
    assert not shown(run, "login-steps", "rv32")
    assert not shown(run, "board-share", "rv32")


def test_the_ram_for_signing_is_stated_with_its_parts(run):
    assert signing_ram(run, "rv32")["Falcon-1024"] == (140_000, 50_000, 140_700)
    memory = rows_of(shown(run, "token-memory", "rv32"), "Falcon-1024")
    assert memory["Signing"] == ["6,000", "139,900", "140,000", "50,000", "190,000"]
    assert signing_ram(run, "host") == {}


def test_static_ram_that_holds_the_heap_is_not_added_to_it(tmp_path):
    run = token_run(tmp_path, ["esp32"], ["sign"])
    assert signing_ram(run, "esp32")["Falcon-1024"] == (140_000, None, 140_000)
    assert "RAM in all" not in shown(run, "token-memory", "esp32").table.columns


def test_no_ram_is_stated_for_a_signing_that_ran_out_of_room(tmp_path):
    def status(cell, iteration):
        is_short = {"falcon-1024": True, "ml-dsa-87": iteration == 3}.get(cell.algorithm)
        return "does-not-fit" if is_short else None

    run = token_run(tmp_path, ["rv32"], ["sign"], status)
    found = answer(run, "rv32")
    assert data_of(found, "cost")["blank"] == {"Falcon-1024": "does not fit"}
    short = next(each.data for each in found if each.kind == "out-of-room")
    assert short == {"algorithm": "ML-DSA-87", "count": 1, "heap": 147_456}
    assert list(signing_ram(run, "rv32")) == ["ECDSA P-384"]
    assert rows_of(shown(run, "operations", "rv32"))["Falcon-1024"] == ["does not fit"]
    assert page_of(run).count('aria-label="Board rv32 (emulated): operations with no figure') == 1
    assert not problems(load_results(run))


@pytest.mark.parametrize("failure", ["timeout", "check-does-not-fit"])
def test_a_run_with_no_valid_sample_still_has_a_report(tmp_path, failure):
    run = token_run(tmp_path, ["host"], ["login"], lambda *_: failure, iterations=1)
    assert "No operation of the token has a valid sample." in page_of(run)
    assert bool(problems(load_results(run))) == (failure == "timeout")


def test_a_size_that_varies_shows_its_range(run):
    sizes = rows_of(shown(run, "objects", "host"))
    assert sizes["ML-DSA-87"][:4] == ["2,592", "4,896", "4,627", "7,500"]
    assert sizes["Falcon-1024"][2] == "1,270.0 (1,268 to 1,272)"


def test_the_serial_link_is_labelled_as_calculated(run):
    exhibit = shown(run, "serial-link", "rv32")
    assert "calculated, not measured" in exhibit.table.caption
    assert rows_of(exhibit, "Login")["ML-DSA-87"] == ["40", "12,327", "1,070", "2,140"]


@given(st.integers(0, 3600))
def test_the_link_carries_11520_bytes_a_second(seconds):
    assert serial_ms(11_520 * seconds) == pytest.approx(1000 * seconds)


def test_published_figures_keep_their_hardware_their_drafts_and_their_faults(run):
    signing = shown(run, "published-signing", "rv32")
    called, name, hardware, theirs, ours = rows_in(signing)[0]
    assert name == "ML-DSA-87"
    assert (called, hardware[:8], theirs) == ("Dilithium-5 (draft)", "ESP32-S3", "0.196 s")
    assert "million instructions" in ours
    assert "cannot be compared with times" in signing.table.note
    assert [row[1] for row in rows_in(signing)] == ["ML-DSA-87", "ECDSA P-384"]
    sizes = shown(run, "published-objects", "host")
    assert rows_in(sizes)[0] == ["Public key", "ML-DSA-87", "2,952", "2,592"]
    assert "transposed" in sizes.table.note
    assert "The unit cannot be right" in shown(run, "published-desktop", "").table.note


def test_algorithms_are_paired_within_an_operation(run, page):
    with run.pairs.open() as file:
        pairs = [row for row in csv.DictReader(file) if row["board"] == "host"]
    assert len(pairs) == 3 * 5
    wanted = {"op": "sign", "algorithm": "falcon-1024", "against_algorithm": "ml-dsa-87"}
    (pair,) = (row for row in pairs if wanted.items() <= row.items())
    assert float(pair["ratio"]) == pytest.approx(3, rel=0.02)
    assert "Which algorithms differ" in page


def test_every_table_can_be_typeset(run, tmp_path):
    shown = exhibits(load_results(run))
    assert len({(each.kind, each.board, each.topic) for each in shown}) == len(shown)
    for number, each in enumerate(shown):
        (tmp_path / f"t{number}.tex").write_text(latex.table(each.table, f"t{number}", COLUMN))
    assert "0.196 s" in typeset(tmp_path)


def test_the_terminal_has_the_operations_and_the_answer(run, capsys):
    print_summary(run.path)
    printed = " ".join(capsys.readouterr().out.split())
    assert printed.count("the token's operations") == 2
    assert "ML-DSA-87 signs within 80,000 bytes of RAM" in printed


def test_a_comparison_names_each_operation_and_a_change_of_heap(run, tmp_path):
    manifest = token_run(tmp_path).manifest.model_dump(mode="json")
    manifest["boards"]["rv32"]["images"]["fast:token"]["heap"] = 200_000
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    sides = (
        Side.of(name, folder, load_results(open_run(folder)), [])
        for name, folder in (("base", run.path), ("new", tmp_path))
    )
    text = markdown(find(*sides, None, None, None))
    assert "30 cells compared: 30 equivalent" in text
    assert "| Falcon-1024, login |" in text
    assert "| images' own heap | 147456 | 200000 |" in text
