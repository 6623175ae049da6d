"""How far a run has got, and how long the rest should take."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass

from qrig.core.cell import Cell

_SECONDS_BETWEEN_UPDATES = 0.2


@dataclass(frozen=True)
class Progress:
    """Counts of samples. `total` falls when a block ends early. `seconds_left` is None until every
    board has been timed."""

    done: int
    total: int
    failed: int
    cell: str
    seconds_left: float | None

    def __str__(self) -> str:
        if self.seconds_left is None:
            left = "estimating time left"
        else:
            minutes, seconds = divmod(round(self.seconds_left), 60)
            left = f"{minutes}:{seconds:02} left"
        return f"{self.done:,}/{self.total:,} samples, {self.failed:,} failed, {left}"


class Tracker:
    """Cells differ in cost a thousandfold, so each one's time left comes from its own pace."""

    def __init__(
        self,
        remaining: Mapping[Cell, int],
        total: int,
        failed: int,
        listener: Callable[[Progress], None] | None,
        side_by_side: Container[str] = (),
    ) -> None:
        """The boards in `side_by_side` run at once. The others take turns, after those."""
        self._side_by_side = side_by_side
        self._remaining = Counter(remaining)
        self._total = total
        self._done = total - sum(remaining.values())
        self._failed = failed
        self._listener = listener
        self._seconds: dict[Cell, float] = defaultdict(float)
        self._timed: Counter[Cell] = Counter()
        self._last_sample: dict[str, float] = {}
        self._last_turn = self._began = time.monotonic()
        self._last_update = float("-inf")

    def record(self, cell: Cell, *, ok: bool, skipped: int = 0) -> None:
        now = time.monotonic()
        if cell.board in self._side_by_side:
            since = self._last_sample.get(cell.board, self._began)
            self._last_sample[cell.board] = now
        else:
            since = self._last_turn
        self._last_turn = now
        self._seconds[cell] += now - since
        self._timed[cell] += 1 + skipped
        self._remaining[cell] -= 1 + skipped
        self._done += 1
        self._total -= skipped
        self._failed += not ok
        due = now - self._last_update >= _SECONDS_BETWEEN_UPDATES or self._done == self._total
        if self._listener and due:
            self._last_update = now
            self._listener(
                Progress(self._done, self._total, self._failed, cell.name, self._seconds_left())
            )

    def give_up(self, board: str) -> None:
        for cell in self._remaining:
            if cell.board == board:
                self._remaining[cell] = 0

    def _seconds_left(self) -> float | None:
        seconds: dict[str, float] = defaultdict(float)
        effort: dict[str, float] = defaultdict(float)
        for cell, count in self._timed.items():
            seconds[cell.board] += self._seconds[cell]
            effort[cell.board] += count * cell.kind.effort
        left: dict[str, float] = defaultdict(float)
        for cell, count in (+self._remaining).items():
            if self._timed[cell]:
                pace = self._seconds[cell] / self._timed[cell]
            elif cell.board in effort:
                pace = cell.kind.effort * seconds[cell.board] / effort[cell.board]
            else:
                return None
            left[cell.board] += count * pace
        at_once = [left.pop(board) for board in list(left) if board in self._side_by_side]
        return max(at_once, default=0) + sum(left.values())
