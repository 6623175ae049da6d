"""What the key exchange, the signature and verification each add, with the rest held equal."""

from collections.abc import Iterator, Mapping, Sequence

from qrig.core.cell import Cell
from qrig.report.algorithms import label
from qrig.report.description import describe
from qrig.report.plots.forest import Forest, Panel, Point
from qrig.report.published import differences
from qrig.report.results import CellResult, Results, grouped, one_boot_remark
from qrig.report.section import AS_A_TABLE, Exhibit
from qrig.report.table import TextTable
from qrig.report.wording import MISSING, Unit
from qrig.stats.quantity import Quantity, average

# The QEaaS study's classical baseline.
BASELINE = {"kex": "p256", "sig": "ecdsa-p256"}
Means = Mapping[Cell, Quantity]


def _levels(means: Means, dimension: str) -> list[str]:
    """The baseline first."""
    levels = dict.fromkeys(getattr(cell, dimension) for cell in means)
    return sorted(levels, key=lambda level: level != BASELINE[dimension])


def _effects(means: Means) -> Iterator[tuple[str, list[Quantity]]]:
    (base_kex, *kexes), (base_sig, *sigs) = _levels(means, "kex"), _levels(means, "sig")
    for kex in kexes:
        name = f"Key exchange: {label(kex)} instead of {label(base_kex)}"
        yield name, differences(means, {"kex": kex}, {"kex": base_kex})
    # Verification costs what the signature makes it cost, so neither is averaged over the other.
    for sig in sigs:
        for verify, word in ((False, ", unverified"), (True, ", verified"), (None, "")):
            name = f"Signature: {label(sig)} instead of {label(base_sig)}{word}"
            yield name, differences(means, {"sig": sig, "verify": verify}, {"sig": base_sig})
    for sig in (base_sig, *sigs):
        name = f"Verification, with {label(sig)}"
        yield name, differences(means, {"sig": sig, "verify": True}, {"verify": False})


def effects(cells: Sequence[CellResult]) -> dict[str, dict[str, list[Quantity]]]:
    """By setting and by change: a difference for each pair of cells that differ in nothing else."""
    found = {}
    for group in grouped(cells, lambda cell: cell.setting).values():
        means = {r.cell: r.cost.quantity for r in group if r.cost and r.cell.kex and r.cell.sig}
        if means and (known := {name: pairs for name, pairs in _effects(means) if pairs}):
            found[describe(next(iter(means))).setting] = known
    return found


def effect_exhibit(results: Results, cells: Sequence[CellResult]) -> Exhibit:
    board, found = cells[0].cell.board, effects(cells)
    sizes = (abs(average(pairs).value) for group in found.values() for pairs in group.values())
    unit = Unit.suiting(cells[0].cost_metric, sizes)
    title = f"{results.origin(board)}: what one change adds to a {cells[0].span}"
    columns = ["Change", "Adds (95% CI)", "Pairs of cells", "Least to most"]
    notes = ["Each is a mean over the pairs that differ in nothing else.", one_boot_remark(cells)]
    table, panels = TextTable(f"{title}, in {unit.name}", columns, notes=notes), []
    for heading, group in found.items():
        panels.append(Panel(heading, []))
        for name, pairs in group.items():
            mean, values = average(pairs), [each.value for each in pairs]
            ends = " to ".join(unit.number(end, 3) for end in (min(values), max(values)))
            table.add(
                heading, name, unit.within(mean), f"{len(pairs):,}", ends if pairs[1:] else MISSING
            )
            panels[-1].rows.append((name, [Point.of(mean, unit.scale)]))
    plot = Forest(title, unit.name, panels, line_at=0)
    return Exhibit("effects", board, "", table, plot, fold=AS_A_TABLE)
