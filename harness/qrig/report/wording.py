"""How quantities, lists and boards are written for readers."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from qrig.core.schema import installed_schema
from qrig.stats.estimates import Estimate
from qrig.stats.quantity import Interval, Quantity, Ratio
from qrig.stats.rates import Attempts
from qrig.store.manifest import BoardRecord

MISSING = "–"
ONE_BOOT = "†"  # marks an interval from one boot
TO_FIRST_RESPONSE = "first_response_"  # starts the metrics of a longer span
_DIGITS = 4
_MOST_FRACTION = 1000
_MULTIPLES = {
    "µs": ((1e6, "s"), (1e3, "ms")),
    "µJ": ((1e6, "J"), (1e3, "mJ")),
    "instructions": ((1e6, "million instructions"), (1e3, "thousand instructions")),
}


def joined(*sentences: str | None) -> str:
    """Without the empty ones, and each only once."""
    return " ".join(dict.fromkeys(filter(None, sentences)))


def listed(*parts: str | None) -> str:
    return ", ".join(filter(None, parts))


def series(words: Iterable[str]) -> str:
    """Such as "a, b and c"."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def from_to(values: Iterable[float], written: Callable[[float], str]) -> str:
    """The least and the most, or just one if they read the same."""
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(map(written, ordered[:1] + ordered[-1:]))) or MISSING


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def whole(value: float | None) -> str:
    return MISSING if value is None else f"{value:,.0f}"


def span(trial: str, metric: str) -> str:
    return trial + " with its first request" * metric.startswith(TO_FIRST_RESPONSE)


def origin(name: str, board: BoardRecord) -> str:
    """Goes on every table and figure."""
    nature = "simulated" if board.simulated else "emulated" if board.emulated else "measured"
    notes = [nature] if board.target in (name, nature) else [board.target, nature]
    if board.remote_model:
        notes = [f"{board.remote_model} over SSH", nature]
    if board.imported:
        notes = [*(note for note in notes if note != "measured"), "imported"]
    if any(image.sanitized for image in board.images.values()):
        notes.append("with sanitizers")
    return f"Board {name} ({', '.join(notes)})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _decimals(value: float, digits: int) -> int:
    return min(6, max(0, digits - 1 - math.floor(math.log10(abs(value))))) if value else 0


def minus(text: str) -> str:
    return text.replace("-", "−")


def percent(fraction: float, decimals: int = 1, sign: str = "") -> str:
    if fraction > _MOST_FRACTION:
        return f"over {sign}{_MOST_FRACTION:,.0%}"
    rounded = round(100 * fraction, decimals)
    return minus(f"{rounded or 0:{sign if rounded else ''},.{decimals}f}%")


def _outwards(interval: Interval, decimals: int) -> Interval:
    """Rounded so that the interval shown contains the one computed."""
    low, high = (round(end * 10**decimals, 6) for end in interval)
    return math.floor(low) / 10**decimals, math.ceil(high) / 10**decimals


def percent_within(fraction: float, interval: Interval | None, sign: str = "") -> str:
    if interval is None or interval[0] == interval[1]:
        return percent(fraction, 1 if interval is None else 2, sign)
    # A narrow interval needs more digits, or its ends would look equal.
    decimals = 1 if interval[1] - interval[0] > 0.002 else 2
    figures = (fraction, *_outwards(interval, decimals + 2))
    middle, low, high = (percent(each, decimals, sign) for each in figures)
    return f"{middle} ({low} to {high})"


def change(ratio: Ratio | None) -> str:
    if ratio is None:
        return MISSING
    ends = ratio.interval()
    return percent_within(ratio.value - 1, ends and (ends[0] - 1, ends[1] - 1), "+")


def times(ratio: Ratio | None) -> str:
    if ratio is None:
        return MISSING
    ends = ratio.interval()
    if ends and ends[1] > _MOST_FRACTION:
        return f"{ratio.value:,.3f} (too uncertain)"
    return f"{ratio.value:,.3f}" + (
        " ({:,.3f} to {:,.3f})".format(*_outwards(ends, 3)) if ends else ""
    )


def success(attempts: Attempts | None) -> str:
    if attempts is None:
        return MISSING
    has_one_boot = attempts.interval is not None and attempts.clusters.boots == 1
    return percent_within(attempts.rate, attempts.interval) + ONE_BOOT * has_one_boot


@dataclass(frozen=True)
class Unit:
    scale: float
    name: str

    @classmethod
    def of(cls, base: str, values: Iterable[float]) -> "Unit":
        """The multiple of a metric's unit that suits these values."""
        largest = max(values, default=0)
        fitting = (each for each in _MULTIPLES.get(base, ()) if largest >= 2 * each[0])
        return cls(*next(fitting, (1, base)))

    @classmethod
    def suiting(cls, metric: str, values: Iterable[float]) -> "Unit":
        known = installed_schema().metrics.get(metric.removeprefix(TO_FIRST_RESPONSE))
        return cls.of(known.unit if known else "", values)

    def number(self, value: float | None, digits: int = _DIGITS) -> str:
        if value is None:
            return MISSING
        return minus(f"{value / self.scale:,.{_decimals(value / self.scale, digits)}f}")

    def amount(self, value: float) -> str:
        return f"{self.number(value, 3)} {self.name}"

    def interval(self, found: Estimate) -> str:
        """The mean's."""
        if found.n > 1 and found.all_equal:
            return "all equal"
        if found.interval is None:
            return "too few"
        # Rounded up to the mean's last digit, so that it claims no precision that is not shown.
        decimals = _decimals(found.mean / self.scale, _DIGITS)
        reach = math.ceil((found.interval[1] - found.mean) / self.scale * 10**decimals)
        return f"± {reach / 10**decimals:,.{decimals}f}" + ONE_BOOT * (found.boots == 1)

    def _decimals_for(self, interval: Interval) -> int:
        """Enough to tell the ends apart, and no more than the size of the figure calls for."""
        low, high = (end / self.scale for end in interval)
        return min(_decimals(max(abs(low), abs(high)), _DIGITS), _decimals(high - low, 2))

    def between(self, interval: Interval | None) -> str:
        if interval is None:
            return "too few"
        if interval[0] == interval[1]:
            return self.number(interval[0])
        decimals = self._decimals_for(interval)
        low, high = _outwards((interval[0] / self.scale, interval[1] / self.scale), decimals)
        return minus(f"{low:,.{decimals}f} to {high:,.{decimals}f}")

    def mean(self, found: Estimate | None) -> str:
        """Such as "12.34 ± 0.05"."""
        if found is None:
            return MISSING
        reach = self.interval(found)
        return f"{self.number(found.mean)} {reach if reach.startswith('±') else f'({reach})'}"

    def within(
        self, found: Quantity, *, is_named: bool = False, may_be_negative: bool = True
    ) -> str:
        """Such as "12.3 (12.1 to 12.5)", with no more digits than the interval has."""
        ends, name = found.interval(), f" {self.name}" * is_named
        if ends is None or found.standard_error == 0:
            return self.number(found.value) + name
        if ends[0] <= 0 and not may_be_negative:
            return f"{self.number(found.value, 2)}{name} ({self.between((0, ends[1]))})"
        middle = minus(f"{found.value / self.scale:z,.{self._decimals_for(ends)}f}")
        return f"{middle}{name} ({self.between(ends)})"


MS, PLAIN = Unit(1e3, "ms"), Unit(1, "")


def short(metric: str, value: float) -> str:
    """For a narrow column of costs that share no unit. M stands for million instructions."""
    return (Unit.suiting(metric, [value]) if metric == "time_us" else Unit(1e6, "M")).amount(value)
