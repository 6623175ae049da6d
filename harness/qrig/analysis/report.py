"""Writing summary.csv and report.html."""

import base64
import io
from collections.abc import Callable
from dataclasses import dataclass

import jinja2

from qrig.analysis import board_tables, figures, tables, wording
from qrig.analysis.answer import answers
from qrig.analysis.caveats import caveats
from qrig.analysis.results import SUMMARY_COLUMNS, Results, load_results
from qrig.store.export import write_csv
from qrig.store.run_folder import RunFolder, replace_file
from qrig.trials import TRIALS

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("qrig.analysis"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class _Panel:
    title: str
    image: str  # a data URL
    table: tables.Table


def _panels(results: Results, trial: str) -> list[_Panel]:
    panels = []
    for name in results.manifest.boards:
        if cells := results.of(name, trial):
            title = f"{results.origin(name)}: {trial}, every valid sample"
            svg = base64.b64encode(figures.distribution_svg(cells, title)).decode()
            table = tables.cost_table(results, name, trial)
            panels.append(_Panel(title, f"data:image/svg+xml;base64,{svg}", table))
    return panels


def _render(results: Results) -> str:
    manifest = results.manifest

    def per_board(make: Callable[..., tables.Table | None], *more: str) -> list[tables.Table]:
        return [table for board in manifest.boards if (table := make(results, board, *more))]

    return _TEMPLATES.get_template("report.html").render(
        manifest=manifest,
        results=results,
        caveats=caveats(results),
        answers=answers(results),
        overview=tables.overview_table(results),
        leads=per_board(tables.lead_table),
        trials=[(TRIALS[trial], _panels(results, trial)) for trial in results.trials],
        memory=per_board(tables.memory_table),
        heap_beside_wifi=tables.HEAP_BESIDE_WIFI,
        wire={t: found for t in results.trials if (found := per_board(tables.wire_table, t))},
        failures=per_board(tables.failure_table),
        budgets=board_tables.budget_table(results),
        sizes=per_board(board_tables.size_table),
        radio=board_tables.radio_table(results),
        images=board_tables.image_table(results),
        profiles={cell.profile for cell in manifest.cells},
        reply_sources=sorted({s for result in results.cells for s in result.labels["source"]}),
        counted=wording.counted,
    )


def write_report(run: RunFolder) -> Results:
    results = load_results(run)
    summary = io.StringIO()
    write_csv(summary, SUMMARY_COLUMNS, results.summary_rows())
    replace_file(run.summary, summary.getvalue())
    replace_file(run.report, _render(results))
    return results
