"""Naming the function that an address is in."""

import bisect
from collections import defaultdict
from collections.abc import Iterable

from qrig.build.elf import Function
from qrig.core.errors import QrigError

UNKNOWN = "[no symbol]"


def _source_name(function: Function) -> str:
    """Without the suffix of a copy that the compiler specialised, such as `.constprop.0`."""
    return function.name.partition(".")[0]


class Symbols:
    def __init__(self, functions: Iterable[Function]) -> None:
        # Of several names for one address the last wins: a public one, if there is one.
        self._functions = sorted(
            (each for each in functions if each.size), key=lambda each: (each.start, not each.file)
        )
        self._starts = [each.start for each in self._functions]
        self._files: dict[str, set[str]] = defaultdict(set)
        for each in self._functions:
            if each.file:
                self._files[_source_name(each)].add(each.file)

    def name_at(self, address: int) -> str:
        """Static functions that share a name are told apart, as `name@file.c`."""
        function = self._functions[bisect.bisect_right(self._starts, address) - 1]
        if not 0 <= address - function.start < function.size:
            return UNKNOWN
        name = _source_name(function)
        return f"{name}@{function.file}" if function.file and len(self._files[name]) > 1 else name

    def address_of(self, name: str) -> int:
        for function in self._functions:
            if function.name == name:
                return function.start
        raise QrigError(f"the image has no function {name}, which profiling needs")
