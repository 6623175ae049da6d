"""Zephyr images that the user has built."""

import functools
import hashlib
from dataclasses import dataclass
from pathlib import Path

from qrig.boards.zephyr.images import PORT
from qrig.boards.zephyr.west_output import DOMAINS, Output
from qrig.build import elf
from qrig.build.firmware import Label, read_label
from qrig.build.sources import Source
from qrig.core.errors import InputError


@dataclass(frozen=True)
class PrebuiltImage:
    path: Path
    label: Label
    sha256: str
    sources: tuple[Source, ...] = ()  # those of its application, where the caller knows that
    sanitized = False

    @classmethod
    def open(cls, given: str | Path) -> "PrebuiltImage":
        """From a west build folder, the zephyr/ folder in it, or a file in that."""
        start = Path(given).parent if Path(given).is_file() else Path(given)
        if (start / DOMAINS).is_file():
            raise InputError(
                f"prebuilt: {start} is a sysbuild, and qrig writes one image only. Write its boot "
                "loader with `west flash`, then give the application's folder inside it."
            )
        folder = (start / "zephyr" if (start / "zephyr").is_dir() else start).absolute()
        output = Output.read(folder)
        if missing := ", ".join(output.missing):
            raise InputError(f"prebuilt: {folder} has no {missing}. Give a west build folder.")
        loaded = output.binary or output.elf
        return cls._read(output.elf, loaded, loaded.stat().st_mtime_ns)

    @classmethod
    @functools.cache
    def _read(cls, path: Path, loaded: Path, _changed: int) -> "PrebuiltImage":
        content = loaded.read_bytes()
        if (label := read_label(content)) is None:
            raise InputError(f"prebuilt: {loaded} is not qrig's agent. Build {PORT}/app.")
        return cls(path, label, hashlib.sha256(content).hexdigest())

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
