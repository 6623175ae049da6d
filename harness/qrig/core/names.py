"""Matching names as people type them."""

import difflib
import fnmatch
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping


def normalize(name: str) -> str:
    """`ML_KEM_512`, `MLKEM512` and `ml-kem-512` all give `mlkem512`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def suggestion(typed: str, spellings: Mapping[str, str]) -> str:
    """A sentence that offers the nearest name, given normalized spellings and what they mean."""
    choices = ", ".join(dict.fromkeys(spellings.values()))
    near = difflib.get_close_matches(normalize(typed)[:100], spellings, n=1)
    guess = f"Did you mean {spellings[near[0]]!r}? " if near else ""
    return f"{guess}The choices are: {choices}."


def choose(
    typed: str, names: Iterable[str], what: str, aliases: Mapping[str, str] | None = None
) -> str:
    """The proper spelling of a typed name. Raises ValueError with a suggestion."""
    spellings = {normalize(name): name for name in names}
    spellings |= {normalize(alias): name for alias, name in (aliases or {}).items()}
    if normalize(typed) not in spellings:
        raise ValueError(f"unknown {what} {typed[:80]!r}. {suggestion(typed, spellings)}")
    return spellings[normalize(typed)]


def label_name(name: str, what: str) -> str:
    """It becomes part of cells' names, of files' names, and of the label inside an image."""
    if not re.fullmatch(r"[A-Za-z][\w.-]{0,23}", name, re.ASCII):
        raise ValueError(
            f"{name[:60]!r} cannot name {what}. Use up to 24 ASCII letters, digits, '-', '_' "
            "and '.', and start with a letter."
        )
    return name


def file_name(text: str) -> str:
    """A user's text, made safe to be one part of a path."""
    return re.sub(r"\W+", "-", text).strip("-")[:40] or "unnamed"


def matching(patterns: Iterable[str], names: Collection[str]) -> list[str]:
    return list(dict.fromkeys(name for each in patterns for name in fnmatch.filter(names, each)))


def name_or_glob(
    typed: str, names: Collection[str], what: str, aliases: Mapping[str, str] | None = None
) -> str:
    """A name in its proper spelling, or a glob that matches some. Raises ValueError."""
    if not any(mark in typed for mark in "*?["):
        return choose(typed, names, what, aliases)
    glob = typed.strip().lower().replace("+", "").replace("_", "-")
    if not matching([glob], names):
        raise ValueError(f"{typed[:80]!r} matches no {what}. Names are like {next(iter(names))!r}.")
    return glob
