"""Studies' times and overheads beside a run's. Only for the same algorithm: Kyber is not ML-KEM."""

from collections.abc import Iterator, Sequence
from functools import partial

from qrig.report import published
from qrig.report.published import Figure, Ours
from qrig.report.results import CellResult, Results, grouped
from qrig.report.section import Exhibit
from qrig.stats.quantity import Quantity
from qrig.workloads.primitives.report.description import in_order, kind, name
from qrig.workloads.primitives.report.details import bursts
from qrig.workloads.primitives.report.sizes import OUTPUTS, bytes_sent, overhead

_PAYLOAD = 64  # the bytes on which a study's table `published-overhead` states its figures


def _mean(result: CellResult, metric: str) -> Quantity | None:
    """Over every operation that was run, as the studies take it."""
    burst = bursts(result)
    return Quantity(burst[1], None) if burst else published.mean_of(result, metric)


def _overhead(figure: Figure, cells: Sequence[CellResult]) -> Ours | None:
    if not (chosen := figure.chosen(cells)) or not (sent := bytes_sent(chosen)):
        return None
    ways = zip((f"{OUTPUTS[kind(chosen[0].cell)]} alone", "with key"), sent, strict=True)
    way = next((way for way, added in ways if round(100 * added / _PAYLOAD) == figure.number), None)
    fields = [f"{overhead(added, _PAYLOAD)} ({added:,.0f} B)" for added in sent]
    return Ours([*fields, f"yes, {way}" if way else "no"], flagged=not way)


def exhibits(results: Results, boards: dict[str, list[CellResult]]) -> Iterator[Exhibit]:
    every = in_order(result for cells in boards.values() for result in cells)
    yield from published.beside(
        __package__,
        "published-times",
        results,
        grouped(every, lambda cell: f"{name(cell)}, {cell.profile}. {results.origin(cell.board)}"),
        across_boards=True,
        measure=partial(published.means, mean=_mean),
        notes=["This run's are means over every operation that it ran."],
    )
    columns = ["This run, alone", "This run, with key", "Follows from the sizes"]
    for cells in boards.values():
        yield from published.beside(
            *(__package__, "published-overhead", results, grouped(in_order(cells), name)),
            columns=columns,
            measure=_overhead,
        )
