"""The hybrid session's part of a report."""

from collections.abc import Iterable, Iterator, Sequence

from qrig.report import published, tables
from qrig.report.description import describe
from qrig.report.pages import render_page
from qrig.report.plots.distribution import Distribution
from qrig.report.results import CellResult, Results, grouped
from qrig.report.section import BRIEFLY, Exhibit, Section
from qrig.report.table import TextTable
from qrig.report.wording import MS, counted
from qrig.workloads.qkd.dimensions import FALLBACK
from qrig.workloads.qkd.report import answer, key_managers, overhead, steps
from qrig.workloads.qkd.report.capacity import capacity_exhibits
from qrig.workloads.qkd.report.description import nodelay
from qrig.workloads.qkd.report.sessions import Sessions, name
from qrig.workloads.qkd.report.stalls import stall_exhibit
from qrig.workloads.qkd.trials import SESSION

_STALLS = (
    "Without TCP_NODELAY, a small write waits until the one before it is acknowledged, and Linux "
    "may hold that acknowledgement back for 40 ms or more."
)
_UNLIKE = (
    "This run's sessions are unmodified wolfSSL's, timed from opening the TCP connection. Its "
    "post-quantum ones use TLS 1.3 and the later standards, and its hybrid ones add a second "
    "handshake, so they are counterparts and not repeats."
)


def _fallbacks(sessions: Sessions) -> Exhibit:
    table = TextTable(
        sessions.title("fallbacks to post-quantum alone", sessions.planned),
        ["Session asked for", "Reason", "Fallbacks", "Attempts"],
        text_columns=2,
        notes=["These sessions had no QKD key. They are not hybrid, and are in no figure."],
    )
    for result in sessions.planned:
        for (status, reason), count in result.failures.most_common():
            if status == FALLBACK:
                fields = describe(result.cell).variant, reason, f"{count:,}", f"{result.taken:,}"
                table.add("", *fields, flagged=True)
    return Exhibit("fallbacks", sessions.board, SESSION.name, table, terminal_columns=None)


def _costs(sessions: Sessions) -> Iterator[Exhibit]:
    cells, times = sessions.planned, steps.time_exhibit(sessions)
    yield from (_fallbacks(sessions), times, steps.bytes_exhibit(sessions))
    title = sessions.title("time until secured", cells)
    table = tables.cost_table(title, cells)
    if count := key_managers.fallbacks(cells):
        table.notes.append(f"Failed includes {counted(count, 'fallback')} to post-quantum alone.")
    on_first = sorted(tables.cheapest_first(cells), key=lambda result: not result.cell.nodelay)
    panels = grouped(on_first, nodelay)
    plot = Distribution(f"{title}, every valid sample", panels, tables.cost_unit(cells))
    fold = "Every sample, means and intervals" if times.table else ""
    yield Exhibit("cost", sessions.board, SESSION.name, table, plot, (), fold, BRIEFLY)
    yield tables.spread_exhibit(sessions.results, cells)


def _counterpart(figure: published.Figure, cells: Sequence[CellResult]) -> published.Ours | None:
    if not (ours := published.means(figure, cells, MS)):
        return None
    session = "their counterparts" if figure.over else name(figure.chosen(cells)[0])
    return ours._replace(name=session)


def _published(results: Results, boards: Sequence[Sessions]) -> Iterator[Exhibit]:
    for sessions in boards:
        yield from published.beside(
            *(__package__, "hybrid-published", results, grouped(sessions.cells, nodelay)),
            measure=_counterpart,
            notes=[_UNLIKE],
        )
    yield from published.as_published(__package__, "claims")
    yield from published.as_published(__package__, "published-steps", "The published steps")


def sections(results: Results) -> Iterable[Section]:
    boards = [Sessions.of(results, cells) for cells in results.by_board(SESSION.name).values()]
    retrieval = [steps.retrieval_exhibit(sessions) for sessions in boards]
    combiners = [overhead.combiner_exhibit(sessions) for sessions in boards]
    stalls = [stall_exhibit(sessions) for sessions in boards]
    capacity = list(capacity_exhibits(results))
    quoted = [*retrieval, *combiners, *stalls, *capacity]
    kind, fallbacks = (
        key_managers.kind(results, results.cells),
        key_managers.fallbacks(results.cells),
    )
    settings = key_managers.Settings.of(results)
    yield Section(
        "cost-of-a-key",
        "What a QKD key costs",
        intro="Figures are means, with 95% intervals in brackets.",
        findings={each.board: list(answer.findings(each, quoted)) for each in boards},
        leads=True,
        header_notes=[f"{counted(fallbacks, 'fallback')} among the failed" * bool(fallbacks), kind],
        provenance=render_page(
            "qkd.html", __package__, manifest=results.manifest, key_managers=kind, qkd=settings
        ),
    )
    costs = [each for sessions in boards for each in _costs(sessions)]
    yield Section(SESSION.name, SESSION.title, costs, results.span(SESSION.name))
    yield Section("retrieval", "Key retrieval", retrieval)
    added = [each for sessions in boards for each in overhead.overhead_exhibits(sessions)]
    yield Section("hybrid-overhead", "Overhead against the controls", [*added, *combiners])
    yield Section("stalls", "Delayed acknowledgements", stalls, _STALLS)
    beside = list(_published(results, boards))
    yield Section("hybrid-published", "The hybrid session beside published figures", beside)
    yield Section("capacity", "What a key rate sustains", capacity)
