"""The names of entropy sources. targets/server/source/raw.c has the server's side."""

import os
import re
from pathlib import Path

SYSTEM = "system"
DEFAULT_CLAIM = 7.0
DEFAULT_ALARM_BITS = 40


def is_source(text: str) -> bool:
    """Whether it is meant as one, even if it is misspelt."""
    return bool(re.match(r"\s*(system\s*$|device\s*:|quantis\s*:)", text, re.I))


def source_spec(text: str, folder: Path | None = None) -> str:
    """The proper spelling. A relative path starts from the folder. Raises ValueError."""
    if text.strip().lower() == SYSTEM:
        return SYSTEM
    if found := re.fullmatch(r"\s*quantis\s*:\s*(pci|usb)e?\s*:\s*([0-9]{1,3})\s*", text, re.I):
        return f"quantis:{found[1].lower()}:{int(found[2])}"
    if (found := re.fullmatch(r"\s*device\s*:\s*(.*\S)\s*", text, re.I)) and text.isprintable():
        return f"device:{os.path.abspath((folder or Path()) / os.path.expanduser(found[1]))}"
    raise ValueError(
        f"unknown source {text[:80]!r}. Give system, quantis:pci:N, quantis:usb:N or device:PATH."
    )
