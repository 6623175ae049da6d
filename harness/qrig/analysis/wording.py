"""How cells and quantities are written for readers."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from qrig.analysis.statistics import Estimate, Interval
from qrig.common.algorithms import KEY_EXCHANGES, SIGNATURES
from qrig.common.cell import Cell
from qrig.store.manifest import BoardRecord

MISSING = "–"
_UNITS = {
    "time_us": ((1e6, "s"), (1e3, "ms"), (1, "µs")),
    "instructions": (
        (1e6, "million instructions"),
        (1e3, "thousand instructions"),
        (1, "instructions"),
    ),
}


def algorithms(cell: Cell) -> str:
    labels = [KEY_EXCHANGES[cell.kex].label] if cell.kex else []
    return " + ".join([*labels, *([SIGNATURES[cell.sig].label] if cell.sig else [])])


def variant(cell: Cell) -> str:
    """What tells a cell from the others of its board, trial and profile."""
    if cell.kex is None:
        return f"{cell.op}, {cell.size} bytes"
    return algorithms(cell) + {True: ", verified", False: ", unverified", None: ""}[cell.verify]


def post_quantum_parts(cell: Cell) -> int | None:
    """How many of key exchange and signature are post-quantum. None without DTLS."""
    if cell.kex is None or cell.sig is None:
        return None
    return KEY_EXCHANGES[cell.kex].post_quantum + SIGNATURES[cell.sig].post_quantum


def origin(name: str, board: BoardRecord) -> str:
    """Goes on every table and figure."""
    kind = f"emulated {board.target}" if board.emulated else f"measured on {board.target}"
    sanitized = any(image.sanitized for image in board.images.values())
    return f"Board {name} ({kind}{', with sanitizers' if sanitized else ''})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def significant(value: float, digits: int = 3) -> str:
    decimals = digits - 1 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:,.{min(6, max(0, decimals))}f}"


def percent(fraction: float) -> str:
    return f"{100 * fraction:,.1f}%".replace("-", "−")


def percent_range(interval: Interval) -> str:
    return f"{percent(interval[0])} to {percent(interval[1])}"


@dataclass(frozen=True)
class Unit:
    scale: float
    name: str

    @classmethod
    def suiting(cls, metric: str, values: Iterable[float]) -> "Unit":
        largest = max(values, default=0)
        units = _UNITS[metric]
        return cls(*next((unit for unit in units if largest >= 2 * unit[0]), units[-1]))

    def number(self, value: float | None, digits: int = 4) -> str:
        return MISSING if value is None else significant(value / self.scale, digits)

    def amount(self, value: float) -> str:
        return f"{self.number(value, 3)} {self.name}"

    def interval(self, found: Estimate) -> str:
        if found.interval is None:
            return "one boot"
        if found.sd == 0:
            return "all equal"
        low, high = found.interval
        # Enough digits to tell the ends apart.
        digits = next((d for d in (4, 5) if self.number(low, d) != self.number(high, d)), 6)
        return f"{self.number(low, digits)} to {self.number(high, digits)}"
