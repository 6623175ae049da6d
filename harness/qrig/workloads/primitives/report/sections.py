"""The primitives' part of a report."""

import statistics
from collections.abc import Iterable, Iterator

from qrig.core.operations import EVERY_OP
from qrig.report import pairs, tables
from qrig.report.pages import render_page
from qrig.report.plots.canvas import Plot
from qrig.report.plots.distribution import Distribution
from qrig.report.results import CellResult, Results
from qrig.report.section import AS_A_TABLE, Exhibit, Section
from qrig.report.table import TextTable
from qrig.report.wording import Unit
from qrig.workloads.primitives.algorithms import IMPLEMENTATION_LABELS, LIBOQS, PEERS, WOLFSSL
from qrig.workloads.primitives.report import answer, details, sizes, studies
from qrig.workloads.primitives.report.description import OPERATIONS
from qrig.workloads.primitives.report.energy import energy_section
from qrig.workloads.primitives.report.leakage.section import leakage_section
from qrig.workloads.primitives.report.matrix import matrices
from qrig.workloads.primitives.report.scatter import size_plot
from qrig.workloads.primitives.trials import PRIMITIVE

_PUBLISHED = (
    "The published figures come from other hardware and other builds. Kyber, Dilithium and "
    "SPHINCS+ preceded ML-KEM, ML-DSA and SLH-DSA and differ from them, so the standards have no "
    "row here."
)


def _provenance(results: Results) -> str:
    manifest = results.manifest
    cells = [cell for cell in manifest.cells if cell.kind.workload == PRIMITIVE.workload]
    used = dict.fromkeys((cell.implementation, cell.profile) for cell in cells)
    own = {
        (library, name) for name, each in manifest.profiles.items() for library in each.libraries
    }
    return render_page(
        "primitives.html",
        __package__,
        manifest=manifest,
        boards=dict.fromkeys(cell.board for cell in cells),
        implementations={implementation for implementation, _ in used},
        peers=PEERS,
        has_pinned_wolfssl=any(each[0] == WOLFSSL and each not in own for each in used),
        changed={
            IMPLEMENTATION_LABELS[library]: [p for i, p in used if i == library and (i, p) in own]
            for library in (WOLFSSL, LIBOQS)
        },
    )


def _costs(results: Results, cells: list[CellResult], op: str) -> Iterator[Exhibit]:
    """An operation at a time, because a board can have hundreds of cells."""
    if cells := [result for result in cells if result.cell.op == op and not result.absence]:
        board = cells[0].cell.board
        title = f"{results.origin(board)}: {OPERATIONS[op].lower()}"
        middle = statistics.median([r.cost.mean for r in cells if r.cost] or [0])
        plot = Distribution(
            f"{title}, every valid sample",
            tables.by_heading(tables.cheapest_first(cells)),
            Unit.suiting(cells[0].cost_metric, [middle]),
        )
        fold = f"{OPERATIONS[op]}: every sample, means and intervals"
        yield Exhibit("cost", board, op, tables.cost_table(title, cells), plot, fold=fold)


def _of_board(results: Results, cells: list[CellResult]) -> dict[str, list[Exhibit]]:
    """By section."""
    board, origin = cells[0].cell.board, results.origin(cells[0].cell.board)

    def folded(kind: str, table: TextTable, fold: str, plot: Plot | None = None) -> Exhibit:
        return Exhibit(kind, board, PRIMITIVE.name, table, plot, fold=fold)

    return {
        "sizes": [
            folded("keys", sizes.key_table(origin, cells), AS_A_TABLE, size_plot(results, cells)),
            folded("overhead", sizes.overhead_table(results, cells), "Network overhead"),
        ],
        "details": [
            folded("resources", details.resource_table(origin, cells), "Stack, heap and cycles"),
            folded("bursts", details.burst_table(origin, cells), "Timed bursts"),
            folded("checks", details.check_table(origin, cells), "The checks that were passed"),
            tables.spread_exhibit(results, cells),
            pairs.neighbour_exhibit(results, cells),
        ],
    }


def _of_primitives(results: Results, boards: dict[str, list[CellResult]]) -> Iterator[Section]:
    findings = {board: answer.findings(results, cells) for board, cells in boards.items()}
    intro = "Each operation's line names the lowest means, whatever the security level."
    yield Section(
        "within-reach", "Which primitives are within reach", [], intro, findings, leads=True
    )
    absences = [tables.absence_exhibit(results, cells) for cells in boards.values()]
    shown = [*matrices(results, boards), *absences]
    yield Section(
        PRIMITIVE.name, PRIMITIVE.title, shown, results.span(PRIMITIVE.name), is_abreast=True
    )
    parts = [_of_board(results, cells) for cells in boards.values()]
    shown = [each for part in parts for each in part["sizes"]]
    yield Section("primitive-sizes", "Sizes and network overhead", shown)
    shown = list(studies.exhibits(results, boards))
    yield Section("primitive-published", "Primitives beside published figures", shown, _PUBLISHED)
    shown = [each for op in EVERY_OP for c in boards.values() for each in _costs(results, c, op)]
    shown += [each for part in parts for each in part["details"]]
    yield Section("primitive-details", "Each operation in detail", shown, tables.DOTS)
    yield energy_section(results, boards)


def sections(results: Results) -> Iterable[Section]:
    yield Section("implementations", "Implementations", provenance=_provenance(results))
    if boards := results.by_board(PRIMITIVE.name):
        yield from _of_primitives(results, boards)
    if "leakage" in results.trials:
        yield leakage_section(results)
