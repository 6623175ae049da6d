"""The tables under a campaign's [profiles]."""

import re
import shlex
from pathlib import Path
from typing import Annotated, Self

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, StrictInt

from qrig.build import own_sources, sources
from qrig.build.recipes import Recipe
from qrig.core import files, profiles
from qrig.core.errors import InputError
from qrig.core.files import Location, Table, Text
from qrig.device.target import target_name, targets

MOST_PROFILES = 20
_LIBRARIES = (sources.WOLFSSL, sources.LIBCOAP, sources.LIBOQS)


def _words(typed: object) -> object:
    """As a shell would split them, so that "-O2 -g" is two flags."""
    items = typed if isinstance(typed, list | tuple) else [typed]
    if not all(isinstance(item, str) for item in items):
        raise ValueError('give flags as text, as in cflags = ["-O2"].')
    return [word for item in items for word in shlex.split(files.printable(str(item)))]


def _flag(word: str) -> str:
    if word.startswith(("-D", "-U")):
        raise ValueError(f"{word!r}: give macros in `defines`, which also overrides qrig's own.")
    if word.startswith(("-Wl,", "-l", "-L")):
        raise ValueError(f"{word!r} is for the linker, and these flags go only to the compiler.")
    if not re.fullmatch(r"[\w=,.+:-]+", word):
        raise ValueError(
            f"{word!r} is not a plain flag. One that names a file would change the code without "
            "changing its build id. Use `patches`, or a library's folder."
        )
    return word


def _macro(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w{0,99}", name, re.ASCII):
        raise ValueError(f"{name[:60]!r} cannot name a macro.")
    return name


def _replacement(value: object) -> object:
    if isinstance(value, str) and (not value.isprintable() or value.endswith("\\")):
        raise ValueError("give a macro's text on one line.")
    if not isinstance(value, str | int):
        raise ValueError("give a whole number, text, true, or false to leave it undefined.")
    return value


def _for_each_target(typed: object) -> object:
    return dict.fromkeys(targets(), typed) if isinstance(typed, str) else typed


class OwnProfile(Table):
    base: Annotated[str, AfterValidator(profiles.shipped_name)] = profiles.DEFAULT_BASE
    cflags: Annotated[
        tuple[Annotated[Text, AfterValidator(_flag)], ...],
        Field(max_length=200),
        BeforeValidator(_words),
    ] = ()
    defines: Annotated[
        dict[
            Annotated[str, AfterValidator(_macro)],
            Annotated[StrictBool | StrictInt | str, BeforeValidator(_replacement)],
        ],
        Field(max_length=200),
    ] = Field(default_factory=dict)
    compiler: Annotated[
        dict[
            Annotated[str, AfterValidator(target_name)],
            files.Program,
        ],
        BeforeValidator(_for_each_target),
    ] = Field(default_factory=dict)
    wolfssl: Location | None = None
    libcoap: Location | None = None
    liboqs: Location | None = None
    patches: Annotated[tuple[Location, ...], Field(max_length=200), files.OneOrMore] = ()

    @pydantic.model_validator(mode="after")
    def _leaves_fast_its_wolfssl(self) -> Self:
        if self.wolfssl:
            self._refuse_under_fast()
        return self

    def _refuse_under_fast(self) -> None:
        if self.base == profiles.FAST:
            raise ValueError(
                "fast replaces much of wolfSSL's arithmetic with qrig's own, so a change to "
                'wolfSSL might never run. Set base = "stock".'
            )

    def recipe(self, name: str) -> Recipe:
        """Reads its libraries and patches. Raises InputError."""
        try:
            libraries = own_sources.changed(
                {each: Path(at) for each in _LIBRARIES if (at := getattr(self, each.name))},
                [Path(patch) for patch in self.patches],
            )
            if any(each.name == sources.WOLFSSL.name for each in libraries):
                self._refuse_under_fast()
        except (InputError, ValueError) as error:
            raise InputError(f"profiles.{name}: {error}") from None
        defines, compilers = tuple(self.defines.items()), tuple(self.compiler.items())
        return Recipe(name, self.base, self.cflags, defines, compilers, libraries)
