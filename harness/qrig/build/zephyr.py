"""Zephyr images: built with west and cached by content, or built by the user."""

import functools
import hashlib
import json
import logging
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from qrig.build import cache, elf, images, sources
from qrig.build.firmware import Label, read_label
from qrig.build.sources import Source
from qrig.build.workspace import STAND_IN, Workspace
from qrig.common.contents import Contents
from qrig.common.errors import InputError, QrigError
from qrig.common.names import file_name
from qrig.common.paths import TARGETS, cache_folder

_log = logging.getLogger(__name__)
PORT = TARGETS / "ports/zephyr"
APPLICATION = PORT / "app"
PRIMITIVES = PORT / "primitives"
_NOT_COMPILED = (STAND_IN, PORT / "sample", APPLICATION / "pytest", APPLICATION / "testcase.yaml")
_BORROWED = ("zephyr/module.yml", "ports/rv32/arena.c", "ports/rv32/arena.h")
# What a build leaves in its zephyr/ folder, and an image consists of.
BINARY, ELF, RUNNERS = "zephyr.bin", "zephyr.elf", "runners.yaml"


def heap_of(image: Path) -> int | None:
    """From the settings that the build left beside this ELF file, if they are there."""
    settings = image.with_name(".config")
    text = settings.read_text(errors="replace") if settings.is_file() else ""
    found = re.search(r"^CONFIG_QRIG_HEAP_SIZE=(\d+)", text, re.M)
    return int(found[1]) if found else None


@dataclass(frozen=True)
class WestImage:
    workspace: Workspace
    platform: str
    contents: Contents
    heap: int | None
    extra_options: tuple[str, ...]
    stack: int | None = None
    sanitized = False

    @property
    def sources(self) -> tuple[Source, ...]:
        return sources.needed_by(self.contents.application)

    @property
    def name(self) -> str:
        platform = "simulated-" * self.workspace.is_stand_in + file_name(self.platform)
        return f"{platform}-{self.contents.slug}"

    @property
    def _folder(self) -> Path:
        """An application's name starts with its folder's."""
        name = self.contents.application
        return PORT / name.partition("-")[0] if name else APPLICATION

    @property
    def _options(self) -> list[str]:
        contents = self.contents
        settings = {
            f"PROFILE_{contents.profile.upper()}": "y",
            "KEX": contents.kex and f'"{contents.kex}"',
            "SIG": contents.sig and f'"{contents.sig}"',
            "APPLICATION": contents.application and f'"{contents.application}"',
            "HEAP_SIZE": self.heap,
        }
        ours = [f"-DCONFIG_QRIG_{key}={value}" for key, value in settings.items() if value]
        if self._folder == PRIMITIVES and self.stack:
            ours.append(f"-DCONFIG_MAIN_STACK_SIZE={self.stack}")
        return [*self.extra_options, *ours]

    @functools.cached_property
    def build_id(self) -> str:
        port = [
            file
            for file in cache.files_below(PORT)
            if not any(map(file.is_relative_to, _NOT_COMPILED))
        ]
        inputs = [
            self.platform,
            self._options,
            # An option may name an overlay or a Kconfig fragment.
            [
                hashlib.sha256(Path(file).read_bytes()).hexdigest()
                for option in self.extra_options
                for file in option.partition("=")[2].strip('"').split(";")
                if Path(file).is_absolute() and Path(file).is_file()
            ],
            self.workspace.identity,
            images.shared_identity(
                [*port, *(TARGETS / file for file in _BORROWED)], self.contents.application
            ),
        ]
        return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:16]

    @property
    def path(self) -> Path:
        return cache_folder("images") / f"{self.name}-{self.build_id}" / ELF

    @property
    def compiler_version(self) -> str:
        return elf.compiler(self.path) if self.path.is_file() else "not built yet"

    def build(self) -> Path:
        def is_whole(entry: Path) -> bool:
            return all((entry / file).is_file() for file in (BINARY, ELF, RUNNERS))

        cache.ensure(self.path.parent, self._compile, is_whole)
        return self.path

    def _compile(self, scratch: Path) -> Path:
        folders = sources.cmake_folders(self.sources)
        libraries = [f"-D{key}={folder}" for key, folder in folders.items()]
        _log.info("Building %s with west", self.name)
        self.workspace.west(
            *("build", "--board", self.platform, "--build-dir", scratch / "build", self._folder),
            *("--", *self._options, *libraries, f"-DQRIG_BUILD_ID={self.build_id}"),
            seconds=1700,
        )
        made, entry = scratch / "build/zephyr", scratch / "entry"
        entry.mkdir()
        try:
            for file in (BINARY, ELF, RUNNERS, ".config"):
                shutil.copy(made / file, entry)
        except FileNotFoundError as error:
            raise QrigError(
                f"west left no {Path(error.filename).name} for {self.name}. Turn sysbuild off: "
                "west config build.sysbuild false"
            ) from None
        # Kconfig only warns about a setting that it cannot honour.
        label = read_label((entry / BINARY).read_bytes())
        if label is None or (label.build_id, label.contents) != (self.build_id, self.contents):
            raise QrigError(f"west was asked for {self.name}, but the image is labelled {label}")
        return entry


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
