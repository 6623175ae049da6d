"""A run's figures and tables. The report and the files for a paper show the same ones."""

from collections.abc import Iterator

from qrig.report import board_tables, memory, pairs, tables, wording
from qrig.report.energy.exhibits import energy_exhibits
from qrig.report.exhibit import Exhibit
from qrig.report.plots.distribution import Distribution
from qrig.report.profiles.comparison import profile_exhibit
from qrig.report.profiles.notes import labelled
from qrig.report.published import published_exhibit, studies
from qrig.report.results import Results
from qrig.workloads.entropy.report.effects import effect_exhibit
from qrig.workloads.entropy.report.networks.crossover import crossover
from qrig.workloads.entropy.report.networks.definitions import network_table
from qrig.workloads.entropy.report.sessions import session_table
from qrig.workloads.entropy.report.waiting import waiting_exhibit
from qrig.workloads.primitives.report.exhibits import primitive_exhibits
from qrig.workloads.primitives.report.leakage.exhibits import leakage_exhibits
from qrig.workloads.qkd.report.exhibits import hybrid_exhibits
from qrig.workloads.token.report.exhibits import token_exhibits

# The trials that bring their own exhibits.
OWN_SECTIONS = ("primitive", "leakage", "hybrid", "token")


def _of_trial(results: Results, board: str, trial: str) -> Iterator[Exhibit]:
    cells = results.of(board, trial)
    title = (
        f"{results.origin(board)}: {trial}{wording.span(cells[0].cost_metric)}, every valid sample"
    )
    panels = tables.by_profile(tables.cheapest_first(cells))
    plot = Distribution(title, panels, tables.cost_unit(cells))
    yield Exhibit("cost", board, trial, tables.cost_table(results, board, trial), plot)
    for kind, make in (
        ("spread", tables.spread_table),
        ("pairs", pairs.neighbour_table),
        ("sessions", session_table),
        ("wire", tables.wire_table),
    ):
        if table := make(results, board, trial):
            yield Exhibit(kind, board, trial, table)


def _of_board(results: Results, board: str) -> Iterator[Exhibit]:
    for trial in dict.fromkeys(result.cell.trial for result in results.of(board)):
        if trial not in OWN_SECTIONS:
            yield from _of_trial(results, board, trial)
    if compared := profile_exhibit(results, board):
        yield compared
    for kind, make in (
        ("savings", tables.lead_table),
        ("memory", memory.memory_table),
        ("sizes", board_tables.size_table),
        ("failures", tables.failure_table),
    ):
        if table := make(results, board):
            yield Exhibit(kind, board, "", table)
    if found := effect_exhibit(results, board):
        yield Exhibit("effects", board, "", found[1], found[0])
    if split := waiting_exhibit(results, board):
        yield Exhibit("waiting", board, "", split[1], split[0])
    if crossing := crossover(results, board):
        yield Exhibit("crossover", board, "", *crossing)
    for name, study in studies().items():
        if found := published_exhibit(results, board, study):
            yield Exhibit("published", board, name, found[1], found[0])


def _labelled(results: Results, exhibit: Exhibit) -> Exhibit:
    trial = exhibit.topic if exhibit.topic in results.trials else None
    return labelled(exhibit, (result.cell for result in results.of(exhibit.board, trial)))


def exhibits(results: Results) -> list[Exhibit]:
    boards = results.manifest.boards
    shown = [_labelled(results, each) for board in boards for each in _of_board(results, board)]
    shown += [*primitive_exhibits(results), *hybrid_exhibits(results), *token_exhibits(results)]
    if networks := network_table(results):
        shown.append(Exhibit("networks", "", "", networks))
    return [*shown, *energy_exhibits(results), *leakage_exhibits(results)]
