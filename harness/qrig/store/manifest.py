"""manifest.json: what was planned, and everything that the figures depend on."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from qrig.core.cell import Cell
from qrig.core.contents import Contents
from qrig.core.networks import Network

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
    images: dict[str, ImageRecord]  # by Contents.key
    stack: int | None = None  # what primitives may use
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
        return self.target in ("rv32", "zephyr", "zephyr-qemu")

    @property
    def images_by_contents(self) -> dict[Contents, ImageRecord]:
        return {Contents.from_key(key): image for key, image in self.images.items()}

    def image_of(self, cell: Cell) -> ImageRecord | None:
        images = self.images_by_contents.items()
        return next((image for contents, image in images if contents.serves(cell)), None)

    @property
    def is_per_config(self) -> bool:
        return any(contents.kex for contents in self.images_by_contents)


class ServerRecord(_Record):
    """The run's own server has an image and a source. One that was running has only a URL."""

    image: ImageRecord | None
    source: str | None
    url: str | None = None
    quantum: bool | None = None  # the server's own word, once it has started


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
    profiles: dict[str, ProfileRecord] = {}
    networks: dict[str, Network] = {}  # what the relay imitated
    imports: list[ImportRecord] = []  # empty if qrig measured this run

    @property
    def name(self) -> str:
        return str(self.campaign["name"])

    @property
    def iterations(self) -> int:
        return int(self.campaign["iterations"])

    @property
    def planned_samples(self) -> int:
        return len(self.cells) * self.iterations
