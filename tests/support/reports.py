"""Picking things out of a run's report."""

from dataclasses import replace
from pathlib import Path

from qrig.build import sources
from qrig.report import sections
from qrig.report.results import Results, load_results
from qrig.runner.provenance import _library_record
from qrig.store.manifest import ProfileRecord
from qrig.store.run_folder import open_run


def report_of(run):
    """Of a run, its folder's path or its results."""
    run = open_run(run) if isinstance(run, Path) else run
    return sections.sections(run if isinstance(run, Results) else load_results(run))


def exhibits(run, kind=None, **wanted):
    """`wanted` may give a board and a topic."""
    wanted |= {"kind": kind} if kind else {}
    every = (each for section in report_of(run) for each in section.exhibits)
    return [each for each in every if wanted.items() <= vars(each).items()]


def rows_in(exhibit):
    return [row.fields for row in exhibit.table.rows]


def answer(run, board):
    """The findings that open the report."""
    return [each for section in report_of(run) for each in section.findings.get(board, ())]


def caveats(run):
    return sections.caveats(report_of(run))


def problems(run):
    return sections.problems(report_of(run))


def kinds(findings):
    return [each.kind for each in findings]


def data_of(findings, kind):
    """Of the one finding of that kind."""
    (found,) = (each for each in findings if each.kind == kind)
    return found.data


def patching(library):
    """A profile that adds one patch of a user's to the library."""
    patched = replace(library, own_patches=(sources.Patch("faster", ""),))
    libraries = {library.name: _library_record(patched)}
    return ProfileRecord(base="stock", cflags=[], defines={}, compilers={}, libraries=libraries)
