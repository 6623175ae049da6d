"""The tables and the answer that end a run."""

from pathlib import Path

from qrig.analysis import board_tables, tables
from qrig.analysis.answer import answers
from qrig.analysis.caveats import caveats
from qrig.analysis.networks.crossover import crossover
from qrig.analysis.results import load_results
from qrig.analysis.sessions import session_table
from qrig.cli.tables import print_table
from qrig.cli.terminal import out
from qrig.store.run_folder import open_run

# Name, valid, failed, mean and interval: what fits a terminal.
_COLUMNS_SHOWN = 5


def print_summary(folder: Path) -> None:
    results = load_results(open_run(folder))
    if not results.taken:
        return
    main_trial = "handshake" if "handshake" in results.trials else results.trials[0]
    for board, record in results.manifest.boards.items():
        if any(result.taken for result in results.of(board, main_trial)):
            print_table(tables.cost_table(results, board, main_trial), _COLUMNS_SHOWN)
        if by_session := session_table(results, board, main_trial):
            print_table(by_session, _COLUMNS_SHOWN)
        if record.is_per_config and (sizes := board_tables.size_table(results, board)):
            print_table(sizes)
    print_table(tables.overview_table(results))
    for answer in answers(results):
        out.print(f"\n{results.origin(answer.board)}", style="bold")
        for finding in answer.findings:
            out.print(" ".join([f"{finding.profile}:", finding.headline, *finding.details]))
        if answer.lead_left:
            out.print(answer.lead_left)
        if crossing := crossover(results, answer.board):
            out.print("\n".join(crossing.findings))
    out.print()
    for caveat in caveats(results):
        out.print(caveat, style="yellow")
