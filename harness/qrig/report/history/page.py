"""A history as a page. Its many small charts are SVG from a template, which is quick."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from qrig.report import wording
from qrig.report.history import gate
from qrig.report.history.accepted import Acceptance, Baseline
from qrig.report.history.digest import COST, FIGURES
from qrig.report.history.lines import Line, Night, Step, Timeline
from qrig.report.pages import render_page
from qrig.report.table import TextTable
from qrig.stats.quantity import Ratio

WIDTH, HEIGHT = 250, 54
_LEAST_RANGE = 0.06  # of the mean, so that a steady line looks steady
_MOST_WITH_DOTS = 45


class Chart(NamedTuple):
    """Places are in the units of the picture."""

    trend: str
    band: str
    dots: list[tuple[float, float, bool, str]]  # each says whether the machine was busy
    steps: list[tuple[float, bool, str]]  # each says whether it is a rise
    accepted: float | None
    ends: tuple[str, str]  # of the scale
    newest: str
    change: str


def _path(xs: Sequence[float], ys: Sequence[float]) -> str:
    return " ".join(map("{:.1f},{:.1f}".format, xs, ys))


def percent(step: Step) -> str:
    return wording.percent(step.ratio - 1, 1, "+")


def _chart(
    line: Line, figure: str, runs: int, base: Baseline, change: Ratio | None
) -> Chart | None:
    shown = [
        (n, p, p.levels[figure])
        for n, p in zip(line.nights, line.points, strict=True)
        if figure in p.levels
    ]
    if not shown:
        return None
    means, lows, highs = np.array([(x.mean, x.low, x.high) for _, _, x in shown], dtype=float).T
    accepted = base.point.judged(figure)
    values = np.append(means, accepted.mean if accepted else means[0])
    # One hopeless interval must not flatten the line.
    reach = max(0.6 * np.ptp(values), _LEAST_RANGE * values.mean() / 2) + np.median(
        np.nan_to_num(highs - means)
    )
    middle, reach = (values.min() + values.max()) / 2, reach or 1
    bottom, top = max(0, middle - reach), middle + reach
    unit = wording.Unit.suiting(
        shown[0][1].metric(figure) if figure == COST else "heap_peak", means
    )

    def across(night: Night) -> float:
        return round(4 + (WIDTH - 8) * (night.place / (runs - 1) if runs > 1 else 1), 1)

    def down(found: "np.typing.ArrayLike") -> list[float]:
        shares = np.clip((top - np.asarray(found)) / (top - bottom), 0, 1)
        return [*np.round(2 + (HEIGHT - 4) * shares, 1).tolist()]

    xs, ys = [across(night) for night, _, _ in shown], down(means)
    upper, lower = down(np.nan_to_num(highs, nan=top)), down(np.nan_to_num(lows, nan=bottom))
    dots = [
        (x, y, figure == COST and point.is_disturbed, f"{night.name}: {unit.number(level.mean)}")
        for x, y, (night, point, level) in zip(xs, ys, shown, strict=True)
        if runs <= _MOST_WITH_DOTS
        or night is shown[-1][0]
        or (figure == COST and point.is_disturbed)
    ]
    steps = [step for step in line.steps if step.figure == figure]
    is_current = shown[-1][1] is line.points[-1]
    return Chart(
        _path(xs, ys),
        _path([*xs, *xs[::-1]], [*upper, *lower[::-1]]) if upper != lower else "",
        dots,
        [
            (across(step.night), step.ratio > 1, f"{step.night.name}: {percent(step)}")
            for step in steps
        ],
        down([accepted.mean])[0] if accepted else None,
        (unit.number(top, 3), unit.number(bottom, 3)),
        f"{unit.number(means[-1])} {unit.name}" if is_current else "no figure now",
        wording.change(change) if change else "",
    )


class Event(NamedTuple):
    """A run at which some figures changed."""

    night: Night
    steps: list[Step]  # the largest first
    what_else: list[str]


def events(timeline: Timeline) -> Iterator[Event]:
    """The newest comes first."""
    ordered = sorted(timeline.steps, key=lambda step: (-step.night.place, -abs(np.log(step.ratio))))
    for _, group in itertools.groupby(ordered, key=lambda step: step.night.place):
        steps = list(group)
        what_else = dict.fromkeys(sentence for step in steps for sentence in step.what_else())
        yield Event(steps[0].night, steps, list(what_else))


def _acceptance_table(acceptances: Sequence[Acceptance]) -> TextTable:
    columns = ["When, UTC", "By", "Run", "Reason", "Cells"]
    table = TextTable("Levels that were accepted", columns, text_columns=4)
    for each in reversed(acceptances):
        table.add(
            "", f"{each.at:%Y-%m-%d %H:%M}", each.by, each.run, each.reason, f"{len(each.cells):,}"
        )
    return table


def page(
    timeline: Timeline,
    bases: Mapping[Line, Baseline],
    acceptances: Sequence[Acceptance],
    verdict: gate.Gate | None,
) -> str:
    changes, runs = gate.changes(timeline.lines, bases), len(timeline.nights)
    boards: dict[tuple[str, str], list[tuple[Line, list[Chart | None]]]] = {}
    for line in sorted(timeline.lines, key=lambda line: -line.nights[-1].place):
        charts = [_chart(line, f, runs, bases[line], changes.get((line, f))) for f in FIGURES]
        boards.setdefault((line.key.origin, line.key.machine), []).append((line, charts))
    notes = dict.fromkeys(line.points[-1].arithmetic for line in timeline.lines)
    return render_page(
        "history.html",
        timeline=timeline,
        gate=verdict,
        boards=boards,
        events=list(events(timeline)),
        acceptances=_acceptance_table(acceptances),
        arithmetic=wording.joined(*notes),
        percent=percent,
        width=WIDTH,
        height=HEIGHT,
    )
