"""Trying everything that a rig needs."""

import io
import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from qrig.boards.host.ssh.ssh import SSH
from qrig.boards.zephyr import workspace
from qrig.boards.zephyr.target import ZephyrTarget
from qrig.build import packages, sources, tools
from qrig.campaign.rig_file import Board, Rig, load_rig
from qrig.core import threads
from qrig.core.errors import InputError, QrigError
from qrig.runner.setup import look_at_boards, tools_for
from qrig.services.pki import read_certificates
from qrig.workloads.entropy.sampler import service
from qrig.workloads.qkd.sampler.link import external_managers


@dataclass(frozen=True)
class Check:
    """One finding of `diagnose`. If it is not ok, `detail` says what to do."""

    name: str
    ok: bool
    detail: str


def _attempt(name: str, probe: Callable[[], object]) -> Check:
    try:
        return Check(name, True, str(probe()))
    except QrigError as error:
        return Check(name, False, str(error))


def _check_tool(tool: tools.Tool) -> Check:
    version = tool.version()
    if version is None:
        return Check(tool.name, False, f"install {tools.to_install([tool])}")
    return Check(tool.name, True, version if tool.name == tool.program else "found")


def _server(rig: Rig) -> str:
    service.check_reachable(rig)
    if rig.server.ca:
        read_certificates(Path(rig.server.ca), "server.ca")
    if rig.server.certificate:
        read_certificates(Path(rig.server.certificate), "server.certificate")
    return f"the boards connect to {service.resolve_address(rig.server)}"


def _port(name: str, board: Board) -> str:
    with board.kind.attach(name, board, io.BytesIO()) as device:
        chip = device.chip
    return (
        f"{chip.description}, MAC {chip.mac}" if chip else "the agent answers, but esptool cannot"
    )


def _check_workspace(found: workspace.Workspace, *, needs_blobs: bool) -> Iterator[Check]:
    wanted, where = workspace.ZEPHYR_RELEASE, f"in {found.top}"
    is_right = found.version.startswith(f"{wanted}.")
    advice = (
        ""
        if is_right
        else f". The port is written for {wanted}: run `west update` with our west.yml"
    )
    yield Check("Zephyr", is_right, f"{found.version} {where}{advice}")
    hal = found.projects.get("hal_espressif")
    has_blobs = bool(hal and any(hal.glob("zephyr/blobs/lib/*/libnet80211.a")))
    fetch = f"run `west update` and `west blobs fetch hal_espressif` {where}"
    if needs_blobs:
        yield Check("Wi-Fi blobs", has_blobs, "found" if has_blobs else fetch)
    if (variant := os.environ.get("ZEPHYR_TOOLCHAIN_VARIANT", "zephyr")) != "zephyr":
        yield Check("Zephyr toolchain", True, f"{variant}, by ZEPHYR_TOOLCHAIN_VARIANT")
        return
    sdks = workspace.sdk_folders()
    yield Check("Zephyr SDK", bool(sdks), ", ".join(sdks) or f"run `west sdk install` {where}")


def _check_board(name: str, board: Board) -> Iterator[Check]:
    """Everything but its port."""
    kind = board.kind
    if not isinstance(kind, ZephyrTarget):
        return
    if not kind.emulated:
        yield _attempt("Wi-Fi", lambda: kind.network().ssid.decode(errors="replace"))
    for key in ("reset_command", "power_command"):
        if command := getattr(board, key):
            found = shutil.which(command[0])
            yield Check(
                f"{name}: {key}", bool(found), found or f"{command[0]} is missing, or cannot be run"
            )
    if board.prebuilt:
        yield _attempt(
            f"{name}: prebuilt",
            lambda: ", ".join(each.name for each in kind.prebuilt_images(board)),
        )
        return
    try:
        found_workspace = kind.workspace(board)
        if not found_workspace.is_stand_in:
            yield from _check_workspace(found_workspace, needs_blobs=not kind.emulated)
    except QrigError as error:
        yield Check("Zephyr", False, str(error))


def _check_logins(rig: Rig) -> list[Check]:
    boards = {name: board for name, board in rig.boards.items() if board.ssh}
    try:
        troubles = look_at_boards(rig)
    except InputError as error:
        return [Check("ssh", False, str(error))]
    return [
        Check(f"{name}: ssh", name not in troubles, troubles.get(name) or board.kind.machine(board))
        for name, board in boards.items()
    ]


def _key_manager_files(rig: Rig) -> str:
    external_managers(rig.qkd)
    return "the certificates and keys are sound. A run tries the key managers themselves"


def diagnose(rig: str | Path | None = None, *, install: bool = False) -> list[Check]:
    """Tries every tool and port that the rig needs, and fetches the pinned sources. Trying a port
    resets its board. A board behind SSH is asked for its tools, and nothing is installed there.

    With `install`, missing system packages are first installed with apt-get.
    """
    loaded = load_rig(rig)
    needed = [*tools_for(loaded), tools.JANSSON]
    if install and (missing := tools.missing_from([*needed, tools.CARGO, tools.CCACHE])):
        packages.install(tools.packages_of(missing))
    checks = [_check_tool(tool) for tool in needed]
    # Before the server, whose address must suit where the boards turn out to be.
    if SSH in needed and SSH.version():
        checks += _check_logins(loaded)
    checks.append(_attempt("server", partial(_server, loaded)))
    if loaded.qkd and loaded.qkd.alice:
        checks.append(_attempt("qkd", partial(_key_manager_files, loaded)))
    if not shutil.which(tools.SETPRIV.program):
        return checks  # nothing can be started without it
    if shutil.which("patch"):
        checks += [
            _attempt(f"{source.name} {source.version}", partial(sources.fetch, source))
            for source in sources.SOURCES
        ]
    checks += [
        check for name, board in loaded.boards.items() for check in _check_board(name, board)
    ]
    checks += threads.side_by_side(
        [
            partial(_attempt, f"{name}: port", partial(_port, name, board))
            for name, board in loaded.boards.items()
            if board.kind.standalone
        ]
    )
    return list(dict.fromkeys(checks))
