"""Which files a benchmark is made of, and what is said when they are of no use."""

import pytest

import qrig
from qrig.campaign.campaign_file import load_campaign
from qrig.workloads.benchmark.planner import BenchmarkPlanner


def copy_of(bench, **settings):
    return load_campaign(bench.campaign(**settings)).planner(BenchmarkPlanner).codes["one"].copy


def test_the_copy_follows_all_that_is_included_and_nothing_else(bench):
    (bench.folder / "deep").mkdir()
    header = bench.folder / "deep/table.def"
    header.write_text("1")
    bench.add("one", top='int table[] = {\n#  include "deep/../deep/table.def"\n};')
    first = copy_of(bench)
    (bench.folder / "notes.txt").write_text("Not code.")
    assert copy_of(bench, iterations=9) == first
    header.write_text("2")
    assert (copy_of(bench) / "deep/table.def").read_text() == "2"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_source_means_the_same_however_it_was_saved(bench, encoding):
    bench.add("one", top='const char *name = "é";')
    clean, source = copy_of(bench), bench.folder / "one.c"
    source.write_text(source.read_text(), encoding, newline="\r\n")
    assert copy_of(bench) == clean


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"benchmarks": {}}, "qrig new benchmark"),
        ({"trials": "pool"}, 'trials = "benchmark"'),
        ({"benchmarks": {"one": {}}}, "benchmarks.one: give its C files"),
        ({"benchmarks": {"one": {"sources": "two.c"}}}, "benchmarks.one: .*two.c: No such"),
        ({"benchmarks": {"one": {"sources": "campaign.toml"}}}, "not a .c or .S file"),
        ({"benchmarks": {"one": {"sources": "one.c", "include": "no"}}}, "no is not a folder"),
        ({"benchmarks": {"one": {"pqclean": "."}}}, "has no api.h"),
        ({"benchmarks": {"a/b": {"sources": "one.c"}}}, "cannot name a benchmark"),
        ({"matrix": {"size": 0}}, "matrix.size"),
    ],
)
def test_a_mistake_in_the_campaign_is_named(bench, settings, cause):
    with pytest.raises(qrig.InputError, match=cause):
        load_campaign(bench.add("one").campaign(**settings))


def test_a_header_named_by_its_full_path_is_refused(bench):
    with pytest.raises(qrig.InputError, match="by its full path"):
        copy_of(bench.add("one", top='#include "/usr/include/stdio.h"'))


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        ("return nothing;", r":7:\d+: error: .nothing. undeclared"),
        ("extern int x; return &x;", ".*`x'"),
    ],
)
def test_code_that_does_not_build_is_bad_input_and_leaves_no_folder(bench, run, cause):
    with pytest.raises(qrig.InputError, match=f"benchmarks.one: .*{bench.folder}/one.c{cause}"):
        bench.add("one", run).run()
    assert not (bench.folder / "run-1").exists()
