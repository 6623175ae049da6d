"""The tables, the findings and the caveats that end a run."""

import itertools
from collections.abc import Iterable
from pathlib import Path

from qrig.cli.tables import print_table
from qrig.cli.terminal import out
from qrig.report.profiles.notes import profile_notes
from qrig.report.results import Results, load_results
from qrig.report.section import Finding, Section
from qrig.report.sections import caveats, sections
from qrig.store.run_folder import open_run


def _print_tables(section: Section) -> None:
    shown = [each for each in section.exhibits if each.terminal_columns != 0]
    for each, following in itertools.zip_longest(shown, shown[1:]):
        is_repeated = following is not None and following.table.note == each.table.note
        print_table(each.table, each.terminal_columns, with_note=not is_repeated)


def _print_findings(results: Results, report: Iterable[Section]) -> None:
    said: set[tuple[str, str]] = set()
    for section in report:
        by_board = {board: list(found) for board, found in section.findings.items()}
        for each in section.exhibits:
            by_board.setdefault(each.board, []).extend(each.findings)
        for board, findings in by_board.items():
            # A leading section may have quoted an exhibit's findings already.
            new: list[Finding] = [f for f in findings if (board, f.text) not in said]
            if new:
                origin = f"{results.origin(board)}: " if board else ""
                out.print(f"\n{origin}{section.title}", style="bold")
                out.print("\n".join(str(f) if f.is_headline else f"- {f}" for f in new))
        said |= {(key, f.text) for b, found in by_board.items() for f in found for key in (b, "")}


def print_summary(folder: Path) -> None:
    results = load_results(open_run(folder))
    if not results.taken:
        return
    report = sections(results)
    # The answers come last, where a terminal leaves them in view.
    for section in sorted(report, key=lambda each: each.name == "summary"):
        _print_tables(section)
    _print_findings(results, report)
    out.print()
    for note in profile_notes(results.manifest):
        out.print(note)
    for caveat in caveats(report):
        out.print(caveat.text, style="yellow")
