"""Checking what the public functions are given, so that a wrong type is named at the door."""

import functools
import inspect
import io
import os
import types
import typing
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import pydantic

from qrig.core.errors import InputError

_WORDS = {"str": "text", "int": "a whole number", "float": "a number", "bool": "True or False"}
_WORDS |= {"Path": "a path", "Mapping": "a dict", "Callable": "a function", "NoneType": "None"}
_WORDS |= {"Sequence": "a list", "Iterable": "a list", "list": "a list", "TextIO": "a text file"}


def _expected(annotation: Any) -> str:
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    options = typing.get_args(annotation) if is_union else [annotation]
    names = (getattr(each, "__name__", str(each)) for each in options)
    return " or ".join(dict.fromkeys(_WORDS.get(name, name) for name in names))


def _plain(value: object) -> object:
    """A `Run` stands for its folder, and a set, a generator or a pandas column for a list."""
    if isinstance(value, os.PathLike):
        return Path(value)
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return [Path(each) if isinstance(each, os.PathLike) else each for each in value]
    return value


def _checked(name: str, annotation: Any, value: object) -> object:
    try:
        if annotation is typing.TextIO:
            if not hasattr(value, "write") or isinstance(value, io.RawIOBase | io.BufferedIOBase):
                raise TypeError
            return value
        if isinstance(value, bytes) or (isinstance(value, bool) and "bool" not in str(annotation)):
            raise TypeError
        config = pydantic.ConfigDict(arbitrary_types_allowed=True)
        found = pydantic.TypeAdapter(annotation, config=config).validate_python(_plain(value))
        # pydantic checks the items of an Iterable only as they are taken.
        return list(found) if isinstance(found, typing.Iterator) else found
    except (TypeError, ValueError):
        shown = f"the {type(value).__name__} {' '.join(repr(value)[:60].split())}"
        raise InputError(f"{name}: give {_expected(annotation)}, not {shown}.") from None


@functools.cache
def with_checked_arguments(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function whose annotation is in quotes checks that argument itself."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def checking(*arguments: Any, **keywords: Any) -> Any:
        bound = signature.bind(*arguments, **keywords)
        for name, value in bound.arguments.items():
            if not isinstance(annotation := signature.parameters[name].annotation, str):
                bound.arguments[name] = _checked(name, annotation, value)
        return function(*bound.args, **bound.kwargs)

    return checking
