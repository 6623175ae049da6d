"""Building the server and the firmware with CMake, cached by content."""

import hashlib
import json
import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from qrig.build import build_errors, cache, object_cache, sources, tools
from qrig.build.application import Application, digest
from qrig.build.recipes import Recipe
from qrig.build.sources import Source
from qrig.core.contents import ImageContents
from qrig.core.errors import InputError
from qrig.core.paths import TARGETS, cache_folder
from qrig.core.processes import ToolError, run_tool

_log = logging.getLogger(__name__)
_IN_EVERY_BUILD = ("CMakeLists.txt", "cmake", "config", "runtime/common")


@dataclass(frozen=True)
class Toolchain:
    compiler: tools.Tool
    libc: tools.Tool
    file: Path | None = None  # CMake's toolchain file, for a cross-compiler

    def under(self, recipe: Recipe | None, target: str) -> "Toolchain":
        """With the recipe's compiler, if it has one for this target. Raises InputError."""
        if not (recipe and (program := recipe.compiler_for(target))):
            return self
        compiler, libc = (
            replace(tool, probe=(program, *tool.probe[1:])) for tool in (self.compiler, self.libc)
        )
        if compiler.version() is None or libc.version() is None:
            why = "cannot build for" if compiler.version() else "is not installed, to build for"
            raise InputError(
                f"profiles.{recipe.name}.compiler: {program} {why} {target}. To give each target "
                'its own, write compiler = { host = "clang" }.'
            )
        return replace(self, compiler=compiler, libc=libc)


NATIVE = Toolchain(tools.HOST_COMPILER, tools.HOST_LIBC)


def _sanitizers_requested() -> bool:
    return os.environ.get("QRIG_SANITIZE") == "1"


def libraries_of(application: Application, recipe: Recipe | None) -> tuple[Source, ...]:
    return recipe.in_place_of(application.sources) if recipe else application.sources


def shared_identity(
    application: Application, recipe: Recipe | None, port_paths: Sequence[Path]
) -> list[object]:
    """Hashes of the code in an image. Only one that has a port has the whole runtime."""
    ours = [TARGETS / name for name in _IN_EVERY_BUILD]
    firmware = [TARGETS / "runtime", *port_paths] if port_paths else []
    libraries = libraries_of(application, recipe)
    # An image that is in the cache fetches nothing, so this cannot wait for that.
    for library in libraries:
        sources.check_users_copies(library)
    return [
        [digest(path) for path in (*ours, *firmware)],
        application.identity(),
        [library.identity for library in libraries],
        recipe and [recipe.name, recipe.identity],
    ]


def as_arguments(options: Mapping[str, object]) -> list[str]:
    return [f"-D{key}={value}" for key, value in options.items()]


@dataclass(frozen=True)
class Image:
    """A program that may not have been built yet. Its id is known either way."""

    application: Application
    port: Path | None  # its folder. This and the contents are None unless it is firmware
    contents: ImageContents | None
    toolchain: Toolchain
    recipe: Recipe | None = None

    @property
    def name(self) -> str:
        if self.port and self.contents:
            return f"{self.port.name}-{self.contents.slug}"
        return self.application.name or self.application.folder.name

    @property
    def sources(self) -> tuple[Source, ...]:
        return libraries_of(self.application, self.recipe)

    @cached_property
    def sanitized(self) -> bool:
        is_possible = self.toolchain is NATIVE and self.application.may_sanitize
        return is_possible and _sanitizers_requested()

    @cached_property
    def compiler_version(self) -> str:
        return self.toolchain.compiler.version() or "missing"

    @cached_property
    def build_id(self) -> str:
        port_paths = [path for path in (self.port, self.toolchain.file) if path]
        inputs = [
            self.name,
            self.sanitized,
            self.compiler_version,
            # The predefined macros carry the architecture and the C library's version.
            sorted(run_tool(self.toolchain.libc.probe, seconds=30).splitlines()),
            shared_identity(self.application, self.recipe, port_paths),
        ]
        return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:16]

    @property
    def path(self) -> Path:
        return cache_folder("images") / f"{self.name}-{self.build_id}" / self.application.program

    def cmake_options(self) -> dict[str, object]:
        options = {
            "CMAKE_C_COMPILER": self.toolchain.compiler.program,
            "CMAKE_TOOLCHAIN_FILE": self.toolchain.file,
            "QRIG_APPLICATION": self.application.name,
            "QRIG_PORT_DIR": self.port,
            "QRIG_PROFILE": self.contents and self.contents.profile,
            "QRIG_KEX": self.contents and self.contents.kex,
            "QRIG_SIG": self.contents and self.contents.sig,
            "QRIG_EXTRAS": self.contents and ",".join(self.contents.extras),
            "QRIG_BUILD_ID": self.build_id,
            "QRIG_SANITIZE": self.sanitized,
            **sources.cmake_folders(self.sources),
        }
        if self.recipe:
            options |= {"QRIG_PROFILE": self.recipe.base, **self.recipe.cmake_options()}
        given = {key: value for key, value in options.items() if value}
        return {**given, **self.application.cmake_options()}

    def build(self) -> Path:
        """Builds the program unless the cache has it, and returns its path."""
        cache.ensure(self.path.parent, self._compile)
        return self.path

    def _compile(self, scratch: Path) -> Path:
        options = [*as_arguments(self.cmake_options()), *object_cache.cmake_options(TARGETS)]
        _log.info("Building %s%s", self.name, " with sanitizers" if self.sanitized else "")
        env = object_cache.environment()
        configure = ["cmake", "-GNinja", "-S", str(TARGETS), "-B", str(scratch), *options]
        try:
            run_tool(configure, seconds=300, env=env)
            run_tool(["ninja", "-C", scratch], seconds=1500, env=env)
        except ToolError as error:
            raise build_errors.failure(self.name, self.build_id, error, self.recipe) from error
        entry = scratch / "entry"
        entry.mkdir()
        # The library is for programs that bring their own main, such as the tests'.
        for product in [*scratch.glob("qrig[-.]*"), *scratch.glob("libqrig_firmware.a")]:
            product.rename(entry / product.name)
        return entry
