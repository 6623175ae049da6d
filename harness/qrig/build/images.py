"""Building the server and the firmware with CMake, cached by content."""

import hashlib
import json
import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from qrig.build import build_errors, cache, object_cache, sources, tools
from qrig.build.recipes import Recipe
from qrig.build.sources import Source
from qrig.core.contents import Contents
from qrig.core.errors import InputError
from qrig.core.paths import TARGETS, cache_folder
from qrig.core.processes import ToolError, run_tool

_log = logging.getLogger(__name__)
_SHARED_INPUTS = ("cmake", "config", "core")
_BORROWS: dict[str | None, str] = {"token": "primitives"}


@dataclass(frozen=True)
class Toolchain:
    compiler: tools.Tool
    libc: tools.Tool
    file: str | None = None  # CMake's toolchain file, for a cross-compiler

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


def _code_in(*folders: str) -> list[Path]:
    files = (path for folder in folders for path in cache.files_below(TARGETS / folder))
    return [path for path in files if path.suffix in {".c", ".h", ".cmake"}]


def libraries_of(application: str | None, recipe: Recipe | None) -> tuple[Source, ...]:
    pinned = sources.needed_by(application)
    return recipe.in_place_of(pinned) if recipe else pinned


def shared_identity(
    own_files: Iterable[Path], application: str | None, recipe: Recipe | None
) -> list[str]:
    """Hashes of an image's own files, and of the code and libraries that it shares with others."""
    own = application.partition("-")[0] if application else None
    folders = [*_SHARED_INPUTS, *filter(None, [own, _BORROWS.get(own)])]
    files = [*own_files, *_code_in(*folders), TARGETS / "CMakeLists.txt"]
    libraries = libraries_of(application, recipe)
    # An image that is in the cache fetches nothing, so this cannot wait for that.
    for library in libraries:
        sources.check_users_copies(library)
    identities = [cache.hash_files(TARGETS, files), *(each.identity for each in libraries)]
    return [*identities, recipe.name, recipe.identity] if recipe else identities


@dataclass(frozen=True)
class Image:
    """A program that may not have been built yet. Its id is known either way."""

    target: str  # "server", "provider", or a folder of targets/ports
    contents: Contents | None  # None unless it is firmware
    toolchain: Toolchain
    recipe: Recipe | None = None

    @property
    def name(self) -> str:
        return f"{self.target}-{self.contents.slug}" if self.contents else self.target

    @property
    def application(self) -> str | None:
        return self.contents.application if self.contents else None

    @property
    def sources(self) -> tuple[Source, ...]:
        return libraries_of(self.application, self.recipe)

    @cached_property
    def sanitized(self) -> bool:
        # The provider is loaded by programs that have no sanitizer.
        return self.toolchain is NATIVE and self.target != "provider" and _sanitizers_requested()

    @cached_property
    def compiler_version(self) -> str:
        return self.toolchain.compiler.version() or "missing"

    @cached_property
    def build_id(self) -> str:
        own = f"ports/{self.target}" if self.contents else "server"
        inputs = [
            self.name,
            self.sanitized,
            self.compiler_version,
            # The predefined macros carry the architecture and the C library's version.
            sorted(run_tool(self.toolchain.libc.probe, seconds=30).splitlines()),
            shared_identity(_code_in(own), self.application, self.recipe),
        ]
        return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:16]

    @property
    def path(self) -> Path:
        program = {"server": "qrig-server", "provider": "qrig.so"}.get(self.target, "qrig-agent")
        return cache_folder("images") / f"{self.name}-{self.build_id}" / program

    def cmake_options(self) -> list[str]:
        options = {
            "CMAKE_C_COMPILER": self.toolchain.compiler.program,
            "CMAKE_TOOLCHAIN_FILE": self.toolchain.file and TARGETS / self.toolchain.file,
            "QRIG_TARGET": self.target,
            "QRIG_PROFILE": self.contents and self.contents.profile,
            "QRIG_KEX": self.contents and self.contents.kex,
            "QRIG_SIG": self.contents and self.contents.sig,
            "QRIG_APPLICATION": self.application,
            "QRIG_BUILD_ID": self.build_id,
            "QRIG_SANITIZE": self.sanitized,
            **sources.cmake_folders(self.sources),
        }
        if self.recipe:
            options |= {"QRIG_PROFILE": self.recipe.base, **self.recipe.cmake_options()}
        return [f"-D{key}={value}" for key, value in options.items() if value]

    def build(self) -> Path:
        """Builds the program unless the cache has it, and returns its path."""
        cache.ensure(self.path.parent, self._compile)
        return self.path

    def _compile(self, scratch: Path) -> Path:
        options = [*self.cmake_options(), *object_cache.cmake_options(TARGETS)]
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
        for product in [*scratch.glob("qrig[-.]*"), *scratch.glob("libcore.a")]:
            product.rename(entry / product.name)
        return entry


def server_image() -> Image:
    return Image("server", None, NATIVE)


def provider_image() -> Image:
    return Image("provider", None, NATIVE)
