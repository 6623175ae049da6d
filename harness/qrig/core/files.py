"""Checking the tables of users' files, with errors that name the key and the remedy."""

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import pydantic
import pydantic_core
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationInfo

from qrig.core.errors import InputError
from qrig.core.names import choose

FORMAT = 1
_MOST_ERRORS_SHOWN = 10

T = TypeVar("T")
# A file or a name, or from Python what the file would hold.
Source = str | Path | Mapping[str, Any]
Model = TypeVar("Model", bound=BaseModel)


def proper_keys(table: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """Keys may be typed in any case, with hyphens or underscores. Raises ValueError."""
    proper: dict[str, Any] = {}
    for typed, value in table.items():
        key = choose(typed, known, "key")
        if key in proper:
            # [Boards.left] and [boards.right] are two halves of one table.
            first = proper[key]
            if not (isinstance(first, dict) and isinstance(value, dict)) or first.keys() & value:
                raise ValueError(f"{key!r} is given twice. Keep one.")
        proper[key] = proper[key] | value if key in proper else value
    return proper


class Table(BaseModel):
    """A table of a user's file."""

    model_config = pydantic.ConfigDict(frozen=True, allow_inf_nan=False)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _proper_keys(cls, table: object) -> object:
        return proper_keys(table, cls.model_fields) if isinstance(table, dict) else table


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


def beside_the_file(text: str, info: ValidationInfo) -> str:
    """Makes a path absolute. A relative one starts from the file that gave it."""
    try:
        return os.path.abspath((info.context or Path()) / Path(printable(text)).expanduser())
    except RuntimeError:
        raise ValueError(f"there is no home folder for {text!r}.") from None


def program(text: str, info: ValidationInfo) -> str:
    """A bare name is left for the PATH to find."""
    return beside_the_file(text, info) if "/" in text else text


def one_of(names: Iterable[str], what: str) -> AfterValidator:
    return AfterValidator(lambda typed: choose(typed, names, what))


# One value stands for a list of one.
OneOrMore = BeforeValidator(_as_list)
# Repeats count once.
Several = Annotated[tuple[T, ...], Field(fail_fast=True), OneOrMore, AfterValidator(_unique)]
Count = Annotated[int, BeforeValidator(_not_a_boolean)]
Number = Annotated[float, BeforeValidator(_not_a_boolean)]
Format = Annotated[Count, AfterValidator(_readable_format)]
Text = Annotated[str, Field(max_length=1000), AfterValidator(printable)]
Location = Annotated[Text, AfterValidator(beside_the_file)]
Program = Annotated[Text, AfterValidator(program)]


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
        folder = origin.parent if isinstance(origin, Path) else None
        return model.model_validate(table, context=folder)
    except pydantic.ValidationError as error:
        problems = error.errors()[:_MOST_ERRORS_SHOWN]
        raise InputError("\n".join(f"{origin}: {_describe(p)}" for p in problems)) from None


def as_read(table: Mapping[str, Any], origin: str) -> dict[str, Any]:
    """A table from Python, with only the types that a file would have given."""

    def unusual(value: Any) -> object:
        return value.tolist() if hasattr(value, "tolist") else list(value)

    try:
        return dict(pydantic_core.to_jsonable_python(dict(table), fallback=unusual))
    except (TypeError, ValueError) as error:
        raise InputError(f"{origin}: give text, numbers, lists and dicts: {error}") from None
