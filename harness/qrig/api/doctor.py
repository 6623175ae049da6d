"""Trying everything that a rig needs."""

import io
import shutil
from functools import partial

from qrig.build import packages, sources, tools
from qrig.campaign.rig_file import Rig, load_rig
from qrig.core import threads
from qrig.core.checks import Check, attempt
from qrig.core.errors import InputError
from qrig.core.files import Source
from qrig.core.workload import workloads
from qrig.device.target import BoardSettings
from qrig.runner.setup import survey_boards, tools_for
from qrig.runner.workload import runner_of


def _check_tool(tool: tools.Tool) -> Check:
    version = tool.version()
    if version is None:
        return Check(tool.name, False, f"install {tools.to_install([tool])}")
    return Check(tool.name, True, version if tool.name == tool.program else "found")


def _port(name: str, board: BoardSettings) -> str:
    with board.kind.attach(name, board, io.BytesIO()) as device:
        chip = device.chip
    return (
        f"{chip.description}, MAC {chip.mac}" if chip else "the agent answers, but esptool cannot"
    )


def _check_logins(rig: Rig) -> list[Check]:
    boards = {
        name: board
        for name, board in rig.boards.items()
        if board.kind.is_remote and not tools.missing_from(board.kind.tools_for(board)[:1])
    }
    try:
        troubles = survey_boards(rig.select(list(boards))) if boards else {}
    except InputError as error:
        return [Check("ssh", False, str(error))]
    return [
        Check(f"{name}: ssh", name not in troubles, troubles.get(name) or board.kind.machine(board))
        for name, board in boards.items()
    ]


def diagnose(rig: Source | None = None, *, install: bool = False) -> list[Check]:
    """Tries every tool and port that the rig needs, and fetches the pinned sources. Trying a port
    resets its board. A board behind SSH is asked for its tools, and nothing is installed there.

    With `install`, missing system packages are first installed with apt-get.
    """
    loaded = load_rig(rig)
    runners = [*map(runner_of, workloads())]
    needed = [*tools_for(loaded), *(tool for runner in runners for tool in runner.tools)]
    if install and (missing := tools.missing_from([*needed, tools.CARGO, tools.CCACHE])):
        packages.install(tools.packages_of(missing))
    checks = [_check_tool(tool) for tool in needed]
    # Before the servers, whose address must suit where the boards turn out to be.
    checks += _check_logins(loaded)
    checks += [check for runner in runners for check in runner.diagnose(loaded)]
    if not shutil.which(tools.SETPRIV.program):
        return checks  # nothing can be started without it
    if shutil.which("patch"):
        checks += [
            attempt(f"{source.name} {source.version}", partial(sources.fetch, source))
            for source in sources.SOURCES
        ]
    checks += [
        check for name, board in loaded.boards.items() for check in board.kind.diagnose(name, board)
    ]
    checks += threads.side_by_side(
        [
            partial(attempt, f"{name}: port", partial(_port, name, board))
            for name, board in loaded.boards.items()
            if board.kind.standalone
        ]
    )
    return list(dict.fromkeys(checks))
