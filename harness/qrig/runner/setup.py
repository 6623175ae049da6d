"""The cells of a run, with the boards and images that they need on this machine."""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import TypeVar

from qrig.build import tools
from qrig.build.application import trial_of
from qrig.build.firmware import Firmware
from qrig.campaign.campaign_file import Campaign
from qrig.campaign.rig_file import Rig
from qrig.core import threads
from qrig.core.cell import Cell
from qrig.core.contents import ImageContents
from qrig.core.errors import InputError, QrigError
from qrig.device.faults import BoardUnusableError
from qrig.device.target import BoardSettings
from qrig.runner.turns import Turns
from qrig.runner.workload import Runner, runner_of

NO_SERIAL_BOARD = (
    "there is no board on a serial port here. Give --rig a file that has one: `qrig boards` "
    "writes it."
)
_Runner = TypeVar("_Runner", bound=Runner)


def tools_for(rig: Rig) -> list[tools.Tool]:
    per_board = (tool for board in rig.boards.values() for tool in board.kind.tools_for(board))
    return list(dict.fromkeys([*tools.ALWAYS_NEEDED, *per_board]))


def survey_boards(rig: Rig) -> dict[str, str]:
    """Why each board that turns out to be of no use is so."""

    def trouble(name: str) -> str | None:
        try:
            rig.boards[name].kind.survey(rig.boards[name])
        except BoardUnusableError as error:
            return str(error)
        return None

    troubles = threads.side_by_side([partial(trouble, name) for name in rig.boards])
    return {name: why for name, why in zip(rig.boards, troubles, strict=True) if why}


def separate_boards(rig: Rig) -> dict[str, BoardSettings]:
    """Those that are not programs on this machine."""
    boards = {n: b for n, b in rig.boards.items() if b.kind.is_remote or b.kind.standalone}
    if not boards:
        raise InputError(NO_SERIAL_BOARD)
    tools.require([tools.SETPRIV, *(t for b in boards.values() for t in b.kind.tools_for(b))])
    return boards


def runners_for(campaign: Campaign, rig: Rig, cells: Sequence[Cell]) -> dict[str, Runner]:
    return {
        name: runner_of(name)(campaign, rig, [c for c in cells if c.kind.workload == name])
        for name in dict.fromkeys(cell.kind.workload for cell in cells)
    }


def firmware_for(
    campaign: Campaign, rig: Rig, cells: Sequence[Cell]
) -> dict[tuple[str, ImageContents], Firmware]:
    runners = runners_for(campaign, rig, cells)
    wanted = {(cell.board, rig.image_for(cell)): runners[cell.kind.workload] for cell in cells}
    return {key: runner.firmware(*key) for key, runner in wanted.items()}


def _access_troubles(rig: Rig) -> Iterator[str]:
    for name, board in rig.boards.items():
        try:
            board.kind.check_access(board)
        except BoardUnusableError as error:
            yield f"{name}: {error}."


class PreparedRun:
    """Raises InputError with everything that is missing, so that it can be put right at once."""

    def __init__(self, campaign: Campaign, rig: Rig, cells: Sequence[Cell]) -> None:
        self.campaign = campaign
        self.cells = cells
        self.rig = rig.select(list({cell.board for cell in cells}))
        self.runners = runners_for(campaign, self.rig, cells)
        self.firmware: dict[tuple[str, ImageContents], Firmware] = {}
        self.unusable: dict[str, str] = {}  # why, by board. These have no firmware

        missing = []
        own_checks = (check for runner in self.runners.values() for check in runner.checks())
        for check in (self._choose_firmware, *own_checks):
            try:
                check()
            except InputError as error:
                missing.append(str(error))
        if missing:
            raise InputError("\n".join([*dict.fromkeys(missing), *_access_troubles(self.rig)]))

    def runner(self, kind: type[_Runner]) -> _Runner:
        return next(each for each in self.runners.values() if isinstance(each, kind))

    def runner_for(self, contents: ImageContents) -> Runner:
        return self.runners[trial_of(contents).workload]

    def _choose_firmware(self) -> None:
        own_tools = (tool for runner in self.runners.values() for tool in runner.tools)
        tools.require([*tools_for(self.rig), *own_tools])
        self.unusable = survey_boards(self.rig)
        cells = [cell for cell in self.cells if cell.board not in self.unusable]
        self.firmware = firmware_for(self.campaign, self.rig, cells)

    def build(self, boards: Collection[str]) -> None:
        for (board, _), image in self.firmware.items():
            if board in boards:
                image.build()

    def build_users_code(self) -> None:
        """Code that does not build is bad input, which must leave no run folder behind."""
        turns = Turns()
        for (_, contents), image in self.firmware.items():
            if (runner := self.runner_for(contents)).is_users_code(contents):
                try:
                    # A board that is at fault is given up when its turn comes.
                    with turns.take(alone=False), contextlib.suppress(BoardUnusableError):
                        image.build()
                except QrigError as error:
                    raise runner.refusal(contents, error) from None
