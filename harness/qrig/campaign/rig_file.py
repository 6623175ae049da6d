"""A rig says which boards and which server there are."""

import ipaddress
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Self

import pydantic
from pydantic import AfterValidator, Field

from qrig.boards import TARGETS
from qrig.boards.target import Target
from qrig.campaign import files
from qrig.campaign.files import Count, Table
from qrig.common.errors import InputError
from qrig.common.names import squash, suggestion
from qrig.services.server import LOOPBACK, SOURCES

MOST_BOARDS = 256


def _board_name(name: str) -> str:
    if "/" in name or len(name) > 64:
        raise ValueError("a board's name may have up to 64 characters, and no '/'.")
    return files.printable(name)


def _ipv4(text: str) -> str:
    try:
        return LOOPBACK if squash(text) == "localhost" else str(ipaddress.IPv4Address(text.strip()))
    except ValueError:
        raise ValueError(f"give an IPv4 address, such as {LOOPBACK} or 0.0.0.0.") from None


class Board(Table):
    target: Annotated[str, files.one_of(TARGETS, "target")]
    heap: Annotated[Count, Field(ge=1024, le=16_000_000)] | None = None

    @property
    def kind(self) -> Target:
        return TARGETS[self.target]

    @property
    def heap_bytes(self) -> int | None:
        return self.heap or self.kind.default_heap


class ServerSettings(Table):
    bind: Annotated[str, AfterValidator(_ipv4)] = LOOPBACK
    address: Annotated[str, Field(max_length=253), AfterValidator(files.printable)] | None = None
    source: Annotated[str, files.one_of(SOURCES, "source")] = "system"


class Rig(Table):
    format: files.Format = files.FORMAT
    boards: dict[Annotated[str, AfterValidator(_board_name)], Board] = Field(
        default_factory=lambda: {name: Board(target=name) for name in ("host", "rv32")}
    )
    server: ServerSettings = ServerSettings()

    @pydantic.field_validator("boards", mode="before")
    @classmethod
    def _distinct_names(cls, boards: object) -> object:
        if isinstance(boards, dict):
            if not 1 <= len(boards) <= MOST_BOARDS:
                raise ValueError(f"give 1 to {MOST_BOARDS} boards, each as [boards.NAME].")
            if len({name.strip().casefold() for name in boards}) < len(boards):
                raise ValueError("two boards' names differ only in case or spaces. Rename one.")
        return boards

    def select(self, wanted: Sequence[str]) -> Self:
        """The rig with only these boards, or with all of them if none is named."""
        by_case = {name.casefold(): name for name in self.boards}
        for name in wanted:
            if name.casefold() not in by_case:
                near = suggestion(name, {squash(known): known for known in self.boards})
                raise InputError(f"--board: the rig has no board {name!r}. {near}")
        chosen = {by_case[name.casefold()] for name in wanted} or self.boards
        kept = {name: board for name, board in self.boards.items() if name in chosen}
        return self.model_copy(update={"boards": kept})


def load_rig(path: str | Path | None) -> Rig:
    """With no file, the boards are `host` and `rv32` and the server is on loopback."""
    return Rig() if path is None else files.validate(Rig, files.read_toml(Path(path)), path)
