"""Figures that studies have published, set beside a run's. docs/papers.md has the format."""

import functools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, model_validator

from qrig.core import files
from qrig.core.cell import Cell
from qrig.core.saved_text import read_toml
from qrig.core.schema import installed_schema
from qrig.report import wording
from qrig.report.description import origin, qualified
from qrig.report.plots.forest import PUBLISHED, Forest, Panel, Point
from qrig.report.results import CellResult, Results, one_boot_remark
from qrig.report.section import Exhibit, Finding, Headline
from qrig.report.table import TextTable
from qrig.report.wording import MISSING, Unit, joined
from qrig.stats.quantity import Quantity, Ratio, average, weighted_sum

_NOT_OURS = "The published figures were not measured here."
REPRODUCED, SAME_DIRECTION = "reproduced", "same direction"
REVERSED, CANNOT_TELL = "reversed", "cannot tell"
_NEAR = 0.1
_VERDICTS = (
    "A ratio has the same direction, or is reversed, if its interval lies wholly on one side of "
    f"no difference. It is reproduced if it is also within {_NEAR:.0%} of the published ratio, and "
    "its effect is from half to twice the published one. Amounts get no verdict."
)


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Figure(_Record):
    what: str
    stated: list[str]  # text, so that a study's rounding and its bounds stay as they were printed
    cells: dict[str, Any] = {}  # the columns that choose ours
    metric: str = ""
    less: dict[str, Any] = {}
    over: dict[str, Any] = {}
    flagged: bool = False

    @property
    def number(self) -> float:
        """The first that is stated."""
        return float(re.findall(r"[\d.]+", self.stated[0].replace(",", ""))[0])

    @property
    def ratio(self) -> float:
        """Of a figure that is `over` another."""
        if not self.stated[0].endswith("%"):
            return self.number
        return 1 + self.number / (-100 if self.stated[0].startswith(("−", "-")) else 100)

    def verdict(self, ours: Point | None) -> str:
        if not self.over:
            return MISSING
        if ours is None or ours.interval is None or ours.interval[0] <= 1 <= ours.interval[1]:
            return CANNOT_TELL
        if (ours.value > 1) != (self.ratio > 1):
            return REVERSED
        is_near = abs(math.log(ours.value / self.ratio)) <= math.log1p(_NEAR)
        is_as_large = 0.5 * abs(self.ratio - 1) <= abs(ours.value - 1) <= 2 * abs(self.ratio - 1)
        return REPRODUCED if is_near and is_as_large else SAME_DIRECTION

    @property
    def parts(self) -> int:
        """How many cells it is the total of."""
        return math.prod(len(each) for each in self.cells.values() if isinstance(each, list))

    def chosen(self, cells: Sequence[CellResult]) -> list[CellResult]:
        return [result for result in cells if self.cells and is_chosen(result.cell, self.cells)]


class StudyTable(_Record):
    title: str
    platform: str = ""
    columns: list[str]
    text_columns: int = 0
    note: str = ""
    remarks: dict[str, str] = {}  # by a glob of our cells
    axis: str = ""
    in_full: bool = False
    rows: dict[str, list[Figure]]  # by heading

    @model_validator(mode="after")
    def _rows_fit(self) -> Self:
        for figure in (figure for figures in self.rows.values() for figure in figures):
            if len(figure.stated) != len(self.columns):
                raise ValueError(f"{figure.what}: state a figure for each column.")
            named = {*figure.cells, *figure.less, *figure.over}
            if unknown := named.difference(installed_schema().cell_columns):
                raise ValueError(f"{figure.what}: {min(unknown)!r} is not a column of a cell.")
        return self


class Study(_Record):
    format: Literal[2]
    name: str
    source: str
    constants: dict[str, float] = {}
    tables: dict[str, StudyTable]

    def label(self, table: StudyTable) -> str:
        return f"{self.name} ({wording.listed('published', table.platform)})"


@functools.cache
def studies(package: str) -> dict[str, Study]:
    """Those in the package's folder `published`, by the names of their files."""
    paths = sorted(Path(str(resources.files(package)), "published").glob("*.toml"))
    return {path.stem: files.validate(Study, read_toml(path), path) for path in paths}


def is_chosen(cell: Cell, wanted: Mapping[str, Any]) -> bool:
    return all(
        cell.get(column) in (value if isinstance(value, list) else [value])
        for column, value in wanted.items()
    )


def differences(
    means: Mapping[Cell, Quantity], wanted: Mapping[str, Any], instead: Mapping[str, Any]
) -> list[Quantity]:
    """One for each wanted cell, less the cell that differs from it only as `instead` says."""
    pairs = ((cell, cell.but(**instead)) for cell in means if is_chosen(cell, wanted))
    return [means[cell] - means[other] for cell, other in pairs if other in means]


class Ours(NamedTuple):
    """What stands beside a published figure."""

    fields: list[str]
    point: Point | None = None  # a ratio, or milliseconds
    flagged: bool = False
    name: str = ""  # of what we measured, where the study's name for it would mislead


def _metric(figure: Figure, result: CellResult) -> str:
    cost = result.cost_metric.removeprefix(wording.TO_FIRST_RESPONSE)
    return figure.metric.format(cost=cost) or result.cost_metric


def mean_of(result: CellResult, metric: str) -> Quantity | None:
    return found.quantity if (found := result.estimates.get(metric)) else None


def _amount(figure: Figure, means: Mapping[Cell, Quantity], **changes: Any) -> Quantity | None:
    wanted = figure.cells | changes
    terms = [mean for cell, mean in means.items() if is_chosen(cell, wanted)]
    if figure.less:
        terms = differences(means, wanted, figure.less)
    if len(terms) < figure.parts:
        return None
    return weighted_sum((1, term) for term in terms) if figure.parts > 1 else average(terms)


def _ratio(figure: Figure, top: Quantity, bottom: Quantity | None) -> Ours | None:
    if bottom is None or not (ratio := Ratio.of(top, bottom)):
        return None
    # A difference that may be zero has no ratio worth drawing.
    if figure.less and any((each.interval() or (1, 1))[0] <= 0 for each in (top, bottom)):
        return None
    words = wording.change if figure.stated[0].endswith("%") else wording.times
    return Ours([words(ratio)], Point(ratio.value, ratio.interval()))


def means(
    figure: Figure,
    cells: Sequence[CellResult],
    unit: Unit | None = None,
    mean: Callable[[CellResult, str], Quantity | None] = mean_of,
) -> Ours | None:
    """The mean, total, difference or ratio that the figure asks for."""
    chosen = figure.chosen(cells)
    if len(chosen) < figure.parts:
        return None
    found = {r.cell: each for r in cells if (each := mean(r, _metric(figure, r)))}
    if (amount := _amount(figure, found)) is None:
        blank = next((result.why_blank for result in chosen if not result.cost), None)
        return Ours([blank]) if blank else None
    if figure.over:
        return _ratio(figure, amount, _amount(figure, found, **figure.over))
    unit = unit or Unit.suiting(_metric(figure, chosen[0]), [abs(amount.value)])
    text = unit.within(amount, is_named=True, may_be_negative=bool(figure.less))
    return Ours([text], Point.of(amount, wording.MS.scale))


class _Counterparts(NamedTuple):
    heading: str
    figure: Figure
    ours: dict[str, Ours]  # by setting

    @property
    def label(self) -> str:
        name = next((each.name for each in self.ours.values()), "")
        return f"Published: {self.figure.what}\nThis run: {name}" if name else self.figure.what

    @property
    def stated(self) -> float:
        return self.figure.ratio if self.figure.over else self.figure.number

    @property
    def points(self) -> list[Point]:
        found = ((setting, each.point) for setting, each in self.ours.items())
        return [point._replace(series=f"this run, {setting}") for setting, point in found if point]


def _plot(title: str, axis: str, matches: Sequence[_Counterparts]) -> Forest | None:
    rows = [
        (match.label, [Point(match.stated, None, PUBLISHED), *match.points])
        for match in matches
        if axis and match.points and match.heading == matches[0].heading
    ]
    line_at = 1 if matches[0].figure.over else 0
    return Forest(title, axis, [Panel("", rows)], line_at, starts_at=0) if rows else None


def _remarks(given: StudyTable, used: list[CellResult], points: list[Point]) -> Iterator[str]:
    for glob, remark in given.remarks.items():
        if any(result.cell.matches(glob) for result in used):
            yield remark
    if any(point.interval for point in points):
        yield joined("Brackets after this run's figures hold 95% intervals.", one_boot_remark(used))
    if points and not all(result.is_timed for result in used):
        yield "Instruction counts cannot be compared with times."


def _findings(study: Study, matches: Sequence[_Counterparts], qualifier: str) -> Iterator[Finding]:
    claims = [(m.figure, *each) for m in matches if m.figure.over for each in m.ours.items()]
    counts = Counter(figure.verdict(ours.point) for figure, _, ours in claims)
    order = (REPRODUCED, SAME_DIRECTION, REVERSED, CANNOT_TELL)
    if tally := wording.listed(*(f"{each} {counts[each]}" for each in order if counts[each])):
        yield Headline(
            "published", f"Ratios{qualifier} beside {study.name}'s: {tally}.", counts=counts
        )
    for figure, setting, ours in claims:
        if figure.verdict(ours.point) == REVERSED:
            text = (
                f"Reversed{f' ({setting})' * bool(setting)}: {figure.what} is {ours.fields[0]} "
                f"here{qualifier}, where {study.name} has {figure.stated[0]}."
            )
            yield Finding(REVERSED, text, what=figure.what, setting=setting)


def beside(
    package: str,
    kind: str,
    results: Results,
    settings: Mapping[str, Sequence[CellResult]],
    *,
    across_boards: bool = False,
    columns: Sequence[str] = ("This run",),
    measure: Callable[[Figure, Sequence[CellResult]], Ours | None] = means,
    notes: Sequence[str] = (),
) -> Iterator[Exhibit]:
    """Each study's table of this kind, with a row for each figure and each of our settings that
    has its counterpart. `measure` fills `columns`."""

    def counterparts(figure: Figure) -> dict[str, Ours]:
        return {key: ours for key, cells in settings.items() if (ours := measure(figure, cells))}

    for name, study in studies(package).items():
        if not (given := study.tables.get(kind)):
            continue
        matches = [
            _Counterparts(heading, figure, counterparts(figure))
            for heading, figures in given.rows.items()
            for figure in figures
        ]
        if not (used := [r for m in matches for k in m.ours for r in m.figure.chosen(settings[k])]):
            continue
        whose = "This run" if across_boards else origin(results, used)
        has_claims = any(match.figure.over and match.ours for match in matches)
        table = TextTable(
            f"{whose}: {given.title}, beside {study.label(given)}",
            ["The study's", "This run's", *given.columns, *columns, *["Verdict"] * has_claims],
            text_columns=2 + given.text_columns,
        )
        absent = {MISSING: Ours([MISSING] * len(columns))} if given.in_full else {}
        for heading, figure, found in matches:
            for setting, ours in (found or absent).items():
                names = figure.what, wording.listed(ours.name, setting)
                verdicts = [figure.verdict(ours.point) if found else MISSING] * has_claims
                fields = *names, *figure.stated, *ours.fields, *verdicts
                table.add(heading, *fields, flagged=ours.flagged or REVERSED in verdicts)
        remarks = _remarks(given, used, [point for match in matches for point in match.points])
        table.notes += [_NOT_OURS, given.note, *notes, *remarks, _VERDICTS * has_claims]
        table.notes.append(f"Source: {study.source}")
        axis = given.axis.format(cost="times" if used[0].is_timed else "instructions")
        board = "" if across_boards else used[0].cell.board
        plot = _plot(table.caption, axis, matches)
        yield Exhibit(
            kind,
            board,
            name,
            table,
            plot,
            list(_findings(study, matches, qualified("", results, used))),
        )


def as_published(package: str, kind: str, fold: str = "") -> Iterator[Exhibit]:
    """Each study's table of this kind, with nothing of ours beside it."""
    for name, study in studies(package).items():
        if given := study.tables.get(kind):
            caption, columns = f"{given.title} in {study.label(given)}", ["", *given.columns]
            notes = [_NOT_OURS, given.note, f"Source: {study.source}"]
            table = TextTable(caption, columns, {}, 1 + given.text_columns, notes)
            for heading, figures in given.rows.items():
                for figure in figures:
                    table.add(heading, figure.what, *figure.stated, flagged=figure.flagged)
            yield Exhibit(kind, "", name, table, fold=fold)
