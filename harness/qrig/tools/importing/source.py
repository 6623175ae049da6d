"""A file that is being imported, and what its reader has found besides samples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic_core import from_json, to_json

from qrig.core.cell import Cell
from qrig.core.errors import InputError
from qrig.store.manifest import BoardRecord
from qrig.store.samples import Sample

NOT_STATED = "not stated"
_MOST_LISTED = 5

# What a reader yields. Boots, blocks and iterations are numbered as if the file were alone.
Samples = Iterator[tuple[Cell, Sample]]


@dataclass
class Source:
    """All that it has found is complete once the samples have been read."""

    path: Path
    data: bytes
    kind: str = ""  # the format's name for readers
    samples: Samples = field(default_factory=lambda: iter(()))
    boards: dict[str, BoardRecord] = field(default_factory=dict)
    facts: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # What the file states that bears on a cell's figures, and that is no part of the cell.
    conditions: dict[Cell, dict[str, set[object]]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        # A file's name need not be valid Unicode, and JSON must be.
        return self.path.name.encode(errors="replace").decode()

    def read_ahead(self) -> set[Cell]:
        """Its cells. The samples wait as JSON, which takes far less memory than they do."""
        kept = [(cell, to_json(sample)) for cell, sample in self.samples]
        self.samples = ((cell, from_json(line)) for cell, line in kept)
        return {cell for cell, _ in kept}

    def note_conditions(self, cell: Cell, facts: Mapping[str, object], keys: Sequence[str]) -> None:
        for key in keys:
            if key in facts:
                self.conditions.setdefault(cell, {}).setdefault(key, set()).add(facts[key])

    def refusal(self, problem: str, line: int | None = None) -> InputError:
        return InputError(f"{self.path}: {f'line {line}: ' if line else ''}{problem}")


def first_response_board(target: str, meaning: str, machine: str, heap: int | None) -> BoardRecord:
    """A board of another tool, which times a handshake together with its first request."""
    return BoardRecord(
        target=target,
        cost="time_us",
        emulated=False,
        meaning=meaning,
        machine=machine,
        heap=heap,
        images={},
        imported=True,
        handshake_ends="first_response",
    )


def quoted(text: str) -> str:
    return repr(text.strip()[:80])


def listed(items: Sequence[object], separator: str = ", ") -> str:
    more = len(items) - _MOST_LISTED
    return separator.join(map(str, items[:_MOST_LISTED])) + (f" and {more:,} more" * (more > 0))
