"""How cells and quantities are written for readers."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from qrig.analysis.statistics import Estimate, Interval
from qrig.common.algorithms import KEY_EXCHANGES, SIGNATURES
from qrig.common.cell import Cell
from qrig.common.contents import Contents
from qrig.store.manifest import BoardRecord

MISSING = "–"
_DIGITS = 4
_UNITS = {
    "time_us": ((1e6, "s"), (1e3, "ms"), (1, "µs")),
    "instructions": (
        (1e6, "million instructions"),
        (1e3, "thousand instructions"),
        (1, "instructions"),
    ),
}


def algorithms(cell: Cell | Contents) -> str:
    labels = [KEY_EXCHANGES[cell.kex].label] if cell.kex else []
    return " + ".join([*labels, *([SIGNATURES[cell.sig].label] if cell.sig else [])])


def holdings(contents: Contents) -> str:
    return algorithms(contents) or "Every algorithm"


def variant(cell: Cell) -> str:
    """What tells a cell from the others of its board, trial and profile."""
    if cell.kex is None:
        return f"{cell.op}, {cell.size} bytes"
    verified = {True: ", verified", False: ", unverified", None: ""}[cell.verify]
    return algorithms(cell) + verified + (f", {cell.path} path" if cell.path else "")


def post_quantum_parts(cell: Cell) -> int | None:
    """How many of key exchange and signature are post-quantum. None without DTLS."""
    if cell.kex is None or cell.sig is None:
        return None
    return KEY_EXCHANGES[cell.kex].post_quantum + SIGNATURES[cell.sig].post_quantum


def origin(name: str, board: BoardRecord) -> str:
    """Goes on every table and figure."""
    nature = "simulated" if board.simulated else "emulated" if board.emulated else "measured"
    notes = [nature] if board.target in (name, nature) else [board.target, nature]
    if any(image.sanitized for image in board.images.values()):
        notes.append("with sanitizers")
    return f"Board {name} ({', '.join(notes)})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _decimals(value: float, digits: int) -> int:
    return min(6, max(0, digits - 1 - math.floor(math.log10(abs(value))))) if value else 0


def percent(fraction: float, decimals: int = 1) -> str:
    return f"{100 * fraction:,.{decimals}f}%".replace("-", "−")


def percent_within(fraction: float, interval: Interval | None) -> str:
    if interval is None:
        return percent(fraction)
    # A narrow interval needs more digits, or its ends would look equal.
    decimals = 1 if interval[1] - interval[0] > 0.002 else 2
    # Rounded outwards, so that the interval shown contains the one computed.
    steps = 100 * 10**decimals
    ends = math.floor(interval[0] * steps) / steps, math.ceil(interval[1] * steps) / steps
    middle, low, high = (percent(each, decimals) for each in (fraction, *ends))
    return f"{middle} ({low} to {high})"


@dataclass(frozen=True)
class Unit:
    scale: float
    name: str

    @classmethod
    def suiting(cls, metric: str, values: Iterable[float]) -> "Unit":
        largest = max(values, default=0)
        units = _UNITS[metric]
        return cls(*next((unit for unit in units if largest >= 2 * unit[0]), units[-1]))

    def number(self, value: float | None, digits: int = _DIGITS) -> str:
        if value is None:
            return MISSING
        return f"{value / self.scale:,.{_decimals(value / self.scale, digits)}f}"

    def amount(self, value: float) -> str:
        return f"{self.number(value, 3)} {self.name}"

    def interval(self, found: Estimate) -> str:
        if found.interval is None:
            return "one boot"
        if found.sd == 0:
            return "all equal"
        # Rounded up to the mean's last digit, so that it claims no precision that is not shown.
        decimals = _decimals(found.mean / self.scale, _DIGITS)
        reach = math.ceil((found.interval[1] - found.mean) / self.scale * 10**decimals)
        return f"± {reach / 10**decimals:,.{decimals}f}"
