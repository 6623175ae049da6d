"""What is built: a folder of C with a CMakeLists.txt, and all else that goes into its image."""

import fnmatch
import pkgutil
import re
from dataclasses import dataclass
from pathlib import Path

from qrig.build import cache
from qrig.build.sources import WOLFSSL, Source
from qrig.core.contents import ImageContents
from qrig.core.errors import InputError
from qrig.core.trial import Trial
from qrig.core.workload import trials, workloads


def files_of(path: Path) -> list[Path]:
    """A file itself, or all that a folder holds, leaving out what is hidden."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"there is no {path}, which the image is built from.")
    return [
        file
        for file in cache.files_below(path)
        if not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]


def digest(path: Path) -> str:
    """Of a file or a folder, wherever it is."""
    return cache.hash_files(path.parent if path.is_file() else path, files_of(path))


@dataclass(frozen=True)
class Application:
    """Its paths are absolute, and may be anywhere. Every file in them counts towards the build id,
    so none may hold results or other files that change by themselves."""

    name: str | None  # in the image's label, which for the entropy client has none
    folder: Path
    sources: tuple[Source, ...] = (WOLFSSL,)
    # CMake variables. A Path is an input too, and a board that builds gets that of its own copy.
    options: tuple[tuple[str, str | Path], ...] = ()
    inputs: tuple[Path, ...] = ()  # further files and folders that the build reads
    zephyr_folder: Path | None = None  # None for the port's generic one
    zephyr_options: tuple[str, ...] = ()  # for west, after its `--`
    uses_board_stack: bool = False  # whether a rig file's `stack` sets a Zephyr image's
    emulated_heap: int | None = None  # in place of an emulated board's usual one
    is_users_code: bool = False  # if it does not build, the input is at fault, and no board
    program: str = "qrig-agent"
    may_sanitize: bool = True  # False for a library that programs with no sanitizer load

    @property
    def paths(self) -> list[Path]:
        named = (value for _, value in self.options if isinstance(value, Path))
        return [self.folder, *self.inputs, *named]

    def identity(self) -> list[object]:
        """Follows content, and not where the files are."""
        options = [(key, isinstance(value, Path) or value) for key, value in self.options]
        return [self.name, options, [digest(path) for path in self.paths]]

    def cmake_options(self) -> dict[str, str | Path]:
        return {"QRIG_APPLICATION_DIR": self.folder, **dict(self.options)}


def trial_of(contents: ImageContents) -> Trial:
    """One whose images have such names. Of two that match, the longer pattern says more."""
    for trial in sorted(trials().values(), key=lambda each: -len(each.application_name)):
        pattern = re.sub(r"{\w+}", "*", trial.application_name)
        if fnmatch.fnmatchcase(contents.application or "", pattern):
            return trial
    raise InputError(f"no workload that is installed has the image {contents.key}.")


def application_of(contents: ImageContents) -> Application:
    if isinstance(firmware := workloads()[trial_of(contents).workload].firmware, Path):
        return Application(contents.application, firmware.resolve())
    found: Application = pkgutil.resolve_name(firmware)(contents)
    return found
