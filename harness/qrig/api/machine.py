"""Getting a machine ready: tools, sources and images."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from qrig.build import packages, sources, tools
from qrig.build.images import server_image
from qrig.campaign.rig_file import load_rig
from qrig.common.algorithms import PROFILES
from qrig.common.errors import QrigError
from qrig.runner.provenance import tools_for
from qrig.runner.service import resolve_address


@dataclass(frozen=True)
class Check:
    """One finding of `diagnose`. If it is not ok, `detail` says what to do."""

    name: str
    ok: bool
    detail: str


def build_images(rig: str | Path | None = None) -> dict[str, Path]:
    """Builds the server and every profile of the rig's boards. Returns the programs by name."""
    loaded = load_rig(rig)
    tools.require(tools_for(loaded))
    firmware = [board.kind.image(p) for board in loaded.boards.values() for p in PROFILES]
    return {image.name: image.build() for image in dict.fromkeys([server_image(), *firmware])}


def _check_tool(tool: tools.Tool) -> Check:
    version = tool.version()
    if version is None:
        return Check(tool.name, False, f"install {' '.join(tool.packages)}")
    return Check(tool.name, True, version if tool.name == tool.program else "found")


def _check_source(source: sources.Source) -> Check:
    name = f"{source.name} {source.version}"
    try:
        return Check(name, True, str(sources.fetch(source)))
    except QrigError as error:
        return Check(name, False, str(error))


def diagnose(rig: str | Path | None = None, *, install: bool = False) -> list[Check]:
    """Tries every tool that the rig needs, and fetches the pinned sources.

    With `install`, missing system packages are first installed with apt-get.
    """
    loaded = load_rig(rig)
    resolve_address(loaded.server)
    needed = tools_for(loaded)
    if install and (missing := tools.missing_from(needed)):
        packages.install(tools.packages_of(missing))
    checks = [_check_tool(tool) for tool in needed]
    if shutil.which("patch") and shutil.which(tools.SETPRIV.program):
        checks += [_check_source(source) for source in sources.SOURCES]
    return checks
