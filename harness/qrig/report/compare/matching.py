"""Which cell of one run stands against which of the other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from qrig.core.cell import Cell
from qrig.core.errors import InputError
from qrig.report.contention import was_busy
from qrig.report.description import describe
from qrig.report.results import CellResult, Results, grouped


@dataclass(frozen=True)
class Side:
    name: str  # base or new
    folder: Path
    results: Results
    cells: list[CellResult]  # those chosen
    is_chosen: bool  # by a glob for this side alone

    @classmethod
    def of(cls, name: str, folder: Path, results: Results, globs: Sequence[str | None]) -> "Side":
        """The first glob is for both sides."""
        cells = results.cells
        for glob in (each for each in globs if each is not None):
            if not (matched := [result for result in cells if result.cell.matches(glob)]):
                example = f" Cells have names like {cells[0].cell.name}" if cells else ""
                raise InputError(f"{glob!r} matches no cell of {folder}.{example}")
            cells = matched
        return cls(name, folder, results, cells, any(globs[1:]))

    @property
    def targets(self) -> dict[str, str]:
        """By board."""
        return {result.cell.board: result.cell.target for result in self.cells}

    @cached_property
    def busy_boards(self) -> set[str]:
        return {board for board in self.targets if was_busy(self.results.of(board))}

    def of_board(self, board: str) -> list[CellResult]:
        return [result for result in self.cells if result.cell.board == board]


class Match(NamedTuple):
    base: CellResult
    new: CellResult

    @property
    def label(self) -> str:
        """For its row, under a heading that names the profiles and the implementations."""
        base, new = (describe(result.cell) for result in self)
        is_same = base.variant.replace(base.implementation, new.implementation) == new.variant
        return new.variant if is_same else f"{new.variant} against {base.variant}"


def _listed(side: Side) -> str:
    return ", ".join(f"{board} (target {target})" for board, target in side.targets.items())


def match_boards(base: Side, new: Side) -> dict[str, str]:
    """By name, or else the only board of its target on each side."""
    unlike = "Figures from unlike targets measure different things, and are never compared."
    old, young = base.targets, new.targets
    pairs = {board: board for board in old if board in young}
    for board in pairs:
        if old[board] != young[board]:
            raise InputError(
                f"board {board} is target {old[board]} in {base.folder} and target "
                f"{young[board]} in {new.folder}. {unlike}"
            )
    for target in dict.fromkeys(old.values()):
        left, right = (
            [board for board in side if side[board] == target and board not in pairs]
            for side in (old, young)
        )
        if len(left) == len(right) == 1:
            pairs[left[0]] = right[0]
    if not pairs:
        is_unlike = set(old.values()).isdisjoint(young.values())
        advice = unlike if is_unlike else "Choose one on each side with --base-only and --new-only."
        raise InputError(
            f"{base.folder} has {_listed(base)}, and {new.folder} has {_listed(new)}. {advice}"
        )
    return pairs


def _applies(dimension: str, cell: Cell) -> bool:
    return not any(
        each.name == dimension and each.needs and not any(map(cell.get, each.needs))
        for each in cell.kind.dimensions
    )


def _stand_ins(
    base: Sequence[CellResult], new: Sequence[CellResult], *, are_chosen: bool
) -> dict[str, Any]:
    """Where each side has one profile, say, they stand for each other even if they differ.
    Two algorithms do so only if they were asked to, or any two small runs would be compared."""
    dimensions = ["profile", *describe(base[0].cell).condition_dimensions]
    dimensions += [each.name for each in base[0].cell.kind.dimensions if are_chosen]
    found = {}
    for dimension in dimensions:
        old, young = (
            {r.cell.as_named.get(dimension) for r in side if _applies(dimension, r.cell)}
            for side in (base, new)
        )
        if len(old) == len(young) == 1:
            found[dimension] = young.pop()
    return found


def _key(columns: dict[str, Any]) -> frozenset[tuple[str, Any]]:
    return frozenset(item for item in columns.items() if item[1] is not None)


def match_cells(base: Side, new: Side, boards: dict[str, str]) -> Iterator[Match]:
    are_chosen = base.is_chosen or new.is_chosen
    for old_board, new_board in boards.items():
        old, young = (
            grouped(cells, lambda cell: cell.trial)
            for cells in (base.of_board(old_board), new.of_board(new_board))
        )
        for trial in filter(young.__contains__, old):
            stand_ins = _stand_ins(old[trial], young[trial], are_chosen=are_chosen)
            by_cell = {_key(result.cell.as_named): result for result in young[trial]}
            for result in old[trial]:
                wanted = result.cell.as_named | {"board": new_board}
                wanted |= {key: to for key, to in stand_ins.items() if _applies(key, result.cell)}
                other = by_cell.get(_key(wanted))
                if other and result.taken and other.taken:
                    yield Match(result, other)
