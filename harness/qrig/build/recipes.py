"""What a campaign's own profile changes in a build."""

import hashlib
import json
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from qrig.build import cache
from qrig.build.sources import Source
from qrig.core.errors import InputError
from qrig.core.paths import cache_folder

# CMake runs the compiler through this. So the flags come after every other, even inside liboqs's
# own build, and the last flag wins. A flag may well bring new warnings, so none is an error.
_LAUNCHER = """\
header="$(dirname "$0")/defines.h"
exec "$@" -include "$header" -DQR_OWN_DEFINES="\\"$header\\"" -Wno-error {flags}
"""


@dataclass(frozen=True)
class Recipe:
    name: str
    base: str
    flags: tuple[str, ...]
    defines: tuple[tuple[str, bool | int | str], ...]
    compilers: tuple[tuple[str, str], ...]  # by target
    libraries: tuple[Source, ...]  # those that are not the pinned ones

    def compiler_for(self, target: str) -> str | None:
        return dict(self.compilers).get(target)

    def in_place_of(self, pinned: Iterable[Source]) -> tuple[Source, ...]:
        own = {library.name: library for library in self.libraries}
        return tuple(own.get(library.name, library) for library in pinned)

    @property
    def _files(self) -> dict[str, str]:
        lines = []
        for name, value in self.defines:
            lines.append(f"#undef {name}\n")
            if value is not False:
                lines.append(f"#define {name} {1 if value is True else value}\n")
        launcher = _LAUNCHER.format(flags=shlex.join(self.flags))
        return {"compile.sh": launcher, "defines.h": "".join(lines)}

    @property
    def identity(self) -> str:
        """Images hash their own compiler and libraries."""
        return hashlib.sha256(json.dumps([self.base, self._files]).encode()).hexdigest()[:16]

    def _write(self, scratch: Path) -> Path:
        (entry := scratch / "entry").mkdir()
        for name, text in self._files.items():
            (entry / name).write_bytes(text.encode())
        return entry

    def cmake_options(self) -> dict[str, str | Path]:
        folder = cache.ensure(cache_folder("profiles") / self.identity, self._write)
        return {"QRIG_PROFILE_NAME": self.name, "QRIG_PROFILE_DIR": folder}

    def refusal(self, image: str, why: str) -> InputError:
        """The compiler names our copy of a file, and the user knows their own."""
        for library in self.libraries:
            copy = rf"\S*{re.escape(library.folder.name)}[\w-]*/"
            own = f"{library.origin or library.name}/"
            why = own.join(re.split(copy, why))
        return InputError(f"profiles.{self.name}: {image} did not build: {why}")
