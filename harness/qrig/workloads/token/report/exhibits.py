"""The token trial's figures and tables."""

from collections.abc import Iterator
from dataclasses import replace

from qrig.report import pairs, tables
from qrig.report.exhibit import Exhibit
from qrig.report.plots.distribution import Distribution
from qrig.report.results import Results
from qrig.workloads.primitives.report.absences import absence_table
from qrig.workloads.token.algorithms import TRIAL
from qrig.workloads.token.report import costs, published, ram, sizes
from qrig.workloads.token.report.cells import Token, tokens_of


def _samples(token: Token) -> Exhibit | None:
    if not (cells := [result for result in token.cells if not result.absence]):
        return None
    title = token.title("the token, every valid sample. Each panel has its own scale")
    plot = Distribution(title, tables.by_heading(cells), token.unit)
    table = tables.costs_of(cells, token.title("the token's operations in detail"))
    table = replace(table, note=f"{costs.spans(token)} {table.note}".strip())
    return Exhibit("cost", token.board, TRIAL, table, plot)


def _of_board(token: Token) -> Iterator[Exhibit]:
    results, board = token.results, token.board
    yield from filter(None, [costs.step_exhibit(token), _samples(token)])
    if memory := ram.memory_table(token):
        yield Exhibit("token-memory", board, "", memory, None, tuple(ram.ram_findings(token)))
    if neighbours := pairs.neighbour_table(results, board, TRIAL):
        caption = token.title("each of the token's algorithms against the next cheaper")
        yield Exhibit("pairs", board, TRIAL, replace(neighbours, caption=caption))
    spread = tables.spread_table(results, board, TRIAL)
    for kind, table in (
        ("operations", costs.operation_table(token)),
        ("absences", absence_table(results, board, TRIAL)),
        ("board-share", costs.share_table(token)),
        ("objects", sizes.object_table(token)),
        ("serial-link", sizes.serial_table(token)),
        ("spread", replace(spread, caption=token.title("the spread of the token's operations"))),
    ):
        if table and table.groups:
            yield Exhibit(kind, board, TRIAL, table)
    for name, study in published.studies().items():
        if signing := published.signing_table(token, study):
            yield Exhibit("published-signing", board, name, signing)
        if objects := published.size_table(token, study):
            yield Exhibit("published-objects", board, name, objects)


def token_exhibits(results: Results) -> Iterator[Exhibit]:
    if not (boards := tokens_of(results)):
        return
    for token in boards:
        yield from _of_board(token)
    for name, study in published.studies().items():
        yield Exhibit("published-desktop", "", name, published.desktop_table(study))
