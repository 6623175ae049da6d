"""manifest.json: what was planned, and everything that the figures depend on."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from qrig.common.cell import Cell

FORMAT = 1


class _Record(BaseModel):
    # A later release may add keys without a new format, and resuming must not drop them.
    model_config = ConfigDict(extra="allow")


class ImageRecord(_Record):
    build_id: str
    compiler: str
    sanitized: bool


class BoardRecord(_Record):
    target: str
    cost: Literal["time_us", "instructions"]
    emulated: bool
    meaning: str
    machine: str
    heap: int | None
    images: dict[str, ImageRecord]  # by profile


class ServerRecord(_Record):
    image: ImageRecord
    source: str
    quantum: bool | None = None  # the server's own word, once it has started


class LibraryRecord(_Record):
    version: str
    sha256: str
    patches: list[str]


class Manifest(_Record):
    format: int = FORMAT
    qrig_version: str
    started: datetime
    resumed: list[datetime] = []
    campaign: dict[str, Any]
    rig: dict[str, Any]
    seed: int
    only: str | None
    boards: dict[str, BoardRecord]
    server: ServerRecord | None  # None if no trial uses one
    libraries: dict[str, LibraryRecord]
    cells: list[Cell]

    @property
    def name(self) -> str:
        return str(self.campaign["name"])

    @property
    def iterations(self) -> int:
        return int(self.campaign["iterations"])

    @property
    def planned_samples(self) -> int:
        return len(self.cells) * self.iterations
