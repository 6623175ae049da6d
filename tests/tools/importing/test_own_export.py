import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qrig import InputError
from qrig.core.schema import installed_schema
from qrig.store.export import write_csv
from qrig.store.run_folder import open_run
from support.importing import BENCH_CSV, columns, export_text, imported, serial_log
from support.paths import DATA

RUN = DATA / "two-boards"
EXPORT = export_text(open_run(RUN))
HEADER = "board,target,trial,profile,boot,block,iteration,status,time_us\n"


def table(*times):
    return HEADER + "".join(f"b,host,pool,fast,1,0,{i},ok,{time}\n" for i, time in enumerate(times))


def resaved(change=str, delimiter=";", order=1):
    out = io.StringIO()
    lines = [[change(field) for field in row[::order]] for row in csv.reader(io.StringIO(EXPORT))]
    csv.writer(out, delimiter=delimiter).writerows(lines)
    return out.getvalue()


def grouped(marks):
    def change(field):
        if not re.fullmatch(r"\d+(\.\d+)?", field):
            return {"true": "TRUE", "false": "FALSE"}.get(field, field)
        return f"{float(field):,}".removesuffix(".0").translate(str.maketrans(",.", marks))

    return change


@pytest.mark.parametrize(
    "saved",
    [
        EXPORT,
        EXPORT.rstrip(),
        EXPORT.encode("utf-8-sig"),
        resaved(delimiter="\t").encode("utf-16"),
        ("sep=;\nRésultats\n\n" + resaved(order=-1) + ";;;\n").encode("cp1252"),
        resaved(grouped(".,")),
        resaved(grouped("\xa0,")),
        resaved(grouped(",."), ","),
        EXPORT.replace("\n", ",,\n\n"),
    ],
    ids=lambda _: "",
)
def test_an_export_comes_back_the_same(saved):
    assert imported(saved).text.replace("qrig-export", "") == EXPORT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_name_is_the_same_in_any_encoding_however_late_it_comes(encoding):
    rows = [f"{board},host,request,fast,ok,5,{'x' * 3000}\n" for board in [*"a" * 100, "Gerät"]]
    result = imported(
        f"board,target,trial,profile,status,time_us,more\n{''.join(rows)}".encode(encoding)
    )
    assert list(result.manifest.boards) == ["a", "Gerät"]
    assert ("Windows-1252" in result.notes) == (encoding == "cp1252")


TEXTS = st.text("=+-@' ,;\"\n\r\tx1.é", max_size=6)
NUMBERS = st.integers(-(10**9), 10**9) | st.floats(-1e9, 1e9)


@given(st.lists(st.tuples(TEXTS, TEXTS | NUMBERS, st.floats(0, 1e12)), min_size=1, max_size=4))
def test_any_values_come_back_the_same(values):
    start = {"board": "=b", "target": "host", "trial": "pool", "profile": "fast", "status": "ok"}
    start |= {"boot": 3, "block": 2, "rssi_dbm": -60, "imported_from": "elsewhere"}
    samples = [
        {**start, "iteration": 9 - i, "error": error, "@more": more, "time_us": time}
        for i, (error, more, time) in enumerate([("", "x", 1), *values])
    ]
    out = io.StringIO()
    write_csv(out, [*installed_schema().columns, "@more"], samples)
    result = imported(out.getvalue())
    assert result.text == out.getvalue()
    assert list(result.manifest.boards) == ["=b"]


@pytest.mark.parametrize("original", [serial_log(), BENCH_CSV], ids=["log", "bench"])
def test_a_second_import_still_knows_what_a_handshake_spans(original):
    first = imported(original)
    second = imported(first.text)
    assert second.text == first.text
    [before], [after] = first.manifest.boards.values(), second.manifest.boards.values()
    assert (after.handshake_ends, after.meaning) == ("first_response", before.meaning)


@pytest.mark.parametrize(
    ("target", "cost", "nature"),
    [("RV32", "instructions", (True, False)), ("simulated", "time_us", (False, True))],
)
def test_a_board_keeps_its_nature(target, cost, nature):
    board = imported(table(5).replace("host", target).replace("time_us", cost)).manifest.boards["b"]
    assert (board.cost, (board.emulated, board.simulated)) == (cost, nature)


def test_iterations_that_start_again_are_numbered_on():
    result = imported(table(5, 6) + "b,host,pool,fast,2,1,0,ok,7\n")
    assert columns(result, "boot", "iteration") == [("1", "0"), ("1", "1"), ("2", "2")]


def test_a_cut_last_row_is_left_out():
    result = imported(EXPORT[:-40])
    assert result.rows == imported(EXPORT).rows[:-1]
    assert "is cut short" in result.notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table(1, -2), "line 3: time_us '-2' is negative"),
        (table("nan"), "line 2: time_us 'nan' is not a finite"),
        (table("1e999"), "too large"),
        (table("1.23E+07"), "lost digits"),
        (table('"1,234"'), "'1,234' is ambiguous"),
        (table("1.234").replace(",", ";"), "'1.234' is ambiguous"),
        (table("2.658.225"), "'2.658.225' is ambiguous"),
        (table("1.5", '"2,5"'), "line 3: .* decimal mark '.' of line 2"),
        (table("1,5"), "beyond the last column"),
        (table(1500, 16).rstrip(), "line 3: the file ends in '16'"),
        (table(1, '"2', 3), "line 3: a quotation mark is never closed"),
        (table(1, 2).replace("0,0,ok", "0,ok"), "line 2: "),
        (table(1, ""), "line 3: the status is ok, but there is no time_us"),
        (table(1) + "b,host,pool,fast,1,0,0,ok,2\n", "line 3: iteration 0 .* twice"),
        (table(1) + "b,rv32,pool,fast,1,0,1,ok,2\n", "line 3: board b has the target"),
        (table(1).replace("profile", "build"), "lacks profile"),
        (EXPORT.replace(",ok,,p256", ",ok,,x25519"), "negotiated_kex is 'x25519'"),
        ((RUN / "summary.csv").read_text(), "this is a summary.csv"),
    ],
    ids=lambda value: value[-20:],
)
def test_doubtful_tables_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        imported(text)
