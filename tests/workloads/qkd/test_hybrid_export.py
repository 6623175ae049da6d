import pytest

from qrig import InputError
from qrig.tools.importing.folder import write_run
from support.cli import rows
from support.importing import export_text, imported, resaved
from support.reports import answer
from workloads.qkd.hybrid_runs import CELLS, hybrid_run


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    def extra(cell, iteration):
        return {"fallback": cell.combiner == "xor" and iteration == 0}

    return hybrid_run(tmp_path_factory.mktemp("hybrid"), extra=extra, iterations=5)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        dict.fromkeys(("tls", "negotiated_tls"), lambda text: text.replace(".", ",")),
        {"tls": "{}0E+00".format},
        {"tls": "{}0".format, "negotiated_tls": "TLSv{}".format},
        dict.fromkeys(("nodelay", "combiner", "qkd_source", "status", "sig"), str.upper),
        {"nodelay": {"true": "WAHR", "false": "FALSCH"}.get},
    ],
)
def test_an_export_comes_back_as_the_same_cells(run, changes):
    found = imported(resaved(run, changes))
    assert found.manifest.cells == CELLS
    assert [row | {"imported_from": ""} for row in found.rows] == rows(export_text(run))


def test_an_import_gives_the_same_answer_but_knows_no_key_rate(run, tmp_path):
    header, *lines = export_text(run).splitlines(keepends=True)
    (tmp_path / "export.csv").write_text("".join([header, *reversed(lines)]))
    again, _ = write_run([tmp_path / "export.csv"], tmp_path / "run")
    before, after = (answer(each, "host") for each in (run, again))
    assert [each.text for each in after[:-1]] == [each.text for each in before[:-1]]
    assert (after[-1].kind, after[-1].data) == ("capacity", {"key_rate": None})
    assert "simulated" in after[-1].text


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        (
            {"tls": lambda _: "01. Mär"},
            "is none of the hybrid's: 1.2, 1.3. If a spreadsheet made a date",
        ),
        ({"nodelay": lambda _: ""}, "the row has no .*nodelay"),
        ({"combiner": lambda _: "and"}, "is none of the hybrid's: none, concatenate, xor"),
        ({"status": lambda _: "ok"}, "combiner is 'xor' and negotiated_combiner is 'none'"),
    ],
)
def test_a_row_that_would_be_mislabelled_is_refused(run, changes, complaint):
    with pytest.raises(InputError, match=complaint):
        imported(resaved(run, changes))
