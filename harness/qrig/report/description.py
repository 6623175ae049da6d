"""What shared tables, plots and comparisons ask a workload about its cells."""

import functools
import pkgutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any

from qrig.core.cell import Cell
from qrig.core.contents import ImageContents
from qrig.core.statuses import CHECK_DOES_NOT_FIT, DOES_NOT_FIT, NOT_ENABLED
from qrig.core.trial import Dimension
from qrig.core.workload import workloads
from qrig.report.results import CellResult, Results, grouped
from qrig.report.section import Finding
from qrig.report.wording import listed

Facts = Iterator[tuple[str, object]]


def _spelled(cell: Cell, names: Iterable[str]) -> str:
    declared = {each.name: each for each in cell.kind.dimensions}

    def word(name: str, value: object) -> str:
        spelled = declared.get(name, Dimension(name)).spelled(value)
        # A number, or the value of a dimension that nothing declares, would not explain itself.
        is_bare = spelled.isdigit() or not (name in declared or isinstance(value, bool))
        return f"{name} {spelled}" if is_bare else spelled

    values = {name: value for name in names if (value := cell.get(name)) is not None}
    return listed(*(word(name, value) for name, value in values.items()))


class Description:
    """These answers need only the cell's trial. A workload's subclass changes what it must."""

    subject = "Configuration"  # heads the column of names
    has_own_unit = False  # True where costs span so many orders of magnitude that rows share none
    two_modes_advice = (
        "The mean describes neither. Retransmissions, a slow boot and changes of clock speed are "
        "the usual causes."
    )
    absences: Mapping[str, str] = MappingProxyType(
        {
            DOES_NOT_FIT: "the operation needs more heap or stack than the board has.",
            CHECK_DOES_NOT_FIT: (
                "the operation may fit, but one that prepares or checks it does not."
            ),
            NOT_ENABLED: "the board's build lacks it.",
        }
    )
    # The keys of a campaign that only choose or judge cells, and so explain no change.
    choosing_keys: tuple[str, ...] = ()
    is_ranked = True  # tables list the cheapest first, and otherwise keep the campaign's order
    has_one_cost = True  # False if it mixes kinds of sample on purpose, so that no mean is a cost
    has_our_arithmetic = False  # whether the profile `fast` replaces wolfSSL's in what it runs
    implementation = ""  # whose code ran, where a workload has a choice
    post_quantum_parts: int | None = None  # 2 if post-quantum, 1 if partly, and 0 if classical
    task_order: tuple[Any, ...] = ()
    is_an_aside = False  # True if the report should open with other cells, where it has any

    def __init__(self, cell: Cell) -> None:
        self.cell, declared = cell, cell.kind.dimensions
        # Cells that differ only in these are ranked. With none, this one has no rivals.
        self.rival_dimensions = rival = [each.name for each in declared if each.in_configuration]
        # Where each of two runs has one value of such a dimension, their cells still match.
        self.condition_dimensions = [each.name for each in declared if each.is_condition]
        others = [n for n in cell.dimensions if n not in (*rival, *self.condition_dimensions)]
        # What tells it from its rivals, and what they all do. Tables have a heading for each task.
        self.contender = _spelled(cell, rival or others) or cell.trial
        self.task = _spelled(cell, others) if rival else ""
        # What tells it from the other cells of its setting.
        self.configuration = listed(self.contender, self.task)
        self.conditions = [f"{name} {value}" for name, value in cell.conditions.items()]
        self.adjust()

    def adjust(self) -> None:
        """Where a subclass sets those of the attributes above that depend on the cell."""

    @property
    def setting(self) -> str:
        """Such as "fast profile, direct path"."""
        return listed(f"{self.cell.profile} profile", *self.conditions)

    @property
    def variant(self) -> str:
        """What tells it from the other cells of its board, trial and profile."""
        return listed(self.configuration, *self.conditions)

    @property
    def row_name(self) -> str:
        """Under a heading that names its task and profile."""
        return listed(self.contender, *self.conditions) if self.task else self.variant

    @property
    def ranking_name(self) -> str:
        return listed(self.task, self.setting)

    def holdings(self, contents: ImageContents) -> str:
        """What its image holds."""
        return contents.application or contents.key

    @classmethod
    def image_details(cls, cells: Sequence[CellResult]) -> dict[str, str]:
        """Further columns for the image that these cells ran in."""
        return {}

    @classmethod
    def qualifier(cls, results: Results, cells: Sequence[CellResult]) -> str:
        """What must be named wherever these figures go, such as simulated equipment."""
        is_missing = cells[0].cell.kind.workload not in workloads() and not results.manifest.imports
        return "labels of its workload missing" if is_missing else ""

    @classmethod
    def doubts(cls, results: Results) -> Iterable[Finding]:
        """Caveats on every use of the run, comparisons included."""
        return ()

    @classmethod
    def environment(cls, results: Results, cells: Sequence[CellResult]) -> Facts:
        """Settings that may explain a change between two runs."""
        return iter(())


@functools.cache
def description_of(workload: str) -> type[Description]:
    where = found.description if (found := workloads().get(workload)) else None
    described: type[Description] = pkgutil.resolve_name(where) if where else Description
    return described


def describe(cell: Cell) -> Description:
    return description_of(cell.kind.workload)(cell)


def by_description(cells: Iterable[CellResult]) -> dict[type[Description], list[CellResult]]:
    groups = grouped(cells, lambda cell: cell.kind.workload)
    return {description_of(workload): own for workload, own in groups.items()}


def qualifier(results: Results, cells: Iterable[CellResult]) -> str:
    found = (each.qualifier(results, own) for each, own in by_description(cells).items())
    return " and ".join(filter(None, found))


def qualified(text: str, results: Results, cells: Iterable[CellResult]) -> str:
    return f"{text} with {words}" if (words := qualifier(results, cells)) else text


def origin(results: Results, cells: Sequence[CellResult]) -> str:
    """Starts the caption of whatever shows these cells, which are all of one board."""
    return qualified(results.origin(cells[0].cell.board), results, cells)


def holdings(results: Results, board: str, contents: ImageContents) -> str:
    served = (result.cell for result in results.of(board) if contents.serves(result.cell))
    return describe(cell).holdings(contents) if (cell := next(served, None)) else contents.key
