"""An export of a workload that the importer has never heard of."""

import pytest

from qrig import InputError
from qrig.core.schema import installed_schema
from qrig.core.workload import trials
from qrig.ext import Column, Dimension, Metric, Trial
from support.importing import columns, imported

SORT = Trial(
    name="Sort",
    workload="sorting",
    title="Sorting",
    span="One sort.",
    dimensions=(
        Dimension("method", choices=("Quick", "c", "c++"), aliases=(("qsort", "Quick"),)),
        Dimension("version", prefix="v", choices=("1.5", "15"), is_closed=True),
        Dimension("offset", "whole", is_signed=True),
        Dimension("stable", "truth"),
    ),
    required=("method",),
    metrics=(Metric("swaps", "Swaps"), Metric("gain", "Gain", "dB", is_fractional=True)),
    columns=(Column("method_used", reads_back="method"), Column("machine", is_label=True)),
    statuses=("unsorted",),
)
ROW = {"board": "b", "target": "host", "trial": "Sort", "profile": "fast", "status": "ok"}
ROW |= {"method": "Quick", "version": "1.5", "offset": "-3", "stable": "true"}
ROW |= {"swaps": "7", "gain": "0.25", "method_used": "", "machine": "one"}


@pytest.fixture(autouse=True)
def _installed(monkeypatch):
    monkeypatch.setitem(trials(), SORT.name, SORT)
    installed_schema.cache_clear()
    yield
    installed_schema.cache_clear()


def table(*changes):
    return "".join(";".join(row) + "\n" for row in [ROW, *((ROW | c).values() for c in changes)])


def test_its_dimensions_tell_cells_apart_and_its_export_comes_back_the_same():
    first = imported(
        table({}, {"method": "c++"}, {"method": "c"}, {"method": "Own", "stable": "no"})
    )
    assert [cell.name for cell in first.manifest.cells] == [
        "b/Sort/Quick/v1.5/-3/stable/fast",
        "b/Sort/c++/v1.5/-3/stable/fast",
        "b/Sort/c/v1.5/-3/stable/fast",
        "b/Sort/Own/v1.5/-3/no-stable/fast",
    ]
    assert first.manifest.trials == {"Sort": SORT}
    assert set(columns(first, "swaps", "gain")) == {("7", "0.25")}
    assert imported(first.text).text == first.text


@pytest.mark.parametrize(
    ("column", "typed", "read"),
    [
        ("trial", "SORT", "Sort"),
        ("method", "QUICK", "Quick"),
        ("method", "qsort", "Quick"),
        ("method", "C", "C"),  # it could be either of two
        ("version", "1,50", "1.5"),
        ("version", "V15.0", "15"),
        ("status", "UNSORTED", "unsorted"),
        ("status", "ENOMEM", "ENOMEM"),
    ],
)
def test_another_spelling_is_read_as_the_declared_one(column, typed, read):
    assert columns(imported(table({column: typed})), column) == [(read,)]


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"method": ""}, "the row has no method"),
        ({"version": "2"}, "version '2' is none of the Sort's: 1.5, 15"),
        ({"swaps": "-1"}, "swaps '-1' is negative"),
        ({"swaps": "0.5"}, "swaps '0.5' is not a whole number"),
        ({"method_used": "c"}, "method is 'Quick' and method_used is 'c'"),
    ],
)
def test_a_row_that_contradicts_the_declaration_is_refused(changes, complaint):
    with pytest.raises(InputError, match=f"line 2: .*{complaint}"):
        imported(table(changes))


def test_files_that_differ_in_a_label_are_kept_apart():
    result = imported(table({}), table({"machine": "two"}), names=["one.csv", "two.csv"])
    assert list(result.manifest.boards) == ["b-one", "b-two"]
