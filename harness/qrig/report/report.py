"""Writing report.html and the CSV files beside it."""

import io

from qrig.report import board_tables
from qrig.report.pages import render_page
from qrig.report.profiles import notes
from qrig.report.results import Results, failures_in, load_results, readings
from qrig.report.section import Section
from qrig.report.sections import caveats, sections
from qrig.store.export import write_csv
from qrig.store.run_folder import RunFolder, replace_file


def _render(results: Results, report: list[Section]) -> str:
    return render_page(
        "report.html",
        results=results,
        manifest=results.manifest,
        sections=report,
        caveats=caveats(report),
        failed=failures_in(results.cells),
        readings=readings,
        profile_description=notes.description,
        board_tables=[board_tables.radio_table(results), board_tables.image_table(results)],
    )


def write_report(run: RunFolder) -> list[Section]:
    results = load_results(run)
    report = sections(results)
    for name, columns, rows in (section.csv for section in report if section.csv):
        text = io.StringIO()
        write_csv(text, run.manifest.schema.table_columns(columns), rows)
        replace_file(run.path / name, text.getvalue())
    replace_file(run.report, _render(results, report))
    return report
