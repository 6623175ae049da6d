"""Zephyr images that the user has built."""

import functools
import hashlib
from dataclasses import dataclass
from pathlib import Path

from qrig.build import elf, sources
from qrig.build.firmware import Label, read_label
from qrig.build.sources import Source
from qrig.build.west_output import BINARY, ELF, RUNNERS
from qrig.build.zephyr import APPLICATION
from qrig.common.errors import InputError


@dataclass(frozen=True)
class PrebuiltImage:
    path: Path
    label: Label
    sha256: str
    sanitized = False

    @classmethod
    def open(cls, given: str | Path) -> "PrebuiltImage":
        """From a west build folder, the zephyr/ folder in it, or a file in that."""
        start = Path(given).parent if Path(given).is_file() else Path(given)
        folder = start / "zephyr" if (start / "zephyr").is_dir() else start
        if missing := [file for file in (BINARY, ELF, RUNNERS) if not (folder / file).is_file()]:
            raise InputError(
                f"prebuilt: {folder} has no {', '.join(missing)}. Give a west build folder."
            )
        return cls._read(folder.absolute(), (folder / BINARY).stat().st_mtime_ns)

    @classmethod
    @functools.cache
    def _read(cls, folder: Path, _changed: int) -> "PrebuiltImage":
        binary = (folder / BINARY).read_bytes()
        if (label := read_label(binary)) is None:
            raise InputError(
                f"prebuilt: {folder / BINARY} is not qrig's agent. Build {APPLICATION}."
            )
        return cls(folder / ELF, label, hashlib.sha256(binary).hexdigest())

    @property
    def sources(self) -> tuple[Source, ...]:
        return sources.needed_by(self.label.contents.application)

    @property
    def name(self) -> str:
        return f"prebuilt-{self.label.contents.slug}-{self.sha256[:8]}"

    @property
    def build_id(self) -> str:
        return self.label.build_id

    @property
    def compiler_version(self) -> str:
        return elf.compiler(self.path)

    def build(self) -> Path:
        return self.path
