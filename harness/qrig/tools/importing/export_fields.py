"""Turning the fields of an export back into a sample's values, by what its trial declares."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from qrig.core.configuration import CONFIGURATION
from qrig.core.names import normalize
from qrig.core.schema import installed_schema
from qrig.core.statuses import ABSENCES
from qrig.core.trial import Column, Dimension, Metric, Trial
from qrig.core.workload import trial_named, trials
from qrig.device.target import targets
from qrig.store.export import as_field, unguarded
from qrig.store.samples import Sample
from qrig.tools.importing.algorithm_names import SPELLERS
from qrig.tools.importing.numbers import Numbers, reading
from qrig.tools.importing.sheet import Sheet
from qrig.tools.importing.source import listed, quoted

_Declared = Column | Dimension | Metric
_Parser = Callable[[str], object]
# Spreadsheets write these in their own language.
_TRUTHS = {
    **dict.fromkeys(("true", "yes", "1", "wahr", "vrai", "verdadero", "vero", "verdadeiro"), True),
    **dict.fromkeys(("false", "no", "0", "falsch", "faux", "falso"), False),
}
_NEGATIVE = re.compile(r"-\d[\d.e+-]{0,30}", re.ASCII)


def _truth(text: str) -> bool:
    if text.lower() not in _TRUTHS:
        raise ValueError("is neither true nor false. Write one of those, or leave the field empty.")
    return _TRUTHS[text.lower()]


def _label(text: str) -> str:
    return unicodedata.normalize("NFC", unguarded(text))


def _installed(names: Iterable[str], text: str) -> str:
    """A trial's or a target's name. Those that are not installed are read in lower case."""
    key = unicodedata.normalize("NFKC", text := _label(text.strip())).lower()
    return text if text in names else next((name for name in names if name.lower() == key), key)


def _gist(text: str, prefix: str) -> object:
    """What survives a spreadsheet, which takes a version such as 1.2 for a number."""
    bare = re.sub(f"(?i)^{re.escape(prefix)} ?v?", "", text) if prefix else text
    number = reading(bare.replace(",", "."), ".")
    return normalize(text) if number is None else number


def _choice(declared: _Declared, trial: Trial, text: str) -> str:
    if (text := _label(text)) in declared.choices:
        return text
    prefix = declared.prefix if isinstance(declared, Dimension) else ""
    spellings = [*((each, each) for each in declared.choices), *declared.aliases]
    meant = {choice for word, choice in spellings if _gist(word, prefix) == _gist(text, prefix)}
    if len(meant) == 1:
        return meant.pop()
    if declared.is_closed:
        remedy = "Correct it."
        if all(reading(each, ".") is not None for each in declared.choices):
            remedy = (
                "If a spreadsheet made a date of it, import the file as it was before, or format "
                "the column as text and correct it."
            )
        raise ValueError(f"is none of the {trial.name}'s: {', '.join(declared.choices)}. {remedy}")
    return text


def _further(text: str) -> object:
    """Text, except that a negative number must stay one: as text it would gain an apostrophe."""
    for kind in (int, float) if _NEGATIVE.fullmatch(text) else ():
        try:
            if str(as_field(kind(text))) == text:
                return kind(text)
        except ValueError:
            continue
    return unguarded(text)


def _declaration(name: str, trial: Trial) -> _Declared:
    if name == "status":
        return Column(name, choices=("ok", *ABSENCES, *trial.statuses))
    own: list[_Declared] = [*trial.dimensions, *trial.metrics, *trial.columns]
    elsewhere = replace(installed_schema().declared[name], is_closed=False)
    declared = next((each for each in own if each.name == name), elsewhere)
    if isinstance(declared, Column) and declared.reads_back:
        # A failed sample may have read back anything.
        return replace(_declaration(declared.reads_back, trial), is_closed=False)
    return declared


class Fields:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet, self._types = sheet, installed_schema().types
        proper = {normalize(name): name for name in self._types}
        self.names = [
            name if name in self._types else proper.get(normalize(name)) or unguarded(name.strip())
            for name in sheet.header
        ]
        if twice := [name for name, count in Counter(self.names).items() if name and count > 1]:
            problem = f"the column {listed(twice)} is there twice. Delete or rename one."
            raise sheet.source.refusal(problem, sheet.header_line)
        self._is_whole = {
            index: self._types[name] == "whole"
            for index, name in enumerate(self.names)
            if self._types.get(name) in ("whole", "number")
        }
        self._numbers = Numbers(sheet, self._is_whole)
        self._last = max(index for index, name in enumerate(self.names) if name)
        self._parsers: dict[str, list[_Parser]] = {}  # by the trial, as the file spells it

    def _value_parser(self, declared: _Declared, trial: Trial) -> _Parser:
        if declared.type == "truth":
            return _truth
        if declared.type != "text":
            whole = declared.type == "whole"
            return functools.partial(self._numbers.read, whole=whole, signed=declared.is_signed)
        if declared.name in ("trial", "target"):
            return functools.partial(
                _installed, trials() if declared.name == "trial" else targets()
            )
        if declared in CONFIGURATION:
            return lambda text: SPELLERS[declared.name](_label(text))
        return functools.partial(_choice, declared, trial)

    def _parser(self, name: str, trial: Trial) -> _Parser:
        if name == "error":
            return unguarded
        if name not in self._types:
            return _further
        parse = self._value_parser(_declaration(name, trial), trial)

        # Most columns repeat a few values, so remembering them saves most of the work.
        @functools.lru_cache(4096)
        def parse_padded(text: str) -> object:
            try:
                return parse(stripped) if (stripped := text.strip()) else None
            except ValueError as error:
                raise ValueError(f"{name} {quoted(text)} {error}") from None

        return parse_padded

    def sample(self, line: int, fields: list[str]) -> Sample:
        """What stands in a column without a name has the key ''."""
        if line == self._sheet.open_line and self._last in self._is_whole:
            self._sheet.check_last_number(line, fields[self._last])
        if (typed := fields[self.names.index("trial")]) not in self._parsers:
            trial = trial_named(_installed(trials(), typed))
            self._parsers[typed] = [self._parser(name, trial) for name in self.names]
        try:
            return {
                name: value
                for name, parse, text in zip(self.names, self._parsers[typed], fields, strict=True)
                if text and (value := parse(text)) is not None
            }
        except ValueError as error:
            raise self._sheet.source.refusal(str(error), line) from None
