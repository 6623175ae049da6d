"""Saying what each profile is, wherever its figures go."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from qrig.core.cell import Cell
from qrig.core.profiles import FAST, PAPER, STOCK
from qrig.report.description import describe
from qrig.report.plots.canvas import Remarked
from qrig.report.results import Results
from qrig.report.section import Exhibit, Section
from qrig.report.wording import joined
from qrig.store.manifest import LibraryRecord, Manifest, ProfileRecord

_SHIPPED = {
    PAPER: "is the size-optimised build of the QEaaS study",
    FAST: "is wolfSSL built for speed, with qrig's own arithmetic for classical and post-quantum "
    "algorithms alike",
    STOCK: "is unmodified wolfSSL with its own speed options",
}


def arithmetic_note(cells: Iterable[Cell]) -> str:
    """Empty unless some ran it."""
    ours = [c for c in cells if c.built_as == FAST and describe(c).has_our_arithmetic]
    if not ours:
        return ""
    names = " and ".join(dict.fromkeys(cell.profile for cell in ours))
    only = (describe(cell).implementation for cell in ours)
    return joined(
        f"Under {names}, the arithmetic is qrig's own, not stock wolfSSL's.",
        *(f"Among implementations, that holds only for “{each}”." for each in only if each),
    )


def labelled(results: Results, section: Section) -> Section:
    """Puts the note on each table and plot whose board and trial ran our arithmetic."""

    def noted(exhibit: Exhibit) -> Exhibit:
        trial = exhibit.topic if exhibit.topic in results.trials else None
        cells = results.of(exhibit.board, trial) if exhibit.board else results.cells
        if not (note := arithmetic_note(result.cell for result in cells)):
            return exhibit
        exhibit.table.notes.append(note)
        return replace(exhibit, plot=exhibit.plot and Remarked(exhibit.plot, note))

    return replace(section, exhibits=[*map(noted, section.exhibits)])


def _library(name: str, library: LibraryRecord) -> str:
    origin = f"from {library.origin}" if library.origin else library.version
    patches = ", ".join(library.own_patches)
    return f"{name} {origin}{f' patched by {patches}' if patches else ''} ({library.identity})"


def _changes(profile: ProfileRecord) -> Iterator[str]:
    if profile.cflags:
        yield f"the flags {' '.join(profile.cflags)}"
    for name, value in profile.defines.items():
        yield f"no {name}" if value is False else name if value is True else f"{name}={value}"
    for target, program in profile.compilers.items():
        yield f"{program} for {target}"
    for name, library in profile.libraries.items():
        yield _library(name, library)


def description(manifest: Manifest, name: str) -> str | None:
    """What follows the name in a sentence. None for an imported profile."""
    if own := manifest.profiles.get(name):
        return f"is {own.base} with {'; '.join(_changes(own)) or 'no change'}"
    return _SHIPPED.get(name)


def profile_notes(manifest: Manifest) -> list[str]:
    own = (f"Profile {name} {description(manifest, name)}." for name in manifest.profiles)
    return list(filter(None, [arithmetic_note(manifest.cells), *own]))
