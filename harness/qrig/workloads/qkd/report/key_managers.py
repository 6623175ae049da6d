"""Where a run's QKD keys came from, in the words that go on every figure that depends on them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from qrig.core.cell import Cell
from qrig.report.results import CellResult, Results
from qrig.report.section import Finding
from qrig.report.wording import capitalized, counted
from qrig.workloads.qkd.dimensions import (
    DEFAULT_KEY_RATE,
    DEFAULT_STORE,
    EXTERNAL,
    FALLBACK,
    NO_COMBINER,
    SIMULATED,
)

UNSTATED = "unidentified"


def uses_qkd(cell: Cell) -> bool:
    return cell.combiner not in (None, NO_COMBINER)


@dataclass(frozen=True)
class Settings:
    """None is unknown."""

    key_rate: float | None = None
    store: int | None = None
    delay_ms: float | None = None
    reconnect: bool | None = None
    urls: tuple[str, ...] = ()
    are_the_rigs_own: bool = False

    @classmethod
    def of(cls, results: Results) -> Self:
        if results.manifest.imports:
            return cls()
        given = results.manifest.rig.get("qkd", {})
        reconnect = given.get("reconnect", False)
        if urls := tuple(given[site]["url"] for site in ("alice", "bob") if site in given):
            return cls(given.get("key_rate"), reconnect=reconnect, urls=urls)
        return cls(
            given.get("key_rate", DEFAULT_KEY_RATE),
            given.get("store", DEFAULT_STORE),
            given.get("delay_ms", 0),
            reconnect,
            are_the_rigs_own=True,
        )

    @property
    def calls(self) -> str:
        """What a retrieval's time includes."""
        if self.reconnect is None:
            return "How the key managers were called is not recorded."
        words = "Calls shared one TLS connection to each key manager."
        if self.reconnect:
            words = "Every call made a new TLS connection to its key manager."
        if self.delay_ms is not None:
            words += f" The simulator's added delay was {self.delay_ms:g} ms."
        return words


def _named(cells: Iterable[CellResult]) -> set[str]:
    return {
        source if source in (SIMULATED, EXTERNAL) else UNSTATED
        for result in cells
        if result.valid and uses_qkd(result.cell)
        for source in result.labels["qkd_source"] or [UNSTATED]
    }


def sources(results: Results, cells: Iterable[CellResult]) -> set[str]:
    """Empty unless one of the cells uses a QKD key."""
    keyed = [result for result in cells if uses_qkd(result.cell)]
    if not keyed:
        return set()
    if Settings.of(results).are_the_rigs_own:
        return {SIMULATED}
    # A cell with no valid sample has only its neighbours' word.
    return _named(keyed) or _named(results.cells) or {UNSTATED}


def kind(results: Results, cells: Iterable[CellResult]) -> str:
    """Such as "simulated key managers". Empty if no figure of the cells depends on any."""
    found = sources(results, cells)
    return f"{' and '.join(sorted(found))} key managers" if found else ""


def sentence(results: Results, cells: Iterable[CellResult], rest: str) -> str:
    """A finding can be quoted alone, so each names the key managers."""
    words = kind(results, cells)
    return f"With {words}, {rest}" if words else capitalized(rest)


def fallbacks(cells: Iterable[CellResult]) -> int:
    return sum(result.count_of(FALLBACK) for result in cells if uses_qkd(result.cell))


def caveats(results: Results) -> Iterator[Finding]:
    found = sources(results, results.cells)
    if SIMULATED in found:
        yield Finding(
            "simulated-key-managers",
            "The QKD key managers are simulated: their keys are not quantum, and their times are a "
            "program's. Do not publish hybrid times as those of QKD equipment.",
        )
    if UNSTATED in found:
        text = "The samples do not say whether the QKD key managers were simulated."
        yield Finding("unidentified-key-managers", text)
    if len(found) > 1:
        text = "The hybrid sessions had more than one kind of key manager. Keep a run to one kind."
        yield Finding("mixed-key-managers", text, kinds=found)
    if count := fallbacks(results.cells):
        cells = sum(bool(fallbacks([result])) for result in results.cells)
        text = (
            f"{counted(count, 'session')} in {counted(cells, 'cell')} fell back to post-quantum "
            "alone, with no QKD key. A fallback counts as failed, and is in no hybrid figure."
        )
        yield Finding("fallbacks", text, count=count, cells=cells)
