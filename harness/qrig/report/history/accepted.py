"""accepted.json: the levels that somebody has accepted, with who, when and why."""

import contextlib
import getpass
import os
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct

from qrig.core.errors import InputError
from qrig.core.lock_files import locked_folder
from qrig.core.saved_text import read_text
from qrig.report.history.digest import Level, LineKey, Point
from qrig.report.history.lines import Line, Night
from qrig.store.run_folder import replace_file

FORMAT = 1
_Size = Annotated[float, Meta(ge=0)]
_Time = Annotated[datetime, Meta(tz=True)]


class _Mean(Struct):
    mean: _Size
    standard_error: _Size | None
    degrees: _Size


class _Cell(Struct):
    """It holds the figures themselves, so that the run's folder can be deleted."""

    cell: str
    origin: str
    machine: str
    cost_metric: str
    figures: dict[str, _Mean]
    valid_and_failed: list[tuple[Annotated[int, Meta(ge=0)], Annotated[int, Meta(ge=0)]]]  # by boot
    was_disturbed: bool

    @classmethod
    def of(cls, point: Point) -> "_Cell":
        levels = {figure: point.judged(figure) for figure in point.levels}
        means = {figure: _Mean(x.mean, x.error, x.degrees) for figure, x in levels.items() if x}
        key = point.line
        return cls(
            key.cell,
            key.origin,
            key.machine,
            key.cost_metric,
            means,
            point.attempts,
            point.is_disturbed,
        )

    def as_point(self) -> Point:
        key = LineKey(self.origin, self.machine, self.cell, self.cost_metric)
        levels = {
            f: Level(x.mean, x.standard_error, x.degrees, None, None)
            for f, x in self.figures.items()
        }
        return Point(key, levels, None, self.was_disturbed, self.valid_and_failed, "", "", "", 0)


class Acceptance(Struct):
    run: str
    run_started: _Time
    reason: str
    by: str
    at: _Time
    cells: list[_Cell]
    only: str | None = None


class _Version(Struct):
    format: int


class _File(_Version):
    acceptances: list[Acceptance]


def read(path: Path) -> list[Acceptance]:
    if not os.path.lexists(path):
        return []
    text = read_text(path, 10**9)
    try:
        if msgspec.json.decode(text, type=_Version).format > FORMAT:
            raise InputError(f"{path} is from a newer qrig. Upgrade to open it.")
        return msgspec.json.decode(text, type=_File).acceptances
    except msgspec.MsgspecError as error:
        raise InputError(
            f"{path} is damaged: {error}. Restore it, or delete it and accept a run anew."
        ) from None


def _who() -> str:
    with contextlib.suppress(KeyError, OSError):
        return os.environ.get("GITHUB_ACTOR") or getpass.getuser()
    return f"user {os.getuid()}"


def accept(
    path: Path, night: Night, points: Iterable[Point], reason: str, only: str | None
) -> None:
    now = datetime.now(UTC).replace(microsecond=0)
    new = Acceptance(
        night.name, night.digest.started, reason, _who(), now, [*map(_Cell.of, points)], only
    )
    with locked_folder(path.parent, seconds=60):
        stored = msgspec.json.encode(_File(FORMAT, [*read(path), new]))
        replace_file(path, msgspec.json.format(stored) + b"\n")


class Baseline(NamedTuple):
    point: Point
    run: str
    started: datetime

    def is_of(self, night: Night) -> bool:
        return (self.run, self.started) == (night.name, night.digest.started)


def baselines(lines: Sequence[Line], acceptances: Sequence[Acceptance]) -> dict[Line, Baseline]:
    """The last level accepted, up to the line's newest run. Without one, it is the first run that
    has an interval."""
    found, by_key = {}, {line.key: line for line in lines}
    for line in lines:
        at = min(range(len(line.points)), key=lambda at: _unfitness(line.points[at]))
        found[line] = Baseline(
            line.points[at], line.nights[at].name, line.nights[at].digest.started
        )
    for each in acceptances:
        for point in (cell.as_point() for cell in each.cells):
            if (own := by_key.get(point.line)) and each.run_started <= own.nights[
                -1
            ].digest.started:
                found[own] = Baseline(point, each.run, each.run_started)
    return found


def _unfitness(point: Point) -> tuple[bool, bool]:
    return not point.valid, any(level.error is None for level in point.levels.values())
