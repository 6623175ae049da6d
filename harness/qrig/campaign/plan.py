"""The order of a run: shuffled blocks, spread over several boots."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from qrig.common.cell import Cell


@dataclass(frozen=True)
class Block:
    cell: Cell
    index: int
    iterations: Sequence[int]


@dataclass(frozen=True)
class Boot:
    """The blocks that one image runs between two resets."""

    board: str
    profile: str
    blocks: Sequence[Block]


def _lot(*parts: object) -> bytes:
    # Sorting by a hash shuffles the same way in every version of Python, which resuming needs.
    return hashlib.sha256("/".join(map(str, parts)).encode()).digest()


def plan(cells: Sequence[Cell], iterations: int, boots: int, seed: int) -> Iterator[Boot]:
    """Every cell gets one block in each round. The boards take turns, so that a slow spell on
    the machine falls across cells and shows in the intervals."""
    by_image: dict[str, dict[str, list[Cell]]] = defaultdict(lambda: defaultdict(list))
    for cell in cells:
        by_image[cell.board][cell.profile].append(cell)
    rounds = min(boots, iterations)
    for index in range(rounds):
        share = range(iterations * index // rounds, iterations * (index + 1) // rounds)
        for board, profiles in by_image.items():
            for profile in sorted(profiles, key=lambda name: _lot(seed, index, board, name)):
                order = sorted(profiles[profile], key=lambda cell: _lot(seed, index, cell.name))
                yield Boot(board, profile, [Block(cell, index, share) for cell in order])
