"""The hybrid trial's figures and tables."""

from collections.abc import Iterator
from dataclasses import replace

from qrig.report import tables, wording
from qrig.report.exhibit import Exhibit
from qrig.report.plots.distribution import Distribution
from qrig.report.results import Results, grouped
from qrig.report.table import Row, Table
from qrig.workloads.qkd.dimensions import FALLBACK, TRIAL
from qrig.workloads.qkd.report import key_managers, overhead, published, steps
from qrig.workloads.qkd.report.capacity import capacity_exhibit
from qrig.workloads.qkd.report.sessions import SECURED, Sessions, sessions_of
from qrig.workloads.qkd.report.stalls import stall_exhibit
from qrig.workloads.qkd.report.study import studies


def cost_table(sessions: Sessions) -> Table:
    """With the cells that have no valid sample."""
    cells = sessions.results.of(sessions.board, TRIAL)
    table = tables.costs_of(cells, sessions.title("time until secured", cells))
    if count := key_managers.fallbacks(cells):
        remark = f"Failed includes {wording.counted(count, 'fallback')} to post-quantum alone."
        return replace(table, note=f"{remark} {table.note}".strip())
    return table


def fallback_table(sessions: Sessions) -> Table | None:
    cells = sessions.results.of(sessions.board, TRIAL)
    rows = [
        Row([wording.variant(result.cell), reason, f"{count:,}", f"{result.taken:,}"], True)
        for result in cells
        for (status, reason), count in result.failures.most_common()
        if status == FALLBACK
    ]
    if not rows:
        return None
    return Table(
        sessions.title("fallbacks to post-quantum alone", cells),
        ["Session asked for", "Reason", "Fallbacks", "Attempts"],
        {"": rows},
        text_columns=2,
        note="These sessions had no QKD key. They are not hybrid, and are in no figure.",
    )


def _of_board(sessions: Sessions) -> Iterator[Exhibit | None]:
    results, board = sessions.results, sessions.board
    cells = results.of(board, TRIAL)
    on_first = sorted(tables.cheapest_first(cells), key=lambda result: not result.cell.nodelay)
    plot = Distribution(
        sessions.title("time until secured, every valid sample", cells),
        grouped(on_first, wording.nodelay),
        wording.Unit.suiting(SECURED, [r.cost.mean for r in cells if r.cost]),
    )
    yield Exhibit("cost", board, TRIAL, cost_table(sessions), plot)
    yield Exhibit("spread", board, TRIAL, tables.spread_table(results, board, TRIAL))
    if fallbacks := fallback_table(sessions):
        yield Exhibit("fallbacks", board, TRIAL, fallbacks)
    yield steps.time_exhibit(sessions)
    yield steps.bytes_exhibit(sessions)
    yield steps.retrieval_exhibit(sessions)
    yield from overhead.overhead_exhibits(sessions)
    yield overhead.combiner_exhibit(sessions)
    yield stall_exhibit(sessions)
    for name, study in studies().items():
        yield published.beside_exhibit(sessions, name, study)


def hybrid_exhibits(results: Results) -> Iterator[Exhibit]:
    if not (boards := sessions_of(results)):
        return
    for sessions in boards:
        yield from filter(None, _of_board(sessions))
    for name, study in studies().items():
        if capacity := capacity_exhibit(results, name, study):
            yield capacity
        yield Exhibit("claims", "", name, published.claim_table(study))
        yield Exhibit("published-steps", "", name, published.step_table(study))
