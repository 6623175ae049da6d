"""manifest.json: what was planned, and everything that the figures depend on."""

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
    trials: dict[str, Trial] = {}  # those of the cells
    cells: list[Annotated[Cell, PlainValidator(_cell), PlainSerializer(Cell.columns)]]
    profiles: dict[str, ProfileRecord] = {}
    networks: dict[str, Network] = {}  # what the relay imitated
    details: dict[str, Any] = {}  # by workload: what else its figures depend on
    imports: list[ImportRecord] = []  # empty if qrig measured this run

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
        return len(self.cells) * self.iterations
