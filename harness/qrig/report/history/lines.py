"""Runs in the order of their starts, and each cell's line through them."""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from qrig.core.cell import name_matches
from qrig.core.errors import InputError
from qrig.report import facts
from qrig.report.history.cache import digests
from qrig.report.history.digest import COST, FIGURES, Digest, LineKey, Point
from qrig.stats import steps
from qrig.stats.errors import Values
from qrig.store.run_folder import open_run

_FALSE_ALARM = 0.01  # for a whole page. Choosing the places first about doubles it


class Night(NamedTuple):
    """A run, and its place among them."""

    place: int
    name: str
    digest: Digest


class Step(NamedTuple):
    line: "Line"
    figure: str
    at: int  # in the line's points
    since: int  # the last point that is known to be at the old level
    ratio: float

    @property
    def night(self) -> Night:
        return self.line.nights[self.at]

    def what_else(self) -> list[str]:
        old, new = (self.line.facts(at) for at in (self.since, self.at))
        return [*map(str, facts.differences(old, new)), *facts.in_words(old, new)]


@dataclass(eq=False)
class Line:
    key: LineKey
    nights: list[Night] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    def facts(self, at: int) -> dict[str, str]:
        digest = self.nights[at].digest
        return digest.run_facts | digest.board_facts[self.points[at].facts]

    def series(self, figure: str) -> tuple[list[int], Values, Values]:
        """The places, logarithms and relative errors of the points that can show a change."""
        places, means, errors = [], [], []
        for at, point in enumerate(self.points):
            level = point.judged(figure)
            is_calm = not (figure == COST and point.is_disturbed)
            if is_calm and level and level.mean > 0 and level.error is not None:
                places.append(at)
                means.append(level.mean)
                errors.append(level.error)
        return places, np.log(means), np.divide(errors, means)


class LeftOut(NamedTuple):
    name: str
    why: str
    may_be_newest: bool = False

    def __str__(self) -> str:
        return f"{self.name} is left out: {self.why.removesuffix('.')}."


@dataclass(frozen=True)
class Timeline:
    nights: list[Night]
    lines: list[Line]
    left_out: list[LeftOut]

    @property
    def steps(self) -> list[Step]:
        return [step for line in self.lines for step in line.steps]


def _may_be_later(name: str, runs: Mapping[str, Path], last: Night) -> bool:
    with contextlib.suppress(InputError):
        return open_run(runs[name]).manifest.started >= last.digest.started
    # Without a manifest there are its files' times, and its name, which is usually its date.
    ours, theirs = (
        max((os.lstat(file).st_mtime for file in runs[each].glob("*.json*")), default=0)
        for each in (name, last.name)
    )
    return name > last.name and ours >= theirs


def _without_repeats(read: Mapping[str, Digest], left_out: list[LeftOut]) -> Iterator[str]:
    originals = {key for each in read.values() if not each.is_merged for key in each.identities}
    seen: dict[tuple[str, ...], list[str]] = {}
    for name in sorted(read, key=lambda name: (read[name].started, name)):
        digest = read[name]
        alike = seen.setdefault(tuple(digest.identities), [])
        if digest.is_merged and originals.issuperset(digest.identities):
            left_out.append(LeftOut(name, "it was merged from runs that are here too"))
        elif twin := next((each for each in alike if read[each].points == digest.points), None):
            left_out.append(LeftOut(name, f"it is a copy of {twin}"))
        else:
            alike.append(name)
            yield name


def _nights(runs: Mapping[str, Path]) -> tuple[list[Night], list[LeftOut]]:
    found = dict(zip(runs, digests(list(runs.values())), strict=True))
    read = {name: each for name, each in found.items() if isinstance(each, Digest)}
    left_out: list[LeftOut] = []
    nights = [
        Night(at, name, read[name]) for at, name in enumerate(_without_repeats(read, left_out))
    ]
    for name in sorted(found.keys() - read.keys()):
        is_newer = not nights or _may_be_later(name, runs, nights[-1])
        why = str(found[name]).replace(str(runs[name]), name)
        left_out.append(LeftOut(name, why, is_newer))
    if not nights:
        raise InputError("\n".join(["there is no finished run to show.", *map(str, left_out[:10])]))
    return nights, left_out


def find_all_steps(lines: Sequence[Line]) -> None:
    series = [(line, figure, *line.series(figure)) for line in lines for figure in FIGURES]
    # A figure that never varies cannot raise a false alarm.
    varying = sum(len(logs) > 1 and bool(np.ptp(logs)) for *_, logs, _ in series)
    for line, figure, places, logs, errors in series:
        if found := steps.find_steps(logs, errors, _FALSE_ALARM / max(1, varying)):
            for at, ratio in zip(found, steps.step_sizes(logs, found), strict=True):
                line.steps.append(Step(line, figure, places[at], places[at - 1], ratio))


def lines_through(nights: Sequence[Night], only: str | None = None) -> list[Line]:
    by_key: dict[LineKey, Line] = {}
    for night in nights:
        for point in night.digest.points:
            if (line := by_key.get(point.line)) is None:
                line = by_key[point.line] = Line(point.line)
            line.nights.append(night)
            line.points.append(point)
    lines = [each for each in by_key.values() if only is None or name_matches(each.key.cell, only)]
    if not lines:
        example = f" Cells have names like {next(iter(by_key)).cell}" if by_key else ""
        raise InputError(f"--only: {only!r} matches no cell.{example}")
    find_all_steps(lines)
    return lines


def timeline_of(runs: Mapping[str, Path], only: str | None) -> Timeline:
    nights, left_out = _nights(runs)
    return Timeline(nights, lines_through(nights, only), left_out)
