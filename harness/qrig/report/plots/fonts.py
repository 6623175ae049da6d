"""Finding fonts for the letters that matplotlib's own lacks, such as Chinese ones."""

import functools
from pathlib import Path

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

USUAL = "DejaVu Sans"


def lacking_in(figure: Figure) -> frozenset[str]:
    font = font_manager.get_font(font_manager.findfont(USUAL))
    letters = {letter for text in figure.findobj(Text) for letter in text.get_text()}
    return frozenset(c for c in letters if c.isprintable() and not font.get_char_index(ord(c)))


def _found_in(path: str, letters: frozenset[str]) -> frozenset[str]:
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):
        return frozenset()
    # A font of bitmaps, as colour emoji are, has no outlines to embed.
    return frozenset(c for c in letters if font.scalable and font.get_char_index(ord(c)))


def _preference(path: str) -> tuple[bool, bool, int, str]:
    """TrueType, which publishers want, then sans serif, then the plain style."""
    name = Path(path).name.lower()
    return not name.endswith(".ttf"), "sans" not in name, len(name.replace("-regular", "")), path


@functools.cache
def _family_of(path: str) -> str:
    """Under a name of its own and for both weights, so that no other file is chosen for it."""
    name = f"qrig {path}"
    font_manager.fontManager.ttflist += [
        font_manager.FontEntry(path, name=name, weight=weight, size="scalable")
        for weight in (400, 700)
    ]
    return name


@functools.cache
def fallbacks(letters: frozenset[str]) -> tuple[tuple[str, ...], frozenset[str]]:
    """Families that have the letters, and the letters that no installed font has."""
    # matplotlib's own list of fonts is a cache, which misses those installed since it was made.
    paths = sorted(font_manager.findSystemFonts(), key=_preference)
    found = {path: _found_in(path, letters) for path in paths}
    families = []
    while any(letters & has for has in found.values()):
        best = max(paths, key=lambda path: len(letters & found[path]))
        families.append(_family_of(best))
        letters -= found[best]
    return tuple(families), letters
