"""Writing report.html and the CSV files beside it."""

import io
import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from qrig.report import board_tables, combined, glance, published
from qrig.report.caveats import about_the_samples
from qrig.report.pages import render_page
from qrig.report.plots.canvas import Plot
from qrig.report.profiles import notes
from qrig.report.results import Results, failures_in, load_results, readings
from qrig.report.section import Csv, Finding, Section
from qrig.report.sections import caveats, problems, sections
from qrig.store.export import write_csv
from qrig.store.run_folder import RunFolder, open_run, replace_file

# Besides those that put every sample in doubt, these caveats are never folded away.
_GRAVE = {"failures", "wrong-results", "given-up", "not-installed", "busy-machine", "kept-apart"}


class _Opening(NamedTuple):
    """What the page shows before anything is unfolded."""

    picture: Plot | None
    board: str
    headlines: list[Finding]
    grave: list[Finding]
    mild: list[Finding]

    @classmethod
    def of(cls, results: Results, report: Sequence[Section], boards: Sequence[str]) -> "_Opening":
        exhibits = [each for section in report for each in section.exhibits]
        picture = glance.of_board(results, boards[0]) or next(
            (e.plot for e in exhibits if e.plot), None
        )
        said = [finding for section in report for finding in section.findings.get(boards[0], ())]
        headlines = [finding for finding in said if finding.is_headline]
        headlines += [
            Finding(each.kind, f"{results.origin(exhibit.board)}. {each}", **each.data)
            for exhibit in exhibits
            for each in exhibit.findings
            if each.kind == published.REVERSED
        ]
        kinds = _GRAVE | {each.kind for each in about_the_samples(results)} - {"import-note"}
        grave = [each for each in caveats(report) if each.kind in kinds]
        mild = [each for each in caveats(report) if each.kind not in kinds]
        return cls(picture, boards[0], headlines, grave, mild)


def _by_board(section: Section, boards: Sequence[str]) -> Section:
    """Exhibits about the whole run stay where they are."""
    stretches = itertools.groupby(section.exhibits, lambda each: bool(each.board))
    places = {board: place for place, board in enumerate(["", *boards])}
    exhibits = [e for _, some in stretches for e in sorted(some, key=lambda e: places[e.board])]
    findings = {board: section.findings[board] for board in boards if board in section.findings}
    return replace(section, exhibits=exhibits, findings=findings)


def _own_tests(run: RunFolder) -> list[Section]:
    """What users' tests measured in the same session of pytest."""
    if not run.own_tests.is_dir():
        return []
    results = load_results(open_run(run.own_tests))
    intro = f"{run.own_tests.name}/report.html has their whole report."
    section = Section("own-tests", "Your own tests", combined.exhibits(results), intro)
    return [notes.labelled(results, section)]


def _render(template: str, run: RunFolder, results: Results, report: list[Section]) -> str:
    boards = glance.steadiest_first(results)
    return render_page(
        template,
        run=run,
        results=results,
        manifest=results.manifest,
        opening=_Opening.of(results, report, boards),
        sections=[*(_by_board(section, boards) for section in report), *_own_tests(run)],
        problems=problems(report),
        failed=failures_in(results.cells),
        readings=readings,
        profile_description=notes.description,
        board_tables=[board_tables.radio_table(results), board_tables.image_table(results)],
    )


def at_a_glance(run: RunFolder) -> str:
    """The report's opening, as HTML for a notebook."""
    results = load_results(run)
    return _render("run-in-brief.html", run, results, sections(results))


def write_report(run: RunFolder) -> list[Section]:
    results = load_results(run)
    report = sections(results)
    # A merged run can have a section more than once.
    files: dict[str, list[Csv]] = {}
    for csv in filter(None, (section.csv for section in report)):
        files.setdefault(csv.name, []).append(csv)
    for name, parts in files.items():
        text, columns = io.StringIO(), run.manifest.schema.table_columns(parts[0].columns)
        write_csv(text, columns, itertools.chain.from_iterable(part.rows for part in parts))
        replace_file(run.path / name, text.getvalue())
    replace_file(run.report, _render("report.html", run, results, report))
    return report
