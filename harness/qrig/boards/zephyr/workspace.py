"""The west workspace that Zephyr images are built in: the user's, or the stand-in's."""

import hashlib
import importlib.util
import os
import re
import shutil
import sys
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from qrig.build import cache as entries
from qrig.build import object_cache, tools
from qrig.core.errors import InputError
from qrig.core.paths import TARGETS, cache_folder
from qrig.core.processes import Command, ToolError, run_tool

ZEPHYR_RELEASE = "4.3"
STAND_IN = TARGETS / "ports/zephyr/standin"
HOW_TO_MAKE_ONE = "docs/zephyr.md says how to make one"
# The projects whose code can end up in an image. A full workspace has dozens more.
_COMPILED = re.compile(r"zephyr|hal_espressif|hal_xtensa|picolibc|mbedtls.*|tf-psa-crypto")
_TOOLCHAIN_SETTINGS = ("ZEPHYR_TOOLCHAIN_VARIANT", "ZEPHYR_SDK_INSTALL_DIR", "CROSS_COMPILE")
# west adds the base if it is missing. The cache would take that for damage, and delete the
# workspace under another process's build.
_STAND_IN_CONFIG = "[manifest]\npath = zephyr\nfile = west.yml\n[zephyr]\nbase = zephyr\n"


def _revision(project: Path) -> str:
    if not (project / ".git").exists():
        return entries.hash_files(project, entries.files_below(project))
    git: Command = ["git", "-C", project]
    edits = run_tool([*git, "diff", "--no-ext-diff", "HEAD"], seconds=300)
    return (
        run_tool([*git, "rev-parse", "HEAD"], seconds=60)
        + hashlib.sha256(edits.encode()).hexdigest()
    )


def sdk_folders() -> list[str]:
    """The Zephyr SDKs that a build can find: named, registered with CMake, or in a usual place."""
    home = Path.home()
    named = [os.environ.get("ZEPHYR_SDK_INSTALL_DIR", "")]
    registered = [file.read_text().strip() for file in home.glob(".cmake/packages/Zephyr-sdk/*")]
    places = (home, home / ".local", home / ".local/opt", home / "bin", "/opt", "/usr/local")
    usual = [str(found) for place in places for found in Path(place).glob("zephyr-sdk*")]
    return sorted({folder for folder in named + registered + usual if os.path.isdir(folder)})


@dataclass(frozen=True)
class Workspace:
    top: Path
    program: tuple[str, ...]  # runs west
    is_stand_in: bool = False

    def west(self, *arguments: str | Path, seconds: float) -> str:
        env = object_cache.environment()
        # It would outrank this workspace's own Zephyr.
        env.pop("ZEPHYR_BASE", None)
        # The build calls esptool, and other programs that are installed beside west.
        folders = [Path(self.program[0]).parent, env.get("PATH", ""), Path(sys.executable).parent]
        env["PATH"] = os.pathsep.join(map(str, folders))
        return run_tool([*self.program, *arguments], seconds=seconds, cwd=self.top, env=env)

    @cached_property
    def projects(self) -> dict[str, Path]:
        try:
            listed = self.west("list", "--format", "project {name} {abspath}", seconds=60)
        except ToolError as error:
            raise InputError(f"the west workspace {self.top} does not work: {error}") from error
        found = {
            name: Path(path) for name, path in re.findall(r"^project (\S+) (.+)$", listed, re.M)
        }
        # Where Zephyr itself is the manifest repository, it has that name.
        found.setdefault("zephyr", found.pop("manifest", self.top))
        if not (found["zephyr"] / "VERSION").is_file():
            raise InputError(
                f"the west workspace {self.top} has no Zephyr. Run `west update` there."
            )
        return found

    @property
    def version(self) -> str:
        text = (self.projects["zephyr"] / "VERSION").read_text()
        return ".".join(re.findall(r"^(?:VERSION_M\w+|PATCHLEVEL) *= *(\d+)", text, re.M))

    @cached_property
    def identity(self) -> list[object]:
        """Changes when anything that the workspace puts into an image does."""
        revisions = {
            name: _revision(path)
            for name, path in self.projects.items()
            if _COMPILED.fullmatch(name) and path.is_dir()
        }
        if self.is_stand_in:
            return [revisions, tools.HOST_COMPILER.version()]
        return [revisions, sdk_folders(), [os.environ.get(key) for key in _TOOLCHAIN_SETTINGS]]


def _own_west() -> tuple[str, ...] | None:
    return (sys.executable, "-m", "west") if importlib.util.find_spec("west") else None


def find(named: str | None) -> Workspace:
    """The named workspace, or else the one around ZEPHYR_BASE, this folder or qrig itself."""
    starts = [named] if named else [os.environ.get("ZEPHYR_BASE"), Path.cwd(), TARGETS]
    around = (f for start in starts if start for f in (Path(start), *Path(start).parents))
    top = next((folder for folder in around if (folder / ".west/config").is_file()), None)
    if top is None:
        where = f"{named} is not in a west workspace" if named else "no west workspace was found"
        raise InputError(
            f"{where}. Set the board's `workspace` to one with Zephyr {ZEPHYR_RELEASE} "
            f"({HOW_TO_MAKE_ONE}), or give it `prebuilt` images."
        )
    # The workspace's own environment is the one that has Zephyr's Python packages.
    installed = shutil.which("west", path=top / ".venv/bin") or shutil.which("west")
    if not (program := (installed,) if installed else _own_west()):
        raise InputError(f"west is not installed. Run `pip install west` ({HOW_TO_MAKE_ONE}).")
    return Workspace(top, program)


@cache
def _stand_in(entry: Path, program: tuple[str, ...]) -> Workspace:
    def make(scratch: Path) -> Path:
        top = scratch / "top"
        shutil.copytree(STAND_IN, top / "zephyr", ignore=shutil.ignore_patterns("__pycache__"))
        (top / ".west").mkdir()
        (top / ".west/config").write_text(_STAND_IN_CONFIG)
        return top

    entries.ensure(entry, make)
    return Workspace(entry, program, is_stand_in=True)


def stand_in() -> Workspace:
    """A workspace whose Zephyr is the imitation in targets/, which builds Linux programs."""
    if not (program := _own_west()):
        raise InputError("simulated boards need west. Install qrig with its `simulate` extra.")
    digest = entries.hash_files(STAND_IN, entries.files_below(STAND_IN))
    return _stand_in(cache_folder("workspaces") / f"stand-in-{digest[:16]}", program)
