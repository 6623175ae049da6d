"""One sample's profile, checked against the firmware's own figures for it."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from qrig.build import elf
from qrig.core.cell import Cell
from qrig.core.errors import QrigError
from qrig.store.samples import Sample
from qrig.tools.profiling import calls, heap, qemu_log, replay
from qrig.tools.profiling.calls import Cost
from qrig.tools.profiling.phases import Phase
from qrig.tools.profiling.recording import Recording
from qrig.tools.profiling.symbols import Symbols

_TOLERANCE = 0.01


class Check(NamedTuple):
    metric: str
    profiled: int
    reported: int  # by the firmware

    @property
    def passes(self) -> bool:
        return abs(self.profiled - self.reported) <= _TOLERANCE * self.reported


class FunctionCost(NamedTuple):
    function: str
    own: int
    inclusive: int
    own_misses: int
    inclusive_misses: int


@dataclass(frozen=True)
class Profile:
    cell: Cell
    build_id: str
    sample: Sample
    costs: list[Cost]
    heap: heap.Heap

    @property
    def instructions(self) -> int:
        return sum(cost.instructions for cost in self.costs)

    @property
    def misses(self) -> int:
        """Of the modelled flash cache, by instruction fetches alone."""
        return sum(cost.misses for cost in self.costs)

    @property
    def checks(self) -> list[Check]:
        profiled = {"instructions": self.instructions, "heap_peak": self.heap.peak.live_bytes}
        return [Check(metric, value, self.sample[metric]) for metric, value in profiled.items()]

    def by_phase(self) -> Counter[Phase]:
        totals: Counter[Phase] = Counter()
        for cost in self.costs:
            totals[cost.phase] += cost.instructions
        return totals

    def misses_by_phase(self) -> Counter[Phase]:
        totals: Counter[Phase] = Counter()
        for cost in self.costs:
            totals[cost.phase] += cost.misses
        return totals

    def by_function(self) -> list[FunctionCost]:
        """Those with the most instructions of their own come first."""
        own: Counter[str] = Counter()
        inclusive: Counter[str] = Counter()
        own_misses: Counter[str] = Counter()
        inclusive_misses: Counter[str] = Counter()
        for stack, _, instructions, misses in self.costs:
            own[stack[-1]] += instructions
            own_misses[stack[-1]] += misses
            # Once, however often recursion has put a function on the stack.
            inclusive.update(dict.fromkeys(stack, instructions))
            inclusive_misses.update(dict.fromkeys(stack, misses))
        found = (
            FunctionCost(name, own[name], total, own_misses[name], inclusive_misses[name])
            for name, total in inclusive.items()
        )
        return sorted(found, key=lambda each: (-each.own, each.function))


def profile_of(recording: Recording, cell: Cell, sample: Sample) -> Profile:
    """Replays twice, because QEMU's address filter applies to all that it logs."""
    symbols = Symbols(elf.functions(recording.program))
    allocate, free = symbols.address_of(heap.ALLOCATE), symbols.address_of(heap.FREE)

    log = replay.log_of(recording, qemu_log.BLOCK_OPTIONS)
    trace = calls.follow(qemu_log.blocks(log, symbols.name_at), {allocate, free})
    options = qemu_log.register_options(heap.addresses_to_log(trace.visits, allocate))
    registers = qemu_log.registers(replay.log_of(recording, options))
    history = list(heap.changes(trace.visits, registers, allocate))

    profile = Profile(
        cell, recording.build_id, sample, trace.costs, heap.over_the_span(trace, history)
    )
    for check in profile.checks:
        if not check.passes:
            raise QrigError(
                f"the profile is discarded: it gives {check.metric} = {check.profiled:,}, "
                f"and the firmware reported {check.reported:,}"
            )
    return profile
