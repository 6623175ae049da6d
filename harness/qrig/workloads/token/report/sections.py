"""The token's part of a report."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from qrig.report import pairs, published, tables
from qrig.report.pages import render_page
from qrig.report.plots.distribution import Distribution
from qrig.report.results import CellResult, Results
from qrig.report.section import Exhibit, Section
from qrig.report.wording import MISSING
from qrig.workloads.token.report import answer, costs, ram, sizes
from qrig.workloads.token.report.cells import Token
from qrig.workloads.token.trials import TOKEN


def _costs(token: Token) -> Iterator[Exhibit]:
    results, board = token.results, token.board
    yield Exhibit(
        "operations", board, TOKEN.name, costs.operation_table(token), terminal_columns=None
    )
    yield tables.absence_exhibit(results, token.cells)
    yield from costs.step_exhibits(token)
    yield Exhibit("board-share", board, TOKEN.name, costs.share_table(token))
    if cells := [result for result in token.cells if not result.absence]:
        title = token.title("the token, every valid sample. Each panel has its own scale")
        plot = Distribution(title, tables.by_heading(cells), token.unit)
        table = tables.cost_table(token.title("the token's operations in detail"), cells)
        table.notes.append(costs.spans(token))
        fold = "Every sample, medians and percentiles"
        yield Exhibit("cost", board, TOKEN.name, table, plot, fold=fold)
    yield tables.spread_exhibit(results, token.cells, "the token's operations")
    yield pairs.neighbour_exhibit(results, token.cells, "of the token's algorithms")


def _size(figure: published.Figure, cells: Sequence[CellResult]) -> published.Ours | None:
    chosen = [result for result in figure.chosen(cells) if result.valid]
    return (
        published.Ours([str(tables.Size.over(chosen, figure.metric) or MISSING)])
        if chosen
        else None
    )


def _published(token: Token) -> Iterator[Exhibit]:
    """With no ratio: the algorithms, the hardware and perhaps the spans all differ."""
    settings = {name: list(ops.values()) for name, ops in token.algorithms.items()}
    means = partial(published.means, unit=token.unit)
    for kind, measure in (("published-signing", means), ("published-objects", _size)):
        yield from published.beside(__package__, kind, token.results, settings, measure=measure)


def sections(results: Results) -> Iterable[Section]:
    tokens = [Token(results, board) for board in results.by_board(TOKEN.name)]
    yield Section(
        "cost-of-a-login",
        "What a login with a token costs",
        intro="Figures are means, with 95% intervals in brackets.",
        findings={token.board: list(answer.findings(token)) for token in tokens},
        leads=True,
        provenance=render_page("token.html", __package__, manifest=results.manifest, tokens=tokens),
    )
    yield Section(TOKEN.name, TOKEN.title, [each for token in tokens for each in _costs(token)])
    yield Section("token-memory", "The token's memory", [*map(ram.memory_exhibit, tokens)])
    objects = [
        Exhibit(kind, token.board, TOKEN.name, make(token))
        for kind, make in (("objects", sizes.object_table), ("serial-link", sizes.serial_table))
        for token in tokens
    ]
    yield Section("token-sizes", "Objects and the link", objects)
    beside = [each for token in tokens for each in _published(token)]
    beside += published.as_published(__package__, "published-desktop")
    yield Section("token-published", "The token beside published figures", beside)
