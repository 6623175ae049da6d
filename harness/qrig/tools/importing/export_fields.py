"""Turning the fields of an export back into a sample's values."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from decimal import Decimal

from qrig.core.names import normalize
from qrig.core.schema import installed_schema
from qrig.store.export import as_field, unguarded
from qrig.store.samples import Sample
from qrig.tools.importing.algorithm_names import kex_name, sig_name
from qrig.tools.importing.numbers import Numbers, reading
from qrig.tools.importing.source import listed, quoted
from qrig.tools.importing.table import Table
from qrig.workloads.qkd import dimensions as hybrid

COLUMNS, METRICS = installed_schema().columns, installed_schema().metrics
_NAMES = {normalize(name): name for name in COLUMNS}
_FRACTIONAL = ("_us", "_uj", "_c", "_mhz")
_NUMBERS = (
    *METRICS,
    *("size", "boot", "block", "iteration", "failed_after_us", "arrived_at_us"),
    *("heap_after", "system_heap_free", "rssi_dbm", "channel", "skipped", "marked_at_us"),
    *("temperature_c", "cpu_mhz"),
)
_SIGNED = ("rssi_dbm", "temperature_c")
# Spreadsheets write these in their own language.
_TRUTHS = {
    **dict.fromkeys(("true", "yes", "1", "wahr", "vrai", "verdadero", "vero", "verdadeiro"), True),
    **dict.fromkeys(("false", "no", "0", "falsch", "faux", "falso"), False),
}
_NEGATIVE = re.compile(r"-\d[\d.e+-]{0,30}", re.ASCII)
_TLS_PREFIX = re.compile("^tls ?v?", re.IGNORECASE)


def _truth(text: str) -> bool:
    if text.lower() not in _TRUTHS:
        raise ValueError("is neither true nor false. Write one of those, or leave the field empty.")
    return _TRUTHS[text.lower()]


def _label(text: str) -> str:
    return unicodedata.normalize("NFC", unguarded(text))


def _keyword(text: str) -> str:
    return unicodedata.normalize("NFKC", unguarded(text)).lower()


def _tls_read_back(text: str) -> str:
    """A spreadsheet takes the version for a number."""
    number = reading(_TLS_PREFIX.sub("", text).replace(",", "."), ".")
    return next((each for each in hybrid.TLS_VERSIONS if Decimal(each) == number), _label(text))


def _tls(text: str) -> str:
    if (version := _tls_read_back(text)) not in hybrid.TLS_VERSIONS:
        raise ValueError(
            f"is neither {' nor '.join(hybrid.TLS_VERSIONS)}. If a spreadsheet made a date of it, "
            "import the file as it was before, or format the column as text and correct it."
        )
    return version


def _combiner(text: str) -> str:
    try:
        return hybrid.combiner_name(text)
    except ValueError:
        raise ValueError(f"is none of {', '.join(hybrid.COMBINERS)}. Correct it.") from None


def _status(text: str) -> str:
    return normalize(text) if normalize(text) in ("ok", hybrid.FALLBACK) else _label(text)


def _further(text: str) -> object:
    """Text, except that a negative number must stay one: as text it would gain an apostrophe."""
    for kind in (int, float) if _NEGATIVE.fullmatch(text) else ():
        try:
            if str(as_field(kind(text))) == text:
                return kind(text)
        except ValueError:
            continue
    return unguarded(text)


_PARSERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("verify", "nodelay", "aes_hardening", "power_save", "throttled"), _truth),
    **dict.fromkeys(("target", "trial", "op", "session", "negotiated_session"), _keyword),
    **dict.fromkeys(("cipher", "negotiated_cipher", "implementation", "input"), _keyword),
    **dict.fromkeys(("kex", "negotiated_kex"), lambda text: kex_name(_label(text))),
    **dict.fromkeys(("sig", "negotiated_sig"), lambda text: sig_name(_label(text))),
    **dict.fromkeys(("combiner", "negotiated_combiner"), _combiner),
    "tls": _tls,
    "negotiated_tls": _tls_read_back,
    "qkd_source": _keyword,
    "status": _status,
}


class Fields:
    def __init__(self, table: Table) -> None:
        self._table = table
        self.names = [
            _NAMES.get(normalize(name)) or unguarded(name.strip()) for name in table.header
        ]
        if twice := [name for name, count in Counter(self.names).items() if name and count > 1]:
            problem = f"the column {listed(twice)} is there twice. Delete or rename one."
            raise table.source.refusal(problem, table.header_line)
        is_whole = {
            index: not name.endswith(_FRACTIONAL)
            for index, name in enumerate(self.names)
            if name in _NUMBERS
        }
        self._numbers = Numbers(table, is_whole)
        self._last = max(index for index, name in enumerate(self.names) if name)
        # Most columns repeat a few values, so remembering them saves most of the work.
        self._parsers = [functools.lru_cache(4096)(self._parser(name)) for name in self.names]

    def _parser(self, name: str) -> Callable[[str], object]:
        if name == "error":
            return unguarded
        if name not in COLUMNS:
            return _further
        parse = _PARSERS.get(name, _label)
        if name in _NUMBERS:
            whole, signed = not name.endswith(_FRACTIONAL), name in _SIGNED
            parse = functools.partial(self._numbers.read, whole=whole, signed=signed)

        def parse_padded(text: str) -> object:
            try:
                return parse(stripped) if (stripped := text.strip()) else None
            except ValueError as error:
                raise ValueError(f"{name} {quoted(text)} {error}") from None

        return parse_padded

    def sample(self, line: int, fields: list[str]) -> Sample:
        """What stands in a column without a name has the key ''."""
        if line == self._table.open_line and self.names[self._last] in _NUMBERS:
            self._table.check_last_number(line, fields[self._last])
        try:
            return {
                name: value
                for name, parse, text in zip(self.names, self._parsers, fields, strict=True)
                if text and (value := parse(text)) is not None
            }
        except ValueError as error:
            raise self._table.source.refusal(str(error), line) from None
