"""The order of a run: shuffled blocks, spread over several boots."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from qrig.core.cell import Cell
from qrig.core.contents import ImageContents


@dataclass(frozen=True)
class Block:
    cell: Cell
    index: int
    iterations: Sequence[int]


@dataclass(frozen=True)
class Boot:
    """The blocks that one image runs between two resets."""

    board: str
    contents: ImageContents
    blocks: Sequence[Block]


def _lot(*parts: object) -> bytes:
    # Sorting by a hash shuffles the same way in every version of Python, which resuming needs.
    return hashlib.sha256("/".join(map(str, parts)).encode()).digest()


def plan(
    cells: Sequence[Cell],
    iterations: int,
    boots: int,
    seed: int,
    image_for: Callable[[Cell], ImageContents] = lambda cell: ImageContents(cell.profile),
) -> Iterator[Boot]:
    """Every cell gets one block in each round, and so every image one boot. The boards take turns,
    so that a slow spell on the machine falls across cells and shows in the intervals."""
    by_image: dict[str, dict[ImageContents, list[Cell]]] = defaultdict(lambda: defaultdict(list))
    for cell in cells:
        by_image[cell.board][image_for(cell)].append(cell)
    rounds = min(boots, iterations)
    for index in range(rounds):
        share = range(iterations * index // rounds, iterations * (index + 1) // rounds)
        for board, images in by_image.items():
            for contents in sorted(images, key=lambda each: _lot(seed, index, board, each.key)):
                order = sorted(images[contents], key=lambda cell: _lot(seed, index, cell.name))
                yield Boot(board, contents, [Block(cell, index, share) for cell in order])
