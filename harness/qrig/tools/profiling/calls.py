"""Following calls and returns through the blocks that ran, and counting as the firmware does."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from qrig.core.errors import QrigError
from qrig.tools.profiling import phases
from qrig.tools.profiling.flash_cache import FlashCache
from qrig.tools.profiling.phases import Phase
from qrig.tools.profiling.qemu_log import Block, Ending

Stack = tuple[str, ...]  # outermost first

_BRIDGE, _SPAN_START, _TRIAL = "qr_bridge_call", "qr_span_start", "qr_trial_"


class Frame:
    """A function, as reached by one chain of calls."""

    __slots__ = ("callees", "function", "instructions", "misses", "phase", "stack")

    def __init__(self, stack: Stack, phase: Phase) -> None:
        self.stack, self.function, self.phase = stack, stack[-1] if stack else "", phase
        self.instructions = self.misses = 0
        self.callees: dict[str, Frame] = {}

    def enter(self, function: str) -> "Frame":
        if function not in self.callees:
            # What leads up to a trial is the same in every stack.
            stack = (function,) if function.startswith(_TRIAL) else (*self.stack, function)
            self.callees[function] = Frame(stack, phases.entering(function, self.phase))
        return self.callees[function]

    def walk(self) -> Iterator["Frame"]:
        yield self
        for callee in self.callees.values():
            yield from callee.walk()


class Cost(NamedTuple):
    stack: Stack
    phase: Phase
    instructions: int  # in the innermost function itself
    misses: int  # of the modelled flash cache, in fetching those instructions


class Visit(NamedTuple):
    """An entry to a watched function."""

    clock: int
    address: int
    returns_to: int
    frame: Frame


@dataclass
class Trace:
    """Clocks count instructions from boot, without the bridge's. The span is the last trial's."""

    readings: list[int] = field(default_factory=list)  # the meter's, from the start of the span
    costs: list[Cost] = field(default_factory=list)  # between the first two readings
    phase_changes: list[tuple[int, Phase]] = field(default_factory=list)  # from the first reading
    visits: list[Visit] = field(default_factory=list)  # from boot
    is_operation: bool = False

    def note_reading(self, clock: int, frame: Frame, root: Frame) -> None:
        self.is_operation = frame.phase is Phase.OPERATION
        if _SPAN_START in frame.stack or (self.is_operation and len(self.readings) != 1):
            self.readings, self.phase_changes = [clock], [(clock, frame.phase)]
            for each in root.walk():
                each.instructions = each.misses = 0
            return
        self.readings.append(clock)
        if len(self.readings) == 2:
            self.costs = [
                Cost(each.stack, each.phase, each.instructions, each.misses)
                for each in root.walk()
                if each.instructions
            ]


def follow(blocks: Iterable[Block], watched: Collection[int]) -> Trace:
    """A function that is left by a tail call stays on the stack, as it does in the source."""
    trace = Trace()
    frame = root = Frame((), Phase.OTHER)
    callers = [(root, 0)]  # each with the address that it resumes at
    clock, in_bridge, phase = 0, False, root.phase
    left_by, left_at = None, 0
    cache: FlashCache | None = None  # only within a span
    # One loop with local state, because it runs tens of millions of times.
    for start, end, instructions, function, ending in blocks:
        if left_by or function != frame.function:
            if left_by is Ending.CALL:
                callers.append((frame, left_at))
                frame = frame.enter(function)
            elif start == callers[-1][1] and left_by in (Ending.RETURN, Ending.INDIRECT_JUMP):
                frame = callers.pop()[0]
            elif left_by is Ending.RETURN:
                raise QrigError(f"lost the call stack: {frame.function} returned to {function}")
            if function != frame.function:
                frame = frame.enter(function)
            if frame.phase is not phase:
                phase = frame.phase
                trace.phase_changes.append((clock, phase))
            if start in watched:
                trace.visits.append(Visit(clock, start, callers[-1][1], frame))
        if not in_bridge:
            frame.instructions += instructions
            clock += instructions
            if cache:
                frame.misses += cache.fetch(start, end)
        left_by, left_at = ending, end
        if ending and ending is Ending.COUNTER_READ:
            # The port subtracts what runs between the bridge's two readings.
            if _BRIDGE in frame.stack:
                in_bridge = not in_bridge
            else:
                trace.note_reading(clock, frame, root)
                cache = FlashCache() if len(trace.readings) == 1 else None
    if len(trace.readings) < 2:
        raise QrigError("QEMU's log holds no measured span")
    return trace
