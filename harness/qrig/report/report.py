"""Writing report.html and the CSV files beside it."""

import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from qrig.report import board_tables, tables, wording
from qrig.report.caveats import caveats
from qrig.report.exhibit import Exhibit
from qrig.report.exhibits import OWN_SECTIONS, exhibits
from qrig.report.pages import render_page
from qrig.report.pairs import PAIR_COLUMNS, pair_rows
from qrig.report.profiles import notes
from qrig.report.results import Results, load_results
from qrig.report.summary import SUMMARY_COLUMNS, summary_rows
from qrig.store.export import write_csv
from qrig.store.run_folder import RunFolder, replace_file
from qrig.workloads.entropy.report.answer import answers
from qrig.workloads.primitives.report import absences
from qrig.workloads.primitives.report.answer import primitive_answers
from qrig.workloads.primitives.report.leakage.exhibits import LEAKAGE_COLUMNS, leakage_rows
from qrig.workloads.qkd.report import key_managers
from qrig.workloads.qkd.report.answer import hybrid_answers
from qrig.workloads.token.report.answer import token_answers
from qrig.workloads.token.report.cells import tokens_of


def _render(results: Results) -> str:
    manifest, shown = results.manifest, exhibits(results)
    described = dict.fromkeys(
        c.profile for c in manifest.cells if c.trial not in ("hybrid", "token")
    )

    def of_kind(kind: str, topic: str | None = None) -> list[Exhibit]:
        return [each for each in shown if each.kind == kind and topic in (None, each.topic)]

    return render_page(
        "report.html",
        manifest=manifest,
        results=results,
        caveats=caveats(results),
        answers=answers(results),
        primitive_answers=primitive_answers(results),
        hybrid_answers=hybrid_answers(results),
        token_answers=token_answers(results),
        token_heaps={token.board: token.heap for token in tokens_of(results)},
        key_managers=key_managers.kind(results, results.cells),
        qkd=key_managers.Settings.of(results),
        fallbacks=key_managers.fallbacks(results.cells),
        failed=absences.failed(results.cells),
        absent=sum(bool(result.absence) for result in results.cells),
        own_sections=OWN_SECTIONS,
        operations=wording.OPERATIONS,
        exhibits=of_kind,
        known_trials=manifest.trials,
        overview=notes.with_note(
            tables.overview_table(results), notes.arithmetic_note(manifest.cells)
        ),
        budgets=board_tables.budget_table(results),
        radio=board_tables.radio_table(results),
        images=board_tables.image_table(results),
        profiles={name: notes.description(manifest, name) for name in described},
        reply_sources=sorted({s for result in results.cells for s in result.labels["source"]}),
    )


def write_report(run: RunFolder) -> Results:
    results = load_results(run)
    files: list[tuple[Path, Sequence[str], Iterable[Mapping[str, Any]]]] = [
        (run.summary, SUMMARY_COLUMNS, summary_rows(results)),
        (run.pairs, PAIR_COLUMNS, pair_rows(results)),
    ]
    if "leakage" in results.trials:
        files.append((run.path / "leakage.csv", LEAKAGE_COLUMNS, leakage_rows(results)))
    for path, columns, rows in files:
        text = io.StringIO()
        write_csv(text, [*run.manifest.schema.cell_columns, *columns], rows)
        replace_file(path, text.getvalue())
    replace_file(run.report, _render(results))
    return results
