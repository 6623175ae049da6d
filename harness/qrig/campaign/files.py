"""Reading a TOML file as people save and type it, with errors that name the key and the remedy."""

import io
import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import pydantic
from pydantic import AfterValidator, BaseModel, BeforeValidator, FailFast

from qrig.common.errors import InputError
from qrig.common.names import choose

FORMAT = 1
MOST_BYTES = 1 << 20
_MOST_ERRORS_SHOWN = 10
# The parser takes minutes over a key with thousands of parts.
_MOST_DOTS_IN_A_LINE = 20
# Strings and comments are matched only so that the words inside them are left alone.
_TOKEN = re.compile(
    r'"""(?:\\.|[^\\])*?(?:"""|\\?\Z)|"(?:\\.|[^"\\\n])*"?'
    r"|'''.*?(?:'''|\Z)|'[^'\n]*'?|#[^\n]*"
    r"|(?<=[\s=,\[])(?P<boolean>true|false)\b(?![ \t]*[=.])|(?P<space>\xa0)",
    re.IGNORECASE | re.DOTALL,
)

T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)


class Table(BaseModel):
    """A table whose keys may be typed in any case, with hyphens or underscores."""

    model_config = pydantic.ConfigDict(frozen=True, allow_inf_nan=False)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _proper_keys(cls, table: object) -> object:
        if not isinstance(table, dict):
            return table
        proper: dict[str, Any] = {}
        for typed, value in table.items():
            key = choose(typed, cls.model_fields, "key")
            if key in proper:
                # [Boards.left] and [boards.right] are two halves of one table.
                first = proper[key]
                if (
                    not (isinstance(first, dict) and isinstance(value, dict))
                    or first.keys() & value
                ):
                    raise ValueError(f"{key!r} is given twice. Keep one.")
                proper[key] = first | value
                continue
            proper[key] = value
        return proper


def _readable_format(version: int) -> int:
    if version != FORMAT:
        raise ValueError(f"this qrig reads format {FORMAT}, not {version}. Upgrade qrig.")
    return version


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _unique(values: tuple[T, ...]) -> tuple[T, ...]:
    if not values:
        raise ValueError("the list is empty. Give at least one value.")
    return tuple(dict.fromkeys(values))


def _not_a_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("give a number, not true or false.")
    return value


def printable(text: str) -> str:
    text = text.replace("\xa0", " ")
    if not text.strip() or not text.isprintable():
        raise ValueError("give a name that is not blank and has no control characters.")
    return text.strip()


def one_of(names: Iterable[str], what: str) -> AfterValidator:
    return AfterValidator(lambda typed: choose(typed, names, what))


# One value stands for a list of one, and repeats count once.
Several = Annotated[tuple[T, ...], FailFast(), BeforeValidator(_as_list), AfterValidator(_unique)]
Count = Annotated[int, BeforeValidator(_not_a_boolean)]
Seconds = Annotated[float, BeforeValidator(_not_a_boolean)]
Format = Annotated[Count, AfterValidator(_readable_format)]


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


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if len(data) > MOST_BYTES:
        raise InputError(f"{path}: the file is larger than the limit of {MOST_BYTES:,} bytes.")
    try:
        text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeError as error:
        raise InputError(f"{path}: the file is not UTF-8 text. Save it as UTF-8.") from error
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


def _describe(problem: Mapping[str, Any]) -> str:
    key = ".".join(part for part in problem["loc"] if isinstance(part, str) and part != "[key]")
    if problem["type"] == "value_error":
        message = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        message = "this key is required."
    elif problem["type"] in ("model_type", "dict_type"):
        message = f"this should be a table, as in [{key}]."
    else:
        wanted = problem["msg"].replace("Input should", "should").partition(", unable")[0]
        message = f"{wanted}, not {repr(problem['input'])[:60]}."
    return f"{key}: {message}" if key else message


def validate(model: type[Model], table: Mapping[str, Any], origin: object) -> Model:
    """`origin` starts each line of the error: usually the file."""
    try:
        return model.model_validate(table)
    except pydantic.ValidationError as error:
        problems = error.errors()[:_MOST_ERRORS_SHOWN]
        raise InputError("\n".join(f"{origin}: {_describe(p)}" for p in problems)) from None
