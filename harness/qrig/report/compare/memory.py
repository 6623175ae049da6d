"""What changed in flash, static RAM and heap. These are exact, so every change is shown."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qrig.core.contents import ImageContents
from qrig.report import wording
from qrig.report.compare.matching import Match, Side
from qrig.report.results import CellResult
from qrig.report.table import TextTable
from qrig.store.manifest import IMAGE_SIZES

FIGURES = {
    "flash_bytes": "flash",
    "ram_bytes": "static RAM",
    "heap_peak": "heap in use",
    "heap_needed": "heap needed",
}


class SizeChange(NamedTuple):
    origin: str
    subject: str
    figure: str
    base: int
    new: int

    @property
    def growth(self) -> int:
        return self.new - self.base

    @property
    def change(self) -> str:
        share = f" ({wording.percent(self.growth / self.base, 1, '+')})" if self.base else ""
        return f"{self.growth:+,} bytes{share}".replace("-", "−")


def _subject(side: Side, result: CellResult, figure: str) -> str:
    if figure not in IMAGE_SIZES:
        return result.cell.name.removeprefix(f"{result.cell.board}/")
    per_config = side.results.manifest.boards[result.cell.board].is_per_config
    return f"image {ImageContents.of(result.cell, per_config=per_config).key}"


def _sizes(base: Side, new: Side, matches: Sequence[Match]) -> Iterator[SizeChange]:
    for figure, label in FIGURES.items():
        for match in matches:
            old, young = (
                base.results.size_of(match.base, figure),
                new.results.size_of(match.new, figure),
            )
            if old is not None and young is not None:
                origin = new.results.origin(match.new.cell.board)
                yield SizeChange(origin, _subject(new, match.new, figure), label, old, young)


def sizes(base: Side, new: Side, matches: Sequence[Match]) -> list[SizeChange]:
    """Those that both runs have, and each image's once."""
    return list(dict.fromkeys(_sizes(base, new, matches)))


def size_table(found: Sequence[SizeChange]) -> TextTable:
    columns = ["Image or cell", "Figure", "Base", "New", "Change"]
    notes = ["A heap's figure is the highest of any valid sample."]
    table = TextTable("Changes in flash, RAM and heap", columns, {}, 2, notes)
    for each in found:
        if each.growth:
            fields = each.subject, each.figure, f"{each.base:,}", f"{each.new:,}", each.change
            table.add(each.origin, *fields)
    return table


def size_sentence(found: Sequence[SizeChange]) -> str:
    parts = []
    for label in FIGURES.values():
        if alike := [each for each in found if each.figure == label]:
            largest = max(alike, key=lambda each: abs(each.growth))
            parts.append(f"{label} {largest.change if largest.growth else 'none'}")
    return f"Largest changes in memory: {', '.join(parts)}." if parts else ""
