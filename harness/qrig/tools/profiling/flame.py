"""Laying out a flame graph. It hangs from the top, so that it reads like a call tree."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qrig.tools.profiling import phases
from qrig.tools.profiling.calls import Cost
from qrig.tools.profiling.colours import COLOURS
from qrig.tools.profiling.phases import Phase

WIDTH, ROW_HEIGHT = 1200, 18
_LETTER_WIDTH, _PADDING = 6.7, 5
_NARROWEST, _FEWEST_LETTERS = 0.5, 4


class Box(NamedTuple):
    name: str
    instructions: int
    depth: int
    x: float
    width: float
    colour: str

    @property
    def label(self) -> str:
        room = int((self.width - _PADDING) / _LETTER_WIDTH)
        if len(self.name) <= room:
            return self.name
        return f"{self.name[: room - 1]}…" if room >= _FEWEST_LETTERS else ""


def _boxes(costs: Sequence[Cost], depth: int, x: float, scale: float) -> Iterator[Box]:
    """The costs are sorted, and share their callers down to this depth."""
    deeper = (cost for cost in costs if len(cost.stack) > depth)
    for name, sharing in itertools.groupby(deeper, lambda cost: cost.stack[depth]):
        group = list(sharing)
        instructions = sum(cost.instructions for cost in group)
        width = instructions * scale
        if width >= _NARROWEST:
            own = min(group, key=lambda cost: len(cost.stack))
            yield Box(name, instructions, depth, x, width, COLOURS[own.phase])
            yield from _boxes(group, depth + 1, x, scale)
        x += width


def _laid_out(costs: Sequence[Cost]) -> list[Box]:
    return list(_boxes(costs, 0, 0, WIDTH / sum(cost.instructions for cost in costs)))


def by_stack(costs: Sequence[Cost]) -> list[Box]:
    return _laid_out(sorted(costs, key=lambda cost: cost.stack))


def by_phase(costs: Sequence[Cost]) -> list[Box]:
    """Each phase at the top, and below it only the calls within it."""
    order = list(Phase)
    rooted = [
        cost._replace(stack=(cost.phase.value, *phases.within_phase(cost.stack))) for cost in costs
    ]
    return _laid_out(sorted(rooted, key=lambda cost: (order.index(cost.phase), cost.stack)))
