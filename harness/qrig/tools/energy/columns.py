"""Which column of a trace holds what, and in which unit. No unit is ever guessed."""

import re
import unicodedata
from dataclasses import dataclass

from qrig.core.names import normalize
from qrig.tools.energy.options import Options
from qrig.tools.importing.sheet import Sheet
from qrig.tools.importing.source import quoted

_PREFIXES = {"": 1.0, "m": 1e-3, "u": 1e-6, "n": 1e-9}
_SYMBOLS = {"time": "s", "current": "A", "power": "W", "voltage": "V"}
_UNIT = re.compile(r"[(\[]([^()\[\]]*)[)\]]\s*$|[\s_/]([munμ]?[sawv])\s*$", re.IGNORECASE)
# Joulescope names a signal after the instrument, as in JS220-001234.i, and writes SI units.
_JOULESCOPE = r"js\d{3}\w+"
_NAMES = {
    "time": r"time.*|t",
    "current": rf".*current.*|i|{_JOULESCOPE}i",
    "power": rf".*power.*|p|{_JOULESCOPE}p",
    "voltage": rf"(?!.*(shunt|adc|sense|marker)).*voltage.*|v|{_JOULESCOPE}v",
    "marker": r".*(marker|gpi|trigger|digital).*|d\d|d0d7",
}
# Otii writes a file for each channel, in SI units, and only the file's name says which.
_OTII_FILE = re.compile(r"main[ _](current|power)[ _]-[ _]", re.IGNORECASE)
_OTII_HEADER = ["timestamp", "value"]
_PACKED = "d0d7"  # the Power Profiler's eight inputs as one string, with D0 first


@dataclass(frozen=True)
class Column:
    index: int
    name: str
    scale: float = 1  # to seconds, amperes, watts or volts
    bit: int | None = None


def _split(name: str) -> tuple[str, str | None]:
    """A column's normalized name, and its unit."""
    name = unicodedata.normalize("NFKC", name)
    found = _UNIT.search(name)
    return (
        (normalize(name[: found.start()]), found[1] or found[2])
        if found
        else (normalize(name), None)
    )


def is_header(keys: set[str], options: Options) -> bool:
    """Takes normalized fields, which may end in a unit."""
    if any(re.fullmatch(r"\d+(e\d+)?", key) for key in keys):
        return False

    def matching(role: str) -> set[str]:
        named = re.escape(normalize(getattr(options, role) or "")) or "value"
        pattern = re.compile(rf"({_NAMES[role]}|{named})([munμ]?[sawv])?")
        return set(filter(pattern.fullmatch, keys))

    times = matching("time") - {"value"}
    return bool(times) and any(matching(role) - times for role in ("current", "power", "marker"))


class Columns:
    def __init__(self, sheet: Sheet, options: Options) -> None:
        self._sheet, self._options = sheet, options
        self._names = [name.strip() for name in sheet.header]
        self._stems = [_split(name)[0] for name in self._names]
        self._is_one_channel = [key for key in sheet.keys if key] == _OTII_HEADER
        otii = self._is_one_channel and _OTII_FILE.match(sheet.source.path.name)
        self._otii_channel = otii[1].lower() if otii else None
        is_joulescope = any(re.fullmatch(f"{_JOULESCOPE}[ip]", stem) for stem in self._stems)
        self._is_si = bool(otii) or is_joulescope

    def _refusal(self, problem: str) -> Exception:
        shown = ", ".join(quoted(name) for name in self._names[:20] if name)
        return self._sheet.source.refusal(
            f"{problem} The columns are {shown}.", self._sheet.header_line
        )

    def _index(self, role: str) -> int | None:
        if typed := getattr(self._options, role):
            keys = enumerate(zip(self._sheet.keys, self._stems, strict=True))
            found = [index for index, spellings in keys if normalize(typed) in spellings]
            if not found:
                raise self._refusal(f"--{role}: there is no column {quoted(typed)}.")
        elif role == self._otii_channel or (role == "marker" and self._is_one_channel):
            found = [self._stems.index("value")]
        else:
            found = [i for i, stem in enumerate(self._stems) if re.fullmatch(_NAMES[role], stem)]
        if len(found) > 1:
            raise self._refusal(f"several columns could be the {role}. Name one with --{role}.")
        return found[0] if found else None

    def _scale(self, role: str, unit: str) -> float:
        symbol = _SYMBOLS[role]
        scales = {prefix + symbol.lower(): scale for prefix, scale in _PREFIXES.items()}
        if (key := normalize(unit).replace("μ", "u").replace("sec", "s")) not in scales:
            choices = ", ".join(prefix + symbol for prefix in _PREFIXES)
            raise self._refusal(f"{quoted(unit)} is not a unit of {role}. Use {choices}.")
        return scales[key]

    def _amount(self, role: str, *, known_scale: float | None = None) -> Column | None:
        if (index := self._index(role)) is None:
            return None
        name = self._names[index]
        units = (_split(name)[1], getattr(self._options, f"{role}_unit"))
        scales = {self._scale(role, unit) for unit in units if unit}
        if len(scales) > 1:
            raise self._refusal(f"--{role}-unit contradicts {quoted(name)}. Leave it out.")
        if not (scale := next(iter(scales), 1 if self._is_si else known_scale)):
            raise self._refusal(f"{quoted(name)} does not say its unit. Give --{role}-unit.")
        return Column(index, name, scale)

    def time(self, known_scale: float | None = None) -> Column:
        if not (column := self._amount("time", known_scale=known_scale)):
            raise self._refusal("no column looks like the time. Name it with --time.")
        return column

    def draw(self) -> tuple[str, Column]:
        """The power, unless the options speak of current or voltage."""
        options = self._options
        wants_current = options.current or options.current_unit or options.voltage or options.volts
        roles = (
            ("current", "power") if wants_current and not options.power else ("power", "current")
        )
        for role in roles:
            if column := self._amount(role):
                return role, column
        raise self._refusal("no column looks like current or power. Give --current or --power.")

    def voltage(self) -> Column | None:
        return None if self._options.volts else self._amount("voltage")

    def marker(self) -> Column:
        typed = normalize(self._options.marker or "")
        if re.fullmatch("d[0-7]", typed) and typed not in self._stems and _PACKED in self._stems:
            return Column(self._stems.index(_PACKED), typed.upper(), bit=int(typed[1]))
        if _PACKED in self._stems and typed in ("", _PACKED):
            raise self._refusal("say which input has the marker, as in --marker D0.")
        if self._otii_channel or (index := self._index("marker")) is None:
            raise self._refusal(
                "no column looks like the marker. Name it with --marker, or give the file that "
                "has it with --marker-file."
            )
        return Column(index, self._names[index])
