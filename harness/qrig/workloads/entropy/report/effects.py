"""What the key exchange, the signature and verification each add, with the rest held equal."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from qrig.core.cell import Cell
from qrig.report import wording
from qrig.report.plots.forest import Forest, Panel, Point
from qrig.report.results import CellResult, Results, grouped, one_boot_remark
from qrig.report.table import Row, Table
from qrig.report.wording import MISSING, Unit
from qrig.stats.quantity import Quantity, average

# The original study's classical baseline.
BASELINE = {"kex": "p256", "sig": "ecdsa-p256"}
Means = Mapping[Cell, Quantity]


@dataclass(frozen=True)
class Effect:
    name: str
    differences: list[Quantity]  # one for each pair of cells that differ in nothing else

    @property
    def mean(self) -> Quantity:
        return average(self.differences)


def chosen(means: Means, wanted: Mapping[str, Any]) -> list[Cell]:
    return [c for c in means if all(getattr(c, key) == value for key, value in wanted.items())]


def differences(
    means: Means, wanted: Mapping[str, Any], instead: Mapping[str, Any]
) -> list[Quantity]:
    pairs = ((cell, cell.but(**instead)) for cell in chosen(means, wanted))
    return [means[cell] - means[other] for cell, other in pairs if other in means]


def _levels(means: Means, dimension: str) -> list[str]:
    """The baseline first."""
    levels = dict.fromkeys(getattr(cell, dimension) for cell in means)
    return sorted(levels, key=lambda level: level != BASELINE[dimension])


def _effects(means: Means) -> Iterator[Effect]:
    (base_kex, *kexes), (base_sig, *sigs) = _levels(means, "kex"), _levels(means, "sig")
    for kex in kexes:
        name = f"Key exchange: {wording.kex_label(kex)} instead of {wording.kex_label(base_kex)}"
        yield Effect(name, differences(means, {"kex": kex}, {"kex": base_kex}))
    # Verification costs what the signature makes it cost, so neither is averaged over the other.
    for sig in sigs:
        swap = f"{wording.sig_label(sig)} instead of {wording.sig_label(base_sig)}"
        for verify, word in ((False, ", unverified"), (True, ", verified"), (None, "")):
            name = f"Signature: {swap}{word}"
            yield Effect(
                name, differences(means, {"sig": sig, "verify": verify}, {"sig": base_sig})
            )
    for sig in (base_sig, *sigs):
        name = f"Verification, with {wording.sig_label(sig)}"
        yield Effect(name, differences(means, {"sig": sig, "verify": True}, {"verify": False}))


def effects(cells: Sequence[CellResult]) -> dict[str, list[Effect]]:
    """By setting."""
    found = {}
    for setting, group in grouped(cells, lambda cell: cell.setting).items():
        means = {r.cell: r.cost.quantity for r in group if r.cost and r.cell.kex and r.cell.sig}
        if means and (known := [effect for effect in _effects(means) if effect.differences]):
            found[wording.setting(setting)] = known
    return found


def _row(effect: Effect, unit: Unit) -> Row:
    sizes = [each.value for each in effect.differences]
    spread = " to ".join(unit.number(end, 3) for end in (min(sizes), max(sizes)))
    fields = [effect.name, unit.within(effect.mean), f"{len(sizes):,}"]
    return Row([*fields, spread if len(sizes) > 1 else MISSING])


def effect_exhibit(results: Results, board: str) -> tuple[Forest, Table] | None:
    cells = results.of(board, "handshake")
    if not (found := effects(cells)):
        return None
    sizes = (abs(effect.mean.value) for group in found.values() for effect in group)
    unit = Unit.suiting(cells[0].cost_metric, sizes)
    title = (
        f"{results.origin(board)}: what one change adds to a "
        f"handshake{wording.span(cells[0].cost_metric)}"
    )
    panels = [
        Panel(heading, [(e.name, [Point.of(e.mean, unit.scale)]) for e in group])
        for heading, group in found.items()
    ]
    table = Table(
        f"{title}, in {unit.name}",
        ["Change", "Adds (95% CI)", "Pairs of cells", "Least to most"],
        {heading: [_row(effect, unit) for effect in group] for heading, group in found.items()},
        note=f"Each is a mean over the pairs that differ in nothing else. {one_boot_remark(cells)}",
    )
    return Forest(title, unit.name, panels, line_at=0), table
