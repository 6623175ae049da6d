"""The width of a figure or a table in print."""

import re

from qrig.core.errors import InputError

# A little under those of IEEE's, ACM's and USENIX's two-column pages, so that nothing shrinks.
COLUMN, PAGE = 3.3, 7.0
_NARROWEST, _WIDEST = 2.5, 14
_PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72.27}


def inches(width: str | float) -> float:
    """A number that is not text is in inches."""
    typed = width.strip().lower() if isinstance(width, str) else f"{width}in"
    if typed in ("column", "page"):
        return COLUMN if typed == "column" else PAGE
    if not (length := re.fullmatch(r"(\d{1,4}(?:[.,]\d{1,20})?) *(in|cm|mm|pt)", typed)):
        raise InputError(
            f"--width: give column, page, or a length in mm, cm, in or pt, not {typed[:40]!r}."
        )
    found = float(length[1].replace(",", ".")) / _PER_INCH[length[2]]
    if not _NARROWEST <= found <= _WIDEST:
        raise InputError(f"--width: give {_NARROWEST} to {_WIDEST} inches. This is {found:.1f}.")
    return found
