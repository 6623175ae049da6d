"""A rig says which boards and which server there are."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Self

import pydantic
from pydantic import AfterValidator, Field

from qrig.boards import TARGETS
from qrig.boards.host.ssh import target as over_ssh
from qrig.core import files
from qrig.core.cell import Cell
from qrig.core.contents import Contents
from qrig.core.errors import InputError
from qrig.core.files import Table
from qrig.core.names import normalize, suggestion
from qrig.core.saved_text import read_toml
from qrig.device.settings import SSH_KEYS, WHEREABOUTS, BoardSettings
from qrig.device.target import Target
from qrig.workloads.entropy.rig_settings import ServerSettings
from qrig.workloads.qkd.rig_settings import QkdSettings

MOST_BOARDS = 256


def _board_name(name: str) -> str:
    if "/" in name or len(name) > 64:
        raise ValueError("a board's name may have up to 64 characters, and no '/'.")
    return files.printable(name)


class Board(BoardSettings):
    target: Annotated[str, files.one_of(TARGETS, "target")]

    @pydantic.model_validator(mode="after")
    def _suits_its_target(self) -> Self:
        if self.ssh and self.target != over_ssh.TARGET.name:
            raise ValueError('`ssh` is for Linux boards. Remove it, or set target = "host".')
        if not self.ssh and (strays := sorted(self.given & SSH_KEYS)):
            raise ValueError(f'{strays[0]!r} goes with `ssh`, as in ssh = "pi@raspberrypi".')
        self.kind.check_settings(self)
        return self

    @property
    def kind(self) -> Target:
        return over_ssh.TARGET if self.ssh else TARGETS[self.target]

    @property
    def heap_bytes(self) -> int | None:
        return self.heap or self.kind.default_heap


class Rig(Table):
    format: files.Format = files.FORMAT
    boards: dict[Annotated[str, AfterValidator(_board_name)], Board] = Field(
        default_factory=lambda: {name: Board(target=name) for name in ("host", "rv32")}
    )
    server: ServerSettings = ServerSettings()
    qkd: QkdSettings | None = None

    @pydantic.field_validator("boards", mode="before")
    @classmethod
    def _distinct_names(cls, boards: object) -> object:
        if isinstance(boards, dict):
            if not 1 <= len(boards) <= MOST_BOARDS:
                raise ValueError(f"give 1 to {MOST_BOARDS} boards, each as [boards.NAME].")
            if len({name.strip().casefold() for name in boards}) < len(boards):
                raise ValueError("two boards' names differ only in case or spaces. Rename one.")
        return boards

    @pydantic.field_validator("boards")
    @classmethod
    def _distinct_places(cls, boards: dict[str, Board]) -> dict[str, Board]:
        seen: dict[tuple[object, ...], str] = {}
        for name, board in boards.items():
            # Several adapters may have one serial number.
            for key in board.given.intersection(WHEREABOUTS) - {"usb_serial"}:
                first = seen.setdefault((key, getattr(board, key), board.coordinator), name)
                if first != name:
                    raise ValueError(f"{first!r} and {name!r} have the same {key}.")
        return boards

    def image_for(self, cell: Cell) -> Contents:
        board = self.boards[cell.board]
        return board.kind.contents_for(board, cell)

    def select(self, wanted: Sequence[str]) -> Self:
        """The rig with only these boards, or with all of them if none is named."""
        by_case = {name.casefold(): name for name in self.boards}
        for name in wanted:
            if name.casefold() not in by_case:
                near = suggestion(name, {normalize(known): known for known in self.boards})
                raise InputError(f"--board: the rig has no board {name!r}. {near}")
        chosen = {by_case[name.casefold()] for name in wanted} or self.boards
        kept = {name: board for name, board in self.boards.items() if name in chosen}
        return self.model_copy(update={"boards": kept})


def load_rig(path: str | Path | None) -> Rig:
    """With no file, the boards are `host` and `rv32` and the server is on loopback."""
    if path is None:
        return Rig()
    if Path(path).suffix.lower() in (".yaml", ".yml"):
        raise InputError(
            f"{path}: a rig file is TOML. If this is a twister hardware map, make one from it "
            "with `qrig boards --from-map`."
        )
    return files.validate(Rig, read_toml(Path(path)), Path(path))
