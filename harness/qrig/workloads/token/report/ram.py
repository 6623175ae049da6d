"""The token's stack and heap, and the RAM within which it signs."""

from collections.abc import Iterator

from qrig.core.statuses import DOES_NOT_FIT
from qrig.report import memory
from qrig.report.results import CellResult
from qrig.report.table import Row, Table
from qrig.report.wording import MISSING, TOKEN_OPERATIONS
from qrig.workloads.primitives.report.figures import why_blank
from qrig.workloads.token.report.cells import Token

_PEAKS = {"stack_peak": "Stack", "heap_peak": "Heap in use", "heap_needed": "Heap needed"}
_OUT_OF_ROOM = (DOES_NOT_FIT, "out-of-memory")


def _static_ram(token: Token) -> int | None:
    """A Linux program's says nothing about a microcontroller."""
    return token.image.ram_bytes if token.image and token.record.is_32_bit else None


def _ran_out(result: CellResult) -> int:
    return sum(n for (status, _), n in result.failures.items() if status in _OUT_OF_ROOM)


def _heap_needed(result: CellResult) -> int | None:
    """Unknown once a sample has run out of room, since that one needed more than any other."""
    found = result.estimates.get("heap_needed")
    return round(found.maximum) if found and not _ran_out(result) else None


def memory_table(token: Token) -> Table | None:
    metrics = [each for each in _PEAKS if any(each in result.estimates for result in token.cells)]
    static = _static_ram(token) if "heap_needed" in metrics else None

    def row(op: str, result: CellResult) -> Row:
        fields = [memory.peak(result, metric) for metric in metrics]
        if static:
            heap = _heap_needed(result)
            fields += [f"{static:,}", MISSING if heap is None else f"{heap + static:,}"]
        label = TOKEN_OPERATIONS[op]
        if not result.valid:
            label += f" ({why_blank(result)})"
        elif count := _ran_out(result):
            label += f" ({count:,} of {result.taken:,} ran out of room)"
        return Row([label, *fields], bool(_ran_out(result)))

    if not metrics:
        return None
    notes = ["Each is the highest of any valid sample. Stack includes the measuring agent's."]
    if "heap_needed" in metrics:
        notes.append(
            "Heap needed is the smallest heap that would do, with this board's allocator's "
            "headers and fragmentation."
        )
    if token.heap:
        notes.append(f"The board gave the token {token.heap:,} bytes of heap.")
    if static:
        notes.append(
            "RAM in all is heap needed and static RAM. Static RAM includes the stack's "
            "reservation and the agent's buffers."
        )
    return Table(
        token.title("the token's memory, in bytes"),
        ["Operation", *map(_PEAKS.__getitem__, metrics)]
        + ["Static RAM", "RAM in all"] * bool(static),
        {
            name: [row(op, ops[op]) for op in token.ops if op in ops]
            for name, ops in token.algorithms.items()
        },
        note=" ".join(notes),
    )


def ram_findings(token: Token) -> Iterator[str]:
    static, given = _static_ram(token), f" of {token.heap:,} bytes" if token.heap else ""
    for name, ops in token.algorithms.items():
        if (signing := ops.get("sign")) is None:
            continue
        if count := _ran_out(signing):
            yield (
                f"{name} ran out of room in {count:,} of {signing.taken:,} attempts to sign, "
                f"with a heap{given or ' of unknown size'}."
            )
        if (heap := _heap_needed(signing)) is None:
            continue
        if static:
            text = (
                f"{name} signs within {heap + static:,} bytes of RAM: {heap:,} of heap and "
                f"{static:,} static, with the stack."
            )
        else:
            text = f"{name} signs within {heap:,} bytes of heap, beside its stack and static RAM."
        most, op = max((_heap_needed(result) or 0, op) for op, result in ops.items())
        if most > heap:
            text += f" {TOKEN_OPERATIONS[op]} needs {most - heap:,} more."
        yield text
