"""The token's stack and heap, and the RAM within which it signs."""

from collections.abc import Iterator

from qrig.core.statuses import DOES_NOT_FIT
from qrig.report.memory import PEAKS
from qrig.report.results import CellResult
from qrig.report.section import Exhibit, Finding
from qrig.report.table import TextTable
from qrig.report.wording import whole
from qrig.workloads.token.report.cells import Token
from qrig.workloads.token.report.description import OPERATIONS

_OUT_OF_ROOM = (DOES_NOT_FIT, "out-of-memory")


def _static_ram(token: Token) -> int | None:
    """A Linux program's says nothing about a microcontroller."""
    return token.results.size_of(token.cells[0], "ram_bytes") if token.record.is_32_bit else None


def _heap_needed(result: CellResult) -> int | None:
    """Unknown once a sample has run out of room, since that one needed more than any other."""
    return None if result.count_of(*_OUT_OF_ROOM) else result.peak("heap_needed")


def memory_exhibit(token: Token) -> Exhibit:
    metrics = [each for each in PEAKS if any(each in result.estimates for result in token.cells)]
    static = _static_ram(token) if "heap_needed" in metrics else None
    columns = ["Operation", *(PEAKS[metric] for metric in metrics)]
    table = TextTable(token.title("the token's memory, in bytes"), columns)
    table.notes.append(
        "Each is the highest of any valid sample. Stack includes the measuring agent's."
    )
    if "heap_needed" in metrics:
        table.notes.append(
            "Heap needed is the smallest heap that would do, with this board's allocator's "
            "headers and fragmentation."
        )
    if token.heap:
        table.notes.append(f"The board gave the token {token.heap:,} bytes of heap.")
    if static:
        table.columns += ["Static RAM", "RAM in all"]
        table.notes.append(
            "RAM in all is heap needed and static RAM. Static RAM includes the stack's "
            "reservation and the agent's buffers."
        )
    for name, ops in token.algorithms.items() if metrics else ():
        for op in filter(ops.get, token.ops):
            result, label, heap = ops[op], OPERATIONS[op], _heap_needed(ops[op])
            sizes = [result.peak(metric) for metric in metrics]
            sizes += [static, None if heap is None else heap + static] if static else []
            ran_out = result.count_of(*_OUT_OF_ROOM)
            if not result.valid:
                label += f" ({result.why_blank})"
            elif ran_out:
                label += f" ({ran_out:,} of {result.taken:,} ran out of room)"
            table.add(name, label, *map(whole, sizes), flagged=bool(ran_out))
    return Exhibit("token-memory", token.board, "", table, None, list(ram_findings(token)))


def ram_findings(token: Token) -> Iterator[Finding]:
    static, given = _static_ram(token), f"{token.heap:,} bytes" if token.heap else "unknown size"
    for name, signing in token.doing("sign").items():
        if count := signing.count_of(*_OUT_OF_ROOM):
            text = (
                f"{name} ran out of room in {count:,} of {signing.taken:,} attempts to sign, "
                f"with a heap of {given}."
            )
            yield Finding("out-of-room", text, algorithm=name, count=count, heap=token.heap)
        if (heap := _heap_needed(signing)) is None:
            continue
        text = f"{name} signs within {heap:,} bytes of heap, beside its stack and static RAM."
        if static:
            text = (
                f"{name} signs within {heap + static:,} bytes of RAM: {heap:,} of heap and "
                f"{static:,} static, with the stack."
            )
        most, op = max((_heap_needed(r) or 0, op) for op, r in token.algorithms[name].items())
        text += f" {OPERATIONS[op]} needs {most - heap:,} more." * (most > heap)
        yield Finding("signing-ram", text, algorithm=name, heap=heap, static=static, most=most)
