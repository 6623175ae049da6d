"""Holding the newest run to the accepted levels, by the rules of a comparison."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from qrig.report import wording
from qrig.report.compare.changes import GROSS
from qrig.report.history.accepted import Baseline
from qrig.report.history.digest import COST, Level
from qrig.report.history.lines import Line, Timeline
from qrig.stats.quantity import Error, Quantity, Ratio
from qrig.stats.rates import more_failures
from qrig.stats.steps import night_noise
from qrig.stats.verdicts import Judgement, is_worse_by, judge

_DEGREES_OF_NOISE = 30
_Figure = tuple[Line, str]


def _noises(figures: Sequence[_Figure]) -> list[float]:
    """From the earlier runs. One cell's estimate is rough, so none is under its board's median."""
    own, by_board = [], dict[tuple[str, str, str], list[float]]()
    for line, figure in figures:
        places, logs, errors = line.series(figure)
        earlier = len(places) - (len(line.points) - 1 in places[-1:])
        own.append(night_noise(logs[:earlier], errors[:earlier]))
        by_board.setdefault((*line.key[:2], figure), []).append(own[-1])
    usual = {key: statistics.median(noises) for key, noises in by_board.items()}
    return [max(x, usual[(*line.key[:2], f)]) for x, (line, f) in zip(own, figures, strict=True)]


def _quantity(level: Level, noise: float) -> Quantity:
    if level.error is None:
        return Quantity(level.mean, None)
    errors = (level.error, max(1, level.degrees)), (noise * level.mean, _DEGREES_OF_NOISE)
    return Quantity(level.mean, tuple(Error({object(): size}, degrees) for size, degrees in errors))


def changes(lines: Sequence[Line], bases: Mapping[Line, Baseline]) -> dict[_Figure, Ratio | None]:
    """Each line's last point over its accepted level, for the figures that both have."""
    figures = [
        (line, figure)
        for line in lines
        if not bases[line].is_of(line.nights[-1])
        for figure in line.points[-1].levels
        if figure in bases[line].point.levels
    ]
    found = {}
    for (line, figure), noise in zip(figures, _noises(figures), strict=True):
        levels = (point.judged(figure) for point in (line.points[-1], bases[line].point))
        found[line, figure] = Ratio.of(*(_quantity(level, noise) for level in levels if level))
    return found


@dataclass
class Gate:
    limit: float
    regressions: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    checked: int = 0
    new_lines: int = 0  # cells for which the newest run is itself the accepted level

    @property
    def outcome(self) -> str:
        rule = f"credibly over {100 * self.limit:g}% worse than the accepted level, or failing more"
        sentences = []
        if self.regressions:
            sentences.append(f"Regression: the newest run is {rule}.")
        if self.unchecked:
            sentences.append("The gate could not check everything, and so does not pass.")
        if not sentences and self.checked:
            sentences.append(f"Passed: none of {wording.counted(self.checked, 'cell')} is {rule}.")
        if self.new_lines:
            sentences.append(
                f"For {wording.counted(self.new_lines, 'cell')} the newest run is the accepted "
                "level, so there was nothing to compare."
            )
        return " ".join(sentences)

    def judge_figure(self, line: Line, figure: str, base: Baseline, found: Judgement) -> None:
        point = line.points[-1]
        subject, since = f"{line.key.cell}: {point.metric(figure)}", f"since {base.run}"
        if found.ratio is None:
            if point.levels[figure].mean > 0:
                self.regressions.append(f"{subject} is up from nothing {since}")
            return
        was_busy = figure == COST and (point.is_disturbed or base.point.is_disturbed)
        change, gross = wording.change(found.ratio), (1 + self.limit) * GROSS
        if is_worse_by(found, gross - 1 if was_busy else self.limit):
            self.regressions.append(f"{subject} is up by {change} {since}")
        elif is_worse_by(found, self.limit):
            self.unchecked.append(f"{subject} is up by {change} {since}, but the machine was busy")
        elif (ends := found.ratio.interval()) is None or ends[1] > gross:
            self.unchecked.append(
                f"{subject} has too little data, and a change of {change} {since}"
            )

    def judge_failures(self, lines: Sequence[Line], bases: Mapping[Line, Baseline]) -> None:
        pairs = [(bases[line].point, line.points[-1]) for line in lines]
        worse = more_failures([(old.as_attempts(), new.as_attempts()) for old, new in pairs])
        for (old, new), fails_more in zip(pairs, worse, strict=True):
            cell = new.line.cell
            if new.wrong_results:
                self.regressions.append(f"{cell}: gave {new.wrong_results}")
            elif fails_more and new.absence:
                self.regressions.append(
                    f"{cell}: {new.absence}, where the accepted run has a figure"
                )
            elif fails_more:
                self.regressions.append(
                    f"{cell}: fails more often, {new.failed:,} of {new.failed + new.valid:,} "
                    f"against {old.failed:,} of {old.failed + old.valid:,}"
                )
            elif not (new.valid or new.absence):
                self.unchecked.append(f"{cell}: no valid sample")


def _lost(timeline: Timeline, is_accepted: bool) -> Iterator[str]:
    *earlier, newest = timeline.nights
    for each in timeline.left_out:
        if each.may_be_newest:
            yield f"{each.name} seems later than {newest.name}, but {each.why.removesuffix('.')}"
    last = next((n for n in reversed(earlier) if n.digest.plan == newest.digest.plan), None)
    if last and not is_accepted:
        chosen = {line.key.cell for line in timeline.lines}
        before, now = ({point.line.cell for point in n.digest.points} for n in (last, newest))
        yield from (
            f"{cell}: in {last.name}, but not in the newest run"
            for cell in sorted(before & chosen - now)
        )


def check(
    timeline: Timeline, bases: Mapping[Line, Baseline], limit: float, figures: Sequence[str]
) -> Gate:
    newest = timeline.nights[-1]
    lines = [line for line in timeline.lines if line.nights[-1] is newest]
    ratios = {key: each for key, each in changes(lines, bases).items() if key[1] in figures}
    fresh = sum(bases[line].is_of(newest) for line in lines)
    gate = Gate(limit, checked=len({line for line, _ in ratios}), new_lines=fresh)
    for (line, figure), found in zip(ratios, judge(list(ratios.values()), limit), strict=True):
        gate.judge_figure(line, figure, bases[line], found)
    gate.judge_failures(lines, bases)
    gate.unchecked += _lost(timeline, is_accepted=bool(lines) and fresh == len(lines))
    if not (gate.checked or fresh or gate.regressions or gate.unchecked):
        gate.unchecked.append(f"{newest.name} has no chosen cell with {wording.series(figures)}")
    return gate
