"""Reading a file as people save and type it."""

import io
import re
import tomllib
from pathlib import Path
from typing import Any

import chardet

from qrig.core.errors import InputError

MOST_BYTES = 1 << 20
UNICODE = (
    *("ascii", "utf-8", "utf-8-sig"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)
# The parser takes minutes over a key with thousands of parts.
_MOST_DOTS_IN_A_LINE = 20
# Strings and comments are matched only so that the words inside them are left alone.
_TOKEN = re.compile(
    r'"""(?:\\.|[^\\])*?(?:"""|\\?\Z)|"(?:\\.|[^"\\\n])*"?'
    r"|'''.*?(?:'''|\Z)|'[^'\n]*'?|#[^\n]*"
    r"|(?<=[\s=,\[])(?P<boolean>true|false)\b(?![ \t]*[=.])|(?P<space>\xa0)",
    re.IGNORECASE | re.DOTALL,
)


def _tidy(token: re.Match[str]) -> str:
    """TOML allows neither `True` nor the no-break spaces that come with text from a web page."""
    if token["space"]:
        return " "
    return token[0].lower() if token["boolean"] else token[0]


def _quote_line(text: str, error: Exception) -> str:
    at = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(at[1]) - 1].strip()[:120] if at else ""
    hint = (
        ' Text needs straight quotes, as in kex = "p256".' if "Invalid value" in str(error) else ""
    )
    return f": {line!r}.{hint}" if line else "."


def encoding_of(data: bytes, candidates: tuple[str, ...] = UNICODE) -> str:
    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=candidates,
        no_match_encoding="utf-8",
        prefer_superset=False,
        compat_names=False,
    )
    # It has no name for text with control characters, such as a terminal's colours.
    return found["encoding"] or "utf-8"


def as_text(data: bytes, errors: str = "strict") -> str:
    """With Unix line ends."""
    return io.TextIOWrapper(io.BytesIO(data), encoding_of(data), errors).read()


def read_bytes(path: Path, most: int = MOST_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if len(data) > most:
        raise InputError(f"{path}: the file is larger than the limit of {most:,} bytes.")
    return data


def read_text(path: Path, most: int = MOST_BYTES) -> str:
    try:
        return as_text(read_bytes(path, most))
    except UnicodeError as error:
        raise InputError(f"{path}: the file is not UTF-8 text. Save it as UTF-8.") from error


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    keys_and_numbers = _TOKEN.sub("", text).split("\n")
    if any(line.count(".") > _MOST_DOTS_IN_A_LINE for line in keys_and_numbers):
        raise InputError(f"{path}: a line has over {_MOST_DOTS_IN_A_LINE} dots outside quotes.")
    try:
        table = tomllib.loads(_TOKEN.sub(_tidy, text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}{_quote_line(text, error)}") from error
    if not table:
        raise InputError(f"{path}: the file sets nothing.")
    return table
