"""Zephyr images that qrig builds with west, and caches by content."""

import functools
import hashlib
import json
import logging
import shutil
from dataclasses import dataclass
from pathlib import Path

from qrig.boards.zephyr import west_output
from qrig.boards.zephyr.west_output import ELF
from qrig.boards.zephyr.workspace import Workspace
from qrig.build import build_errors, cache, elf, images, object_cache, sources
from qrig.build.application import Application
from qrig.build.firmware import read_label
from qrig.build.recipes import Recipe
from qrig.build.sources import Source
from qrig.core.contents import ImageContents
from qrig.core.errors import InputError, QrigError
from qrig.core.names import file_name
from qrig.core.paths import TARGETS, cache_folder
from qrig.core.processes import ToolError, run_tool

_log = logging.getLogger(__name__)
PORT = TARGETS / "ports/zephyr"


@dataclass(frozen=True)
class WestImage:
    application: Application
    port: Path
    workspace: Workspace
    platform: str
    contents: ImageContents
    heap: int | None
    extra_options: tuple[str, ...]
    stack: int | None = None
    recipe: Recipe | None = None
    compiler: str | None = None  # in place of the workspace's
    sanitized = False

    @property
    def sources(self) -> tuple[Source, ...]:
        return images.libraries_of(self.application, self.recipe)

    @property
    def name(self) -> str:
        platform = "simulated-" * self.workspace.is_stand_in + file_name(self.platform)
        return f"{platform}-{self.contents.slug}"

    @property
    def _folder(self) -> Path:
        return self.application.zephyr_folder or self.port / "generic"

    @property
    def _options(self) -> list[str]:
        contents = self.contents
        shipped = self.recipe.base if self.recipe else contents.profile
        settings = {
            f"PROFILE_{shipped.upper()}": "y",
            "KEX": contents.kex and f'"{contents.kex}"',
            "SIG": contents.sig and f'"{contents.sig}"',
            "EXTRAS": contents.extras and f'"{",".join(contents.extras)}"',
            "APPLICATION": self.application.name and f'"{self.application.name}"',
            "HEAP_SIZE": self.heap,
        }
        ours = [f"-DCONFIG_QRIG_{key}={value}" for key, value in settings.items() if value]
        if self.application.uses_board_stack and self.stack:
            ours.append(f"-DCONFIG_MAIN_STACK_SIZE={self.stack}")
        ours += self.application.zephyr_options
        return [*self.extra_options, *ours, *self._compiler_options]

    @property
    def _compiler_options(self) -> list[str]:
        """Zephyr takes a toolchain by the start of its programs' names."""
        if not (self.compiler and self.recipe):
            return []
        where = f"profiles.{self.recipe.name}.compiler: {self.compiler}"
        if (path := shutil.which(self.compiler)) is None:
            raise InputError(f"{where} is not installed.")
        if self.workspace.is_stand_in:
            return [f"-DCMAKE_C_COMPILER={path}"]
        if not path.endswith("-gcc"):
            raise InputError(f"{where} is no cross-compiler for Zephyr, whose name ends in -gcc.")
        return ["-DZEPHYR_TOOLCHAIN_VARIANT=cross-compile", f"-DCROSS_COMPILE={path[:-3]}"]

    @functools.cached_property
    def build_id(self) -> str:
        # A folder with a CMakeLists.txt of its own is a Zephyr application, or the stand-in.
        port_paths = [
            path
            for port in dict.fromkeys([PORT, self.port])
            for path in sorted(port.glob("[!.]*"))
            if not (path / "CMakeLists.txt").is_file()
        ]
        port_paths += [self._folder, TARGETS / "zephyr"]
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
            images.shared_identity(self.application, self.recipe, port_paths),
        ]
        if self.compiler:
            inputs.append(run_tool([self.compiler, "--version"], seconds=30))
        return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:16]

    @property
    def path(self) -> Path:
        return cache_folder("images") / f"{self.name}-{self.build_id}" / ELF

    @property
    def compiler_version(self) -> str:
        return elf.compiler(self.path) if cache.is_sound(self.path.parent) else "not built yet"

    def build(self) -> Path:
        cache.ensure(self.path.parent, self._compile)
        return self.path

    def _compile(self, scratch: Path) -> Path:
        inputs = {
            "QRIG_PORT_DIR": self.port,
            "QRIG_BUILD_ID": self.build_id,
            # Zephyr's own use of ccache would come before the launcher, and find nothing.
            "USE_CCACHE": 0,
            **sources.cmake_folders(self.sources),
            **(self.recipe.cmake_options() if self.recipe else {}),
            **self.application.cmake_options(),
        }
        _log.info("Building %s with west", self.name)
        try:
            self.workspace.west(
                *("build", "--board", self.platform, "--build-dir", str(scratch / "build")),
                *(str(self._folder), "--", *self._options, *images.as_arguments(inputs)),
                *object_cache.cmake_options(TARGETS),
                seconds=1700,
            )
        except ToolError as error:
            raise build_errors.failure(self.name, self.build_id, error, self.recipe) from error
        entry = west_output.keep(scratch / "build", scratch / "entry")
        # Kconfig only warns about a setting that it cannot honour.
        label = read_label((entry / ELF).read_bytes())
        if label is None or (label.build_id, label.contents) != (self.build_id, self.contents):
            raise QrigError(f"west was asked for {self.name}, but the image is labelled {label}")
        return entry
