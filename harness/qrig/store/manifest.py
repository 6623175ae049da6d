"""manifest.json: what was planned, and everything that the figures depend on."""

from collections import ChainMap
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    ValidationInfo,
    model_validator,
)

from qrig.core import commits
from qrig.core.capabilities import Capabilities
from qrig.core.cell import Cell
from qrig.core.contents import ImageContents
from qrig.core.networks import Network
from qrig.core.schema import Schema, installed_schema
from qrig.core.trial import Dimension, Trial
from qrig.core.workload import trial_named, trials

FORMAT = 2
# The `machine` of a board that has not answered yet.
UNREACHED = "unknown, since the board could not be used"
# The keys of an image that runs can be compared by.
IMAGE_SIZES = ("flash_bytes", "ram_bytes")


class _Record(BaseModel):
    # A later release may add keys without a new format, and resuming must not drop them.
    model_config = ConfigDict(extra="allow")


class ImageRecord(_Record):
    build_id: str
    compiler: str
    sanitized: bool
    flash_bytes: int | None = None
    ram_bytes: int | None = None  # static, with the stacks and without `heap`
    sha256: str | None = None  # of an image that the user built
    zephyr: str | None = None
    heap: int | None = None  # where it is built in, or is not the board's
    xtensa: bool = False
    code_sha256: str | None = None  # equal for images that differ only in their labels


class BoardRecord(_Record):
    target: str
    cost: Literal["time_us", "instructions"]
    emulated: bool
    meaning: str
    machine: str
    heap: int | None
    images: dict[str, ImageRecord]  # by ImageContents.key
    capabilities: Capabilities | None = None  # None if its target is unknown
    stack: int | None = None  # what single operations may use
    remote_model: str | None = None  # of a board behind SSH, such as Raspberry Pi 4 Model B
    simulated: bool = False
    chip: str | None = None
    mac: str | None = None
    ran_beside_others: bool = False
    flashes: int = 0
    faults: list[str] = []
    given_up: str | None = None  # why, until a resumed run gets further
    imported: bool = False  # then it has no images
    # Other tools time a handshake only together with its first request.
    handshake_ends: Literal["connected", "first_response"] = "connected"

    def cost_of(self, cell: Cell) -> str:
        """The column that holds the cell's main figure."""
        is_longer = cell.trial == "handshake" and self.handshake_ends == "first_response"
        return f"first_response_{self.cost}" if is_longer else self.cost

    @property
    def is_32_bit(self) -> bool:
        return bool(self.capabilities and self.capabilities.is_32_bit)

    @property
    def runs_linux(self) -> bool:
        return bool(self.capabilities and self.capabilities.runs_linux)

    @property
    def is_bare_metal(self) -> bool:
        return bool(self.capabilities and self.capabilities.is_bare_metal)

    @property
    def is_microcontroller(self) -> bool:
        return self.is_32_bit and not self.emulated

    @property
    def images_by_contents(self) -> dict[ImageContents, ImageRecord]:
        return {ImageContents.from_key(key): image for key, image in self.images.items()}

    def image_of(self, cell: Cell) -> ImageRecord | None:
        images = self.images_by_contents.items()
        return next((image for contents, image in images if contents.serves(cell)), None)

    def heap_of(self, cell: Cell) -> int | None:
        """An image may have been given more than the board's others."""
        return ((image := self.image_of(cell)) and image.heap) or self.heap

    @property
    def is_per_config(self) -> bool:
        return any(contents.kex for contents in self.images_by_contents)


class ServerRecord(_Record):
    """The run's own server has an image and a source. One that was running has only a URL."""

    image: ImageRecord | None
    source: str | None
    url: str | None = None
    quantum: bool | None = None  # the server's own word, once it has started
    ip_version: int = 4
    certificates: dict[str, str] = {}  # the SHA-256 of each file in the run's `certificates`
    psk_bits: int | None = None


class LibraryRecord(_Record):
    version: str
    sha256: str
    patches: list[str]  # qrig's and the user's
    own_patches: list[str] = []  # the user's alone
    origin: str | None = None  # the name of a user's folder or archive
    identity: str | None = None  # a hash of the files and of the patches' text


class ProfileRecord(_Record):
    """A campaign's own. Each image has its compiler."""

    base: str
    cflags: list[str]
    defines: dict[str, bool | int | str]
    compilers: dict[str, str]  # by target
    libraries: dict[str, LibraryRecord]  # those that are not the pinned ones


class ImportRecord(_Record):
    """A file that the samples were read from."""

    kind: str  # the file's format, for readers
    file: str  # its name, without a folder
    sha256: str
    facts: dict[str, str] = {}  # what it says about its own setting
    notes: list[str] = []  # sentences on whatever did not become a sample, or was assumed


def _cell(stored: object, info: ValidationInfo) -> Cell:
    """An installed workload knows best, since it may have gained a dimension since the run."""
    if isinstance(stored, Cell):
        return stored
    if not isinstance(stored, dict):
        raise ValueError("this should be a cell")
    name = stored["trial"]
    then, now = (info.data or {}).get("trials", {}).get(name), trial_named(name)
    values: dict[str, Any] = stored | {"trial": then if then and not now.workload else now}
    return Cell(**values)


class Part(_Record):
    """One of the runs that a merged run was made from."""

    name: str  # what its samples have in the column `run`
    boards: dict[str, str]  # their names in the merged run, by their own
    # By workload, a number that it shares with the parts that were measured with like settings.
    settings: dict[str, int]
    manifest: "Manifest"

    @cached_property
    def cells(self) -> dict[Cell, Cell]:
        """As it knew them, by what they are in the merged run."""
        return {cell.but(board=self.boards[cell.board]): cell for cell in self.manifest.cells}


class Manifest(_Record):
    format: int = FORMAT
    qrig_version: str
    qrig_commit: str | None = None
    commit: str | None = None  # of the repository that the run was started in
    labels: dict[str, str] = {}
    started: datetime
    resumed: list[datetime] = []
    campaign: dict[str, Any]
    rig: dict[str, Any]
    seed: int
    only: str | None
    boards: dict[str, BoardRecord]
    server: ServerRecord | None  # None if no trial uses one
    libraries: dict[str, LibraryRecord]
    trials: dict[str, Trial] = {}  # those of the cells
    cells: list[Annotated[Cell, PlainValidator(_cell), PlainSerializer(Cell.columns)]]
    profiles: dict[str, ProfileRecord] = {}
    networks: dict[str, Network] = {}  # what the relay imitated
    details: dict[str, Any] = {}  # by workload: what else its figures depend on
    imports: list[ImportRecord] = []  # empty if qrig measured this run
    merged: list[Part] = []

    @model_validator(mode="after")
    def _describes_its_trials(self) -> Self:
        """An old or imported run may have dimensions that nothing here declares."""
        self.trials = {cell.trial: cell.kind for cell in self.cells}
        for cell in self.cells:
            kind = self.trials[cell.trial]
            for name in sorted(cell.dimensions.keys() - {each.name for each in kind.dimensions}):
                added = installed_schema().dimensions.get(name) or Dimension(name)
                kind = self.trials[cell.trial] = replace(kind, dimensions=(*kind.dimensions, added))
        return self

    @classmethod
    def of_parts(cls, parts: Sequence[Part], boards: Mapping[str, BoardRecord]) -> Self:
        """Where the parts' settings differ, the first one's stand here. Each keeps its own."""
        runs = [part.manifest for part in parts]

        def shared(key: str) -> Any:
            values = [getattr(run, key) for run in runs]
            return values[0] if all(value == values[0] for value in values) else None

        def gathered(tables: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
            return dict(ChainMap(*map(dict, tables)))

        cells = list(dict.fromkeys(cell for part in parts for cell in part.cells))
        names = " + ".join(dict.fromkeys(run.name for run in runs))
        campaign = gathered(run.campaign for run in runs) | {"name": names, "budgets": []}
        if names != runs[0].name:
            campaign["description"] = ""
        rig = gathered(run.rig for run in runs)
        rig["boards"] = gathered(
            {part.boards.get(key, key): v for key, v in part.manifest.rig.get("boards", {}).items()}
            for part in parts
        )
        servers = [run.server for run in runs if run.server]
        details = gathered(run.details for run in runs)
        return cls(
            qrig_version=shared("qrig_version") or "in several versions",
            qrig_commit=shared("qrig_commit"),
            commit=shared("commit"),
            labels=shared("labels") or {},
            started=runs[0].started,
            campaign=campaign,
            rig=rig,
            seed=runs[0].seed,
            only=None,
            boards={n: each for n, each in boards.items() if any(c.board == n for c in cells)},
            # Only a run that used a pre-shared key knows its length.
            server=max(servers, key=lambda each: each.psk_bits or 0, default=None),
            libraries=gathered(run.libraries for run in runs),
            cells=cells,
            profiles=gathered(run.profiles for run in runs),
            networks=gathered(run.networks for run in runs),
            details={key: gathered(run.details.get(key, {}) for run in runs) for key in details},
            merged=list(parts),
        )

    @cached_property
    def schema(self) -> Schema:  # type: ignore[override]
        """Has the columns of other installed workloads too, so that all runs' tables are alike."""
        return Schema([*self.trials.values(), *trials().values()])

    @property
    def name(self) -> str:
        return str(self.campaign["name"])

    @property
    def iterations(self) -> int:
        return int(self.campaign["iterations"])

    @property
    def planned_samples(self) -> int:
        return sum(len(each.cells) * each.iterations for each in self.originals)

    @property
    def originals(self) -> list["Manifest"]:
        """Its own, or those of the runs that it was merged from."""
        return [part.manifest for part in self.merged] or [self]

    def with_only(self, kept: Collection[Cell]) -> Self:
        """As if the other cells had not been planned."""
        parts = []
        for part in self.merged:
            if own := {cell for merged, cell in part.cells.items() if merged in kept}:
                fields = dict(part) | {"manifest": part.manifest.with_only(own)}
                parts.append(Part(**{key: fields[key] for key in Part.model_fields}))
        cells = [cell for cell in self.cells if cell in kept]
        boards = {n: each for n, each in self.boards.items() if any(c.board == n for c in cells)}
        fields = {key: getattr(self, key) for key in Manifest.model_fields}
        return type(self)(**fields | {"cells": cells, "boards": boards, "merged": parts})

    def parts_with(self, cell: Cell) -> list[Part]:
        return [part for part in self.merged if cell in part.cells]

    @property
    def qrig(self) -> str:
        """Such as "0.1.0, commit 88d5b1c0aa"."""
        commit = self.qrig_commit and commits.short(self.qrig_commit)
        return f"{self.qrig_version}, commit {commit}" if commit else self.qrig_version
