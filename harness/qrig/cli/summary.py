"""The tables and the answer that end a run."""

from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.table import Table

from qrig.analysis import board_tables, tables
from qrig.analysis.answer import answers
from qrig.analysis.caveats import caveats
from qrig.analysis.results import load_results
from qrig.cli.terminal import out
from qrig.store.run_folder import open_run

# Name, valid, failed, mean and interval: what fits a terminal.
_COLUMNS_SHOWN = 5
_WIDTH_IN_A_LOG = 120


def _shown(fields: Sequence[str]) -> Sequence[str]:
    return fields[:_COLUMNS_SHOWN]


def _print_table(table: tables.Table) -> None:
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, column in enumerate(_shown(table.columns)):
        # Folded, never cut: half a name would mislabel the figure beside it.
        drawn.add_column(column, justify="right" if index else "left", overflow="fold")
    for heading, rows in table.groups.items():
        drawn.add_row(heading, style="bold")
        for row in rows:
            name, *figures = _shown(row.fields)
            drawn.add_row(f"  {name}", *figures, style="yellow" if row.flagged else None)
    out.print(f"\n{table.caption}", style="bold", soft_wrap=True)
    out.print(drawn)


def print_summary(folder: Path) -> None:
    if not out.is_terminal:
        out.width = _WIDTH_IN_A_LOG
    results = load_results(open_run(folder))
    if not results.taken:
        return
    main_trial = "handshake" if "handshake" in results.trials else results.trials[0]
    for board, record in results.manifest.boards.items():
        if any(result.iterations for result in results.of(board, main_trial)):
            _print_table(tables.cost_table(results, board, main_trial))
        if record.is_per_config and (sizes := board_tables.size_table(results, board)):
            _print_table(sizes)
    _print_table(tables.overview_table(results))
    for answer in answers(results):
        out.print(f"\n{results.origin(answer.board)}", style="bold")
        for finding in answer.findings:
            out.print(" ".join([f"{finding.profile}:", finding.headline, *finding.details]))
        if answer.lead_left:
            out.print(answer.lead_left)
    out.print()
    for caveat in caveats(results):
        out.print(caveat, style="yellow")
