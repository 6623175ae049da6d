"""How a timed board's spans divide into computing and waiting for the server."""

from dataclasses import dataclass
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qrig.report import tables, wording
from qrig.report.plots import canvas
from qrig.report.plots.canvas import Plot
from qrig.report.results import CellResult, Results, grouped
from qrig.report.table import Row, Table
from qrig.report.wording import Unit
from qrig.stats.estimates import Estimate

_NOTE = (
    "Waiting is time spent sending or blocked on the socket: the network, the server's work and "
    "any timeout. Computing is all the rest, with any time that the system took for itself."
)
_COMPUTING, _WAITING = canvas.BLUE, "#f0c987"  # dark and pale, for print in grey


class _Split(NamedTuple):
    name: str
    computing: Estimate
    waiting: Estimate

    @property
    def whole(self) -> float:
        return self.computing.mean + self.waiting.mean

    @property
    def share_waiting(self) -> str:
        return wording.percent(self.waiting.mean / self.whole) if self.whole else wording.MISSING


class _Group(NamedTuple):
    heading: str
    splits: list[_Split]

    @property
    def unit(self) -> Unit:
        return Unit.suiting("time_us", (split.whole for split in self.splits))


def _fill(axes: Axes, group: _Group) -> None:
    splits, unit, rows = group.splits, group.unit, range(len(group.splits))
    computing = [split.computing.mean / unit.scale for split in splits]
    waiting = [split.waiting.mean / unit.scale for split in splits]
    axes.barh(rows, computing, 0.7, color=_COMPUTING)
    bars = axes.barh(rows, waiting, 0.7, computing, color=_WAITING)
    axes.bar_label(bars, [f"{split.share_waiting} waiting" for split in splits], padding=3)
    axes.set_xlim(0, 1.25 * max(split.whole for split in splits) / unit.scale or 1)
    canvas.label_rows(axes, [split.name for split in splits], f"Mean time, {unit.name}")


@dataclass(frozen=True)
class _StackedBars:
    title: str
    groups: list[_Group]

    def draw(self) -> Figure:
        panels = [(group.heading, 0.22 * len(group.splits)) for group in self.groups]
        figure, column = canvas.stacked(self.title, panels)
        for axes, group in zip(column, self.groups, strict=True):
            _fill(axes, group)
        keys = [canvas.key("computing", _COMPUTING, "s"), canvas.key("waiting", _WAITING, "s")]
        canvas.add_legend(figure, keys)
        return figure


def _split(result: CellResult) -> _Split:
    parts = result.estimates["computing_us"], result.estimates["waiting_us"]
    return _Split(wording.variant(result.cell), *parts)


def _row(split: _Split, unit: Unit) -> Row:
    fields = [split.name, f"{split.waiting.n:,}", unit.number(split.whole)]
    for part in (split.computing, split.waiting):
        fields += [unit.number(part.mean), unit.interval(part)]
    return Row([*fields, split.share_waiting])


def waiting_exhibit(results: Results, board: str) -> tuple[Plot, Table] | None:
    """Of means, because only they add up to the whole. None if the board has no such split."""
    cells = [r for r in results.of(board) if {"computing_us", "waiting_us"} <= r.estimates.keys()]
    if not cells:
        return None
    groups = [
        _Group(f"{trial}, {heading}", [*map(_split, alike)])
        for trial, of_trial in grouped(cells, lambda cell: cell.trial).items()
        for heading, alike in tables.by_profile(tables.cheapest_first(of_trial)).items()
    ]
    rows = {
        f"{group.heading}, in {group.unit.name}": [_row(each, group.unit) for each in group.splits]
        for group in groups
    }
    fields = (field for group in rows.values() for row in group for field in row.fields)
    has_one_boot = any(field.endswith(wording.ONE_BOOT) for field in fields)
    title = f"{results.origin(board)}: mean time computing and waiting"
    columns = ["Configuration", "Valid", "Whole", "Computing", "95% CI", "Waiting", "95% CI"]
    note = f"{_NOTE} {wording.ONE_BOOT_NOTE}" if has_one_boot else _NOTE
    return _StackedBars(title, groups), Table(title, [*columns, "Share waiting"], rows, note=note)
