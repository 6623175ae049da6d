"""A rig says which boards and which server there are."""

import functools
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

import pydantic
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    SerializeAsAny,
    ValidationInfo,
)

from qrig.campaign.keys import planners
from qrig.campaign.listening import Listening
from qrig.core import files
from qrig.core.cell import Cell
from qrig.core.contents import ImageContents
from qrig.core.errors import InputError
from qrig.core.files import Table
from qrig.core.names import normalize, suggestion
from qrig.core.saved_text import read_toml
from qrig.device.target import BoardSettings, target_name, targets

MOST_BOARDS = 256
_Table = TypeVar("_Table", bound=Table)


def _board_name(name: str) -> str:
    if "/" in name or len(name) > 64:
        raise ValueError("a board's name may have up to 64 characters, and no '/'.")
    return files.printable(name)


class _Target(BaseModel):
    target: Annotated[str, AfterValidator(target_name)]


def _of_its_target(table: object, info: ValidationInfo) -> BoardSettings:
    if isinstance(table, BoardSettings):
        return table
    if not isinstance(table, dict):
        return BoardSettings.model_validate(table)
    keys = {name: kind.settings.model_fields for name, kind in targets().items()}
    proper = files.proper_keys(table, [key for each in keys.values() for key in each])
    target = proper["target"] = _Target.model_validate(proper).target
    for key in sorted(proper.keys() - keys[target]):
        owners = sorted(
            (name for name in keys if key in keys[name]), key=lambda n: targets()[n].simulated
        )
        raise ValueError(
            f"{key!r} is not for target {target!r}. Remove it, or set target = "
            f"{' or '.join(map(json.dumps, owners))}."
        )
    board: BoardSettings = targets()[target].settings.model_validate(proper, context=info.context)
    return board


def _default_boards() -> dict[str, BoardSettings]:
    usual = (kind for kind in targets().values() if kind.in_default_rig)
    return {kind.name: kind.settings(target=kind.name) for kind in usual}


class Rig(Table):
    """`rig_from` makes one, which also has the tables that workloads add."""

    format: files.Format = files.FORMAT
    boards: dict[
        Annotated[str, AfterValidator(_board_name)],
        SerializeAsAny[Annotated[BoardSettings, BeforeValidator(_of_its_target)]],
    ] = Field(default_factory=_default_boards)
    server: Listening = Listening()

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
    def _distinct_places(cls, boards: dict[str, BoardSettings]) -> dict[str, BoardSettings]:
        seen: dict[tuple[str, object], str] = {}
        for name, board in boards.items():
            for place in board.places:
                if (first := seen.setdefault(place, name)) != name:
                    raise ValueError(f"{first!r} and {name!r} have the same {place[0]}.")
        return boards

    def table(self, key: str, kind: type[_Table]) -> _Table:
        """One that a workload has added. If it is not in the file, it has its defaults."""
        found = getattr(self, key) or kind()
        assert isinstance(found, kind)
        return found

    def as_table(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True) | {"server": self.server.stored()}

    def image_for(self, cell: Cell) -> ImageContents:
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


@functools.cache
def _with_added_tables() -> type[Rig]:
    added: dict[str, Any] = {
        key: table for planner in planners().values() for key, table in planner.rig_tables.items()
    }
    return pydantic.create_model("Rig", __base__=Rig, **added)


def rig_from(table: Mapping[str, Any], origin: object = "the rig") -> Rig:
    """`origin` starts each line of an error: usually the file."""
    return files.validate(_with_added_tables(), table, origin)


def load_rig(path: files.Source | None) -> Rig:
    """With no file, the boards are those that need no hardware, and the server is on loopback."""
    if path is None or isinstance(path, Mapping):
        return rig_from(files.as_read(path or {}, "the rig"))
    if Path(path).suffix.lower() in (".yaml", ".yml"):
        raise InputError(
            f"{path}: a rig file is TOML. If this is a twister hardware map, make one from it "
            "with `qrig boards --from-map`."
        )
    return rig_from(read_toml(Path(path)), Path(path))
