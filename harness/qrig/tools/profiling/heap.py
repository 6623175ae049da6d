"""The heap over the span, from the allocator's arguments and results."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from qrig.core.errors import QrigError
from qrig.tools.profiling.calls import Trace, Visit
from qrig.tools.profiling.phases import Phase
from qrig.tools.profiling.qemu_log import Registers

# The port's functions, because the core's own can be inlined into each other.
ALLOCATE, FREE = "qr_port_alloc", "qr_port_free"
# runtime/heap.c adds this to every block, and leaves it out of heap_peak.
_HEADER_BYTES = 8
_PASSES_IT_ON = re.compile(
    "qr_port_alloc|qr_heap_|qr_own_|X(M|RE)ALLOC|coap_(m|re)alloc_type|wolfssl_malloc"
)


class Owner(NamedTuple):
    function: str
    called_by: str
    phase: Phase


class Change(NamedTuple):
    clock: int
    size: int  # negative when the block is freed
    owner: Owner


class Level(NamedTuple):
    """Holds until the next one."""

    instructions: int  # since the span began
    live_bytes: int
    phase: Phase


class Holding(NamedTuple):
    owner: Owner
    blocks: int
    size: int


@dataclass(frozen=True)
class Heap:
    levels: list[Level]
    peak: Level
    at_peak: list[Holding]  # largest first

    def peak_by_phase(self) -> dict[Phase, int]:
        peaks: dict[Phase, int] = {}
        for level in self.levels:
            peaks[level.phase] = max(peaks.get(level.phase, 0), level.live_bytes)
        return peaks


def addresses_to_log(visits: Iterable[Visit], allocate: int) -> set[int]:
    """Arguments show on entry, and a new block's address where the allocator returns to."""
    return {
        address
        for visit in visits
        for address in (visit.address, visit.returns_to if visit.address == allocate else 0)
        if address
    }


def _owner(visit: Visit) -> Owner:
    askers = [name for name in visit.frame.stack if not _PASSES_IT_ON.match(name)]
    return Owner(askers[-1], askers[-2] if len(askers) > 1 else "", visit.frame.phase)


def changes(visits: Iterable[Visit], seen: Iterable[Registers], allocate: int) -> Iterator[Change]:
    """Pairs the calls in one replay with the registers in another."""
    remaining = iter(seen)

    def next_at(address: int) -> Registers:
        for registers in remaining:
            if registers.pc == address:
                return registers
        raise QrigError("QEMU's log of registers lacks some calls to the allocator")

    live: dict[int, Change] = {}
    for visit in visits:
        argument = next_at(visit.address).a0
        if visit.address != allocate:
            made = live.pop(argument)
            yield Change(visit.clock, -made.size, made.owner)
        elif block := next_at(visit.returns_to).a0:
            live[block] = Change(visit.clock, argument - _HEADER_BYTES, _owner(visit))
            yield live[block]


def _levels(trace: Trace, history: Sequence[Change]) -> Iterator[Level]:
    start, connected, end = trace.readings[0], trace.readings[1], trace.readings[-1]
    phases = [each for each in trace.phase_changes if each[0] < connected]
    if end > connected:
        phases.append((connected, Phase.FIRST_REQUEST))
    sizes = [(each.clock, each.size) for each in history if start <= each.clock < end]
    live, phase = sum(each.size for each in history if each.clock < start), Phase.OTHER
    events: list[tuple[int, Phase | int]] = [*phases, *sizes]
    for clock, event in sorted(events, key=lambda each: each[0]):
        if isinstance(event, Phase):
            phase = event
        else:
            live += event
        yield Level(clock - start, live, phase)
    yield Level(end - start, live, phase)


def _holdings(history: Iterable[Change]) -> list[Holding]:
    blocks: Counter[Owner] = Counter()
    sizes: Counter[Owner] = Counter()
    for change in history:
        blocks[change.owner] += (change.size > 0) - (change.size < 0)
        sizes[change.owner] += change.size
    return [Holding(owner, blocks[owner], size) for owner, size in sizes.most_common() if size > 0]


def over_the_span(trace: Trace, history: Sequence[Change]) -> Heap:
    start = trace.readings[0]
    if trace.is_operation:  # its peak leaves out what was made for it beforehand
        history = [each for each in history if each.clock >= start]
    levels = list(_levels(trace, history))
    peak = max(levels, key=lambda level: level.live_bytes)
    so_far = (each for each in history if each.clock <= start + peak.instructions)
    return Heap(levels, peak, _holdings(so_far))
