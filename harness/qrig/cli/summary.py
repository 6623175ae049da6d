"""The tables and the answer that end a run."""

from dataclasses import replace
from pathlib import Path

from qrig.cli.tables import print_table
from qrig.cli.terminal import out
from qrig.report import board_tables, tables
from qrig.report.caveats import caveats
from qrig.report.exhibits import OWN_SECTIONS
from qrig.report.profiles.comparison import profile_exhibit
from qrig.report.profiles.notes import profile_notes
from qrig.report.results import Results, load_results
from qrig.store.run_folder import open_run
from qrig.workloads.entropy.report.answer import answers
from qrig.workloads.entropy.report.networks.crossover import crossover
from qrig.workloads.entropy.report.sessions import session_table
from qrig.workloads.primitives.report.answer import primitive_answers
from qrig.workloads.primitives.report.leakage.exhibits import leakage_lines
from qrig.workloads.primitives.report.matrix import matrices
from qrig.workloads.qkd.report import exhibits as hybrid
from qrig.workloads.qkd.report.answer import hybrid_answers
from qrig.workloads.qkd.report.sessions import sessions_of
from qrig.workloads.token.report.answer import token_answers
from qrig.workloads.token.report.cells import tokens_of
from qrig.workloads.token.report.costs import operation_table

# Name, valid, failed, mean and interval: what fits a terminal.
_COLUMNS_SHOWN = 5


def _print_costs(results: Results, main_trial: str) -> None:
    for board, record in results.manifest.boards.items():
        if any(result.taken for result in results.of(board, main_trial)):
            print_table(tables.cost_table(results, board, main_trial), _COLUMNS_SHOWN)
        if by_session := session_table(results, board, main_trial):
            print_table(by_session, _COLUMNS_SHOWN)
        if record.is_per_config and (sizes := board_tables.size_table(results, board)):
            print_table(sizes)


def _print_primitives(results: Results) -> None:
    shown = [table for _, table in matrices(results)]
    for table in shown:
        # They all have the same note.
        print_table(table if table is shown[-1] else replace(table, note=""))


def _print_hybrid(results: Results) -> None:
    for sessions in sessions_of(results):
        print_table(hybrid.cost_table(sessions), _COLUMNS_SHOWN)
        if fallbacks := hybrid.fallback_table(sessions):
            print_table(fallbacks)


def print_summary(folder: Path) -> None:
    results = load_results(open_run(folder))
    if not results.taken:
        return
    if trials := [trial for trial in results.trials if trial not in OWN_SECTIONS]:
        _print_costs(results, "handshake" if "handshake" in trials else trials[0])
    _print_primitives(results)
    _print_hybrid(results)
    for token in tokens_of(results):
        print_table(operation_table(token))
    print_table(tables.overview_table(results))
    for answer in primitive_answers(results):
        out.print(f"\n{results.origin(answer.board)}", style="bold")
        for finding in answer.findings:
            lead = " The lowest means, whatever the security level:" * bool(finding.details)
            out.print(
                "\n  ".join([f"{finding.profile}: {finding.headline}{lead}", *finding.details])
            )
    for board, headline, details in (*hybrid_answers(results), *token_answers(results)):
        out.print(f"\n{results.origin(board)}", style="bold")
        out.print("\n- ".join([headline, *details]))
    for heading, sentences in leakage_lines(results).items():
        out.print(f"\n{heading}", style="bold")
        out.print("\n".join(sentences))
    for answer in answers(results):
        out.print(f"\n{results.origin(answer.board)}", style="bold")
        for finding in answer.findings:
            out.print(" ".join([f"{finding.profile}:", finding.headline, *finding.details]))
        if answer.lead_left:
            out.print(answer.lead_left)
        if crossing := crossover(results, answer.board):
            out.print("\n".join(crossing.findings))
    for board in results.manifest.boards:
        if compared := profile_exhibit(results, board):
            print_table(compared.table, _COLUMNS_SHOWN)
            out.print("\n".join(compared.findings))
    out.print()
    for note in profile_notes(results.manifest):
        out.print(note)
    for caveat in caveats(results):
        out.print(caveat, style="yellow")
