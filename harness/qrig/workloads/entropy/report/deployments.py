"""What a chain, a CA's algorithm and a client's certificate add to a handshake."""

from qrig.core.cell import Cell
from qrig.report.description import describe
from qrig.report.results import CellResult, Results, grouped, one_boot_remark
from qrig.report.section import BRIEFLY, Exhibit
from qrig.report.table import TextTable
from qrig.report.tables import cost_unit
from qrig.report.wording import MISSING, listed, whole
from qrig.workloads.entropy.deployments import Deployment
from qrig.workloads.entropy.report.description import condition

_SIZES = {"heap_peak": "Heap peak", "heap_needed": "Heap needed", "flash_bytes": "Flash"}


def _simplest(cell: Cell) -> Cell:
    return cell.but(**Deployment.usual(cell.sig)._asdict())


def _departures(cell: Cell) -> list[str]:
    return [condition(*each) for each in cell.departures.items() if each[0] in Deployment._fields]


def _traffic(result: CellResult) -> str:
    both = [found.mean for way in ("tx", "rx") if (found := result.estimates.get(f"{way}_bytes"))]
    return whole(sum(both) if both else None)


def deployment_exhibit(results: Results, cells: list[CellResult]) -> Exhibit:
    """For one board's handshakes. Empty unless some have more than the simplest certificates."""
    board, certified = cells[0].cell.board, [result for result in cells if result.cell.sig]
    unit, record = cost_unit(certified or cells), results.manifest.boards[board]
    sizes = list(_SIZES)[: 3 if record.is_32_bit else 1]
    table = TextTable(
        f"{results.origin(board)}: {cells[0].span} by its certificates, in {unit.name}",
        [
            "Certificates",
            "Failed",
            "Mean",
            "Adds (95% CI)",
            "Bytes",
            *map(_SIZES.__getitem__, sizes),
        ],
    )
    for simplest, group in grouped(certified, _simplest).items():
        base = next((result.cost for result in group if not _departures(result.cell)), None)
        for result in group if any(_departures(each.cell) for each in group) else ():
            cost, departures = result.cost, _departures(result.cell)
            table.add(
                listed(describe(simplest).variant, f"{simplest.profile} profile"),
                listed(*departures) or "the simplest",
                f"{result.failed:,}",
                unit.number(cost.mean if cost else None),
                unit.within(cost.quantity - base.quantity)
                if cost and base and departures
                else MISSING,
                _traffic(result),
                *(whole(results.size_of(result, figure)) for figure in sizes),
                flagged=result.failed > 0,
            )
    table.notes += [
        "In the simplest, the server sends one certificate, its CA has the same algorithm, and the "
        "board has none. Bytes are UDP payload in both directions. Memory is the highest of any "
        "valid sample, in bytes.",
        one_boot_remark(certified),
    ]
    return Exhibit("deployments", board, "", table, terminal_columns=BRIEFLY)
