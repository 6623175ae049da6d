"""What each cell's samples allow one to say, and whether the board's controls bear it out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property

from qrig.core.cell import Cell
from qrig.report.description import describe
from qrig.report.results import CellResult
from qrig.report.wording import Unit
from qrig.workloads.primitives.algorithms import CONSTANT_CONTROL, CONTROLS, LEAKY_CONTROL
from qrig.workloads.primitives.report.leakage import dudect
from qrig.workloads.primitives.report.leakage.inputs import Inputs

# If the kind of input did not matter, so many would all be corrupted once in a million runs.
SURE_DEPARTURES = 20
# A fair coin then gives each kind enough in 999 runs of 1,000.
_ENOUGH_COUNTS = 140


class LeakVerdict(Enum):
    LEAK = "leak flagged"
    PUBLIC = "differs on public data: no key leak"
    NONE_FOUND = "no leak found"
    TOO_FEW = "too few samples"
    WITHHELD = "withheld"
    NOT_MEASURED = "not measured"


def is_public(cell: Cell) -> bool:
    """Whether anyone can tell a valid input from a corrupted one, without the secret key."""
    return bool(cell.op == "verify" or cell.algorithm == "p256")


@dataclass(frozen=True)
class Assessment:
    result: CellResult
    inputs: Inputs
    is_withheld: bool = False

    @property
    def cell(self) -> Cell:
        return self.result.cell

    @property
    def name(self) -> str:
        said = describe(self.cell)
        return said.contender if self.is_control else said.configuration

    @property
    def unit(self) -> Unit:
        """The smallest, since a leak may be one instruction."""
        return Unit.suiting(self.result.cost_metric, ())

    @property
    def is_counted(self) -> bool:
        return self.result.cost_metric == "instructions"

    @property
    def is_control(self) -> bool:
        return self.cell.algorithm in CONTROLS

    @cached_property
    def largest(self) -> dudect.Largest | None:
        return dudect.largest_t(self.inputs.valid, self.inputs.corrupted)

    @property
    def departures(self) -> int | None:
        """Only counts are exact enough for one odd sample to mean something."""
        return self.inputs.departures if self.is_counted else None

    @property
    def differs(self) -> bool:
        if self.largest is None:
            return False
        return self.largest.t > dudect.THRESHOLD or (self.departures or 0) >= SURE_DEPARTURES

    @property
    def samples_needed(self) -> int | None:
        """In all. None if there are enough."""
        n = self.inputs.n
        if self.differs:
            return None
        if not self.is_counted and n < dudect.ENOUGH_TIMES:
            return dudect.ENOUGH_TIMES
        if self.largest is None:
            return max(_ENOUGH_COUNTS, n + 2 * (dudect.FEWEST_OF_EACH - self.inputs.fewest))
        return math.ceil(n * SURE_DEPARTURES / self.departures) if self.departures else None

    @property
    def verdict(self) -> LeakVerdict:
        if not self.inputs.n:
            return LeakVerdict.NOT_MEASURED
        if self.is_withheld:
            return LeakVerdict.WITHHELD
        if self.differs:
            return LeakVerdict.PUBLIC if is_public(self.cell) else LeakVerdict.LEAK
        return LeakVerdict.TOO_FEW if self.samples_needed else LeakVerdict.NONE_FOUND

    @cached_property
    def detectable(self) -> float | None:
        """Where no leak was found: the difference in every sample that would have been."""
        if self.verdict is not LeakVerdict.NONE_FOUND:
            return None
        both = self.inputs.valid, self.inputs.corrupted
        if self.is_counted:
            return math.ceil(dudect.detectable_shift(*both, step=1))
        step = dudect.clock_step(*both)
        return step and dudect.detectable_shift(*both, step)

    @property
    def is_failed_control(self) -> bool:
        wrong = (LEAKY_CONTROL, LeakVerdict.NONE_FOUND), (CONSTANT_CONTROL, LeakVerdict.LEAK)
        return self.is_control and (self.cell.algorithm, self.verdict) in wrong


def assess(cells: Sequence[CellResult]) -> list[Assessment]:
    """Of one board, whose controls vouch for all its verdicts."""
    found = [Assessment(each, Inputs.of(each)) for each in cells]
    if any(each.is_failed_control for each in found):
        return [replace(each, is_withheld=not each.is_control) for each in found]
    return found
