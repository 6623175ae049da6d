"""A benchmark's files. It is built from a copy, so its build id covers all that it includes."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from qrig.build import cache
from qrig.core.errors import InputError
from qrig.core.paths import cache_folder
from qrig.core.saved_text import as_text

SOURCE_SUFFIXES = (".c", ".S", ".s")
_HEADER_SUFFIXES = (".h", ".inc")
_INCLUDE = re.compile(r'^[ \t]*[#.][ \t]*include[ \t]*["<]([^">\n]+)[">]', re.M)
_MOST_FILES, _MOST_BYTES = 5000, 100_000_000
# CMake would take these for the end of a name in a list.
_UNUSABLE = re.compile(r'[;\[\]"\\$\n]')


class Scheme(NamedTuple):
    kind: str  # kem or sig
    prefix: str  # of the names in its api.h
    needs_common: bool  # it came without PQClean's common folder


@dataclass(frozen=True)
class Code:
    root: Path  # the folder that holds all the files
    files: Mapping[str, str]  # by path below that
    sources: Sequence[str]
    includes: Sequence[str]
    scheme: Scheme | None

    @property
    def _listing(self) -> str:
        values: dict[str, Iterable[object]] = {
            "own_sources": self.sources,
            "own_includes": self.includes,
            "uses_wolfcrypt": [any("wolfssl/" in name for name in self._included)],
        }
        if self.scheme:
            values["scheme_kind"] = [self.scheme.kind.upper()]
            values["scheme_prefix"] = [self.scheme.prefix]
            values["needs_pqclean_common"] = [self.scheme.needs_common]
        return "".join(f'set({key} "{";".join(map(str, v))}")\n' for key, v in values.items())

    @property
    def _included(self) -> Iterator[str]:
        return (name for text in self.files.values() for name in _INCLUDE.findall(text))

    @cached_property
    def copy(self) -> Path:
        contents = {name: text.encode() for name, text in self.files.items()}
        contents["benchmark.cmake"] = self._listing.encode()

        def write(scratch: Path) -> Path:
            for name, content in contents.items():
                (path := scratch / "entry" / name).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            return scratch / "entry"

        digest = cache.hash_contents(contents.items())[:16]
        return cache.ensure(cache_folder("benchmarks") / digest, write)

    @property
    def record(self) -> dict[str, object]:
        """For the manifest."""
        has_common = bool(self.scheme and self.scheme.needs_common)
        return {
            "sources": self.sources,
            "identity": self.copy.name,
            "has_pinned_common": has_common,
        }

    def as_the_user_knows_it(self, message: str) -> str:
        """The compiler names our copy of a file."""
        ours = rf"\S*{self.copy.name}[\w-]*/|(?<!\S)(?:\./)?benchmark/"
        return f"{self.root}/".join(re.split(ours, message))


def _sources_in(path: Path) -> list[Path]:
    found = [each for each in sorted(path.glob("*")) if each.suffix in SOURCE_SUFFIXES]
    if path.is_dir() and not found:
        raise InputError(f"the folder {path} has no C file.")
    if not path.is_dir() and path.suffix not in SOURCE_SUFFIXES:
        why = "is not a .c or .S file" if path.exists() else "does not exist"
        raise InputError(f"{path} {why}.")
    return found or [path]


def read_text(path: Path) -> str:
    """The compiler cannot read every encoding that an editor saves."""
    try:
        if not path.is_file() or path.stat().st_size > _MOST_BYTES:
            path.stat()
            raise InputError(f"{path} is not a file of up to {_MOST_BYTES:,} bytes.")
        return as_text(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def _with_what_they_include(start: Iterable[Path], folders: Sequence[Path]) -> dict[Path, str]:
    texts: dict[Path, str] = {}
    waiting = list(start)
    while waiting:
        if (path := waiting.pop()) in texts:
            continue
        if len(texts) == _MOST_FILES:
            raise InputError(f"it has over {_MOST_FILES:,} files. Give narrower `include` folders.")
        texts[path] = read_text(path)
        for name in _INCLUDE.findall(texts[path]):
            if os.path.isabs(name):
                raise InputError(
                    f"{path} includes {name} by its full path, so a change there would go "
                    "unnoticed. Add its folder to `include`, and include it by name."
                )
            places = (Path(os.path.normpath(each / name)) for each in (path.parent, *folders))
            waiting += filter(os.path.isfile, places)
    return texts


def read(given: Sequence[Path], include: Sequence[Path], scheme: Scheme | None = None) -> Code:
    sources = list(dict.fromkeys(file for path in given for file in _sources_in(path)))
    for folder in include:
        if not folder.is_dir():
            raise InputError(f"include: {folder} is not a folder.")
    folders = list(dict.fromkeys([*include, *(file.parent for file in sources)]))
    # A header that a macro names is found only by being in one of these folders.
    beside = (path for each in folders for path in each.glob("*") if path.is_file())
    headers = (path for path in beside if path.suffix in _HEADER_SUFFIXES)
    texts = _with_what_they_include([*sources, *headers], folders)
    root = Path(os.path.commonpath([*folders, *(path.parent for path in texts)]))

    def below(path: Path) -> str:
        return path.relative_to(root).as_posix()

    for path in (*sources, *folders):
        if found := _UNUSABLE.search(below(path)):
            raise InputError(f"the build cannot take {found[0]!r} in the name {path}. Rename it.")
    files = {below(path): text for path, text in texts.items()}
    return Code(root, files, [*map(below, sources)], [*map(below, folders)], scheme)
