"""A kind of board, what a rig file says of one, and one that the harness holds."""

import abc
import functools
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import IO, Annotated, Any, Generic, Literal, NamedTuple, Protocol, TypeVar

from pydantic import Field

from qrig.build.application import Application, application_of
from qrig.build.firmware import Firmware
from qrig.build.recipes import Recipe
from qrig.build.tools import Tool
from qrig.core import files
from qrig.core.capabilities import Capabilities
from qrig.core.cell import Cell
from qrig.core.checks import Check
from qrig.core.contents import ImageContents
from qrig.core.files import Count, Table
from qrig.core.names import choose
from qrig.core.workload import load_plugins
from qrig.device.agent import Agent
from qrig.device.wifi import Network

# What a microcontroller gives a single operation, unless its rig file says otherwise.
DEFAULT_STACK = 65_536


class BoardSettings(Table):
    """The keys that every board has. docs/rigs.md describes each."""

    target: str
    heap: Annotated[Count, Field(ge=1024, le=16_000_000)] | None = None
    stack: Annotated[Count, Field(ge=4096, le=1_000_000)] | None = None  # for single operations
    voltage_v: Annotated[files.Number, Field(gt=0, le=1000)] | None = None
    current_ma: Annotated[files.Number, Field(gt=0, le=1_000_000)] | None = None
    marker_pin: Annotated[Count, Field(ge=0, le=1023)] | None = None
    marker_chip: Annotated[Count, Field(ge=0, le=63)] | None = None
    images: Annotated[str, files.one_of(("shared", "per-config"), "choice")] | None = None

    @property
    def kind(self) -> "Target[Any]":
        return targets()[self.target]

    @property
    def given(self) -> set[str]:
        return {key for key, value in self if value is not None}

    @property
    def heap_bytes(self) -> int | None:
        return self.heap or self.kind.default_heap

    def firmware(
        self,
        contents: ImageContents,
        application: Application | None = None,
        recipe: Recipe | None = None,
    ) -> Firmware:
        return self.kind.firmware(self, contents, application or application_of(contents), recipe)

    @property
    def places(self) -> Iterable[tuple[str, object]]:
        """The keys that say where it is, with their values. No two boards may share one."""
        return ()


Settings = TypeVar("Settings", bound=BoardSettings)


class Chip(NamedTuple):
    family: str  # such as esp32c3
    description: str
    mac: str


class Device(Protocol):
    """A board that is ours until it is let go."""

    @property
    def chip(self) -> Chip | None: ...

    @property
    def flashes(self) -> int: ...

    def boot(self, image: Firmware) -> AbstractContextManager[Agent]:
        """A fresh boot of this image, which knows the date."""


# Takes the board's log.
Attach = Callable[[IO[bytes]], AbstractContextManager[Device]]


class Gauges(Protocol):
    """The state of a board's processor, as columns of a sample."""

    read_at: float

    def start(self) -> None: ...

    def read(self, *, is_last: bool = False) -> dict[str, Any]: ...

    def close(self) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Target(abc.ABC, Generic[Settings]):
    name: str
    # The one cost that means something on this target. The other is never recorded.
    cost: Literal["time_us", "instructions"]
    meaning: str  # says, in every report, what the figures are
    settings: type[Settings] = BoardSettings  # type: ignore[assignment]
    capabilities: Capabilities = field(default_factory=Capabilities)
    emulated: bool = False
    simulated: bool = False
    # A board of its own, with its own clock and radio. Such boards run at the same time.
    standalone: bool = False
    is_remote: bool = False  # a computer that is logged in to, and may build its own images
    has_flash: bool = False  # keeps records itself, where another board is given a file
    sizes_stack: bool = False  # its images have just the stack that the rig file gives
    in_default_rig: bool = False
    default_images: str = "shared"
    default_heap: int | None = None

    @property
    def is_hardware(self) -> bool:
        return self.standalone and not self.simulated

    @abc.abstractmethod
    def firmware(
        self,
        settings: Settings,
        contents: ImageContents,
        application: Application,
        recipe: Recipe | None,
    ) -> Firmware:
        """The recipe is that of a campaign's own profile. Raises InputError."""

    @abc.abstractmethod
    def machine(self, settings: Settings) -> str:
        """What the figures depend on besides the image. A run cannot resume once it changes."""

    @abc.abstractmethod
    def attach(
        self, name: str, settings: Settings, log: IO[bytes]
    ) -> AbstractContextManager[Device]:
        """Raises BoardUnusableError, with the cause, if the board cannot be had."""

    def tools_for(self, settings: Settings) -> tuple[Tool, ...]:
        return ()

    def survey(self, settings: Settings) -> None:
        """Asks a board whose images depend on what it is. Raises BoardUnusableError."""
        return

    def check_access(self, settings: Settings) -> None:
        """Raises BoardUnusableError for what is wrong at a glance, without touching the board."""
        return

    def check_image(self, settings: Settings, image: Firmware) -> None:
        """Raises InputError if this image, which is built, could not be put on the board."""
        return

    def check_boot(self, agent: Agent) -> None:
        """Raises BoardUnusableError if the board that has booted is not of this kind."""
        return

    def diagnose(self, name: str, settings: Settings) -> Iterable[Check]:
        """What `qrig doctor` is to try besides the tools and the board itself."""
        return ()

    def ready_images(self, settings: Settings) -> Sequence[Firmware]:
        """Those that the user has built."""
        return []

    def describe_image(self, image: Firmware) -> dict[str, Any]:
        """Keys of the image's record in a manifest that only this target knows."""
        return {}

    def is_elsewhere(self, settings: Settings) -> bool:
        """Whether this machine's loopback is out of its reach."""
        return self.is_hardware

    def address_to_reach(self, address: str) -> str:
        """What the board calls an address that this machine uses. Raises InputError."""
        return address

    def console(self, settings: Settings) -> Literal["private", "cable", "network"]:
        """What its console crosses, for deciding how to send it a secret."""
        return "private"

    def scratch_folder(self, settings: Settings) -> str | None:
        """Of a remote board, on that board."""
        return None

    def own_processor(self, name: str, settings: Settings) -> str | None:
        """A name for what it runs on, unless that is this machine. Boards on one take turns."""
        return name if self.standalone else None

    def remote_model(self, settings: Settings) -> str | None:
        """What a remote board is, in a few words."""
        return None

    def gauges(self, settings: Settings) -> Gauges | None:
        return None

    def contents_for(self, settings: Settings, cell: Cell) -> ImageContents:
        """What the image that runs this cell holds."""
        per_config = (settings.images or self.default_images) == "per-config"
        return ImageContents.of(cell, per_config=per_config)

    def heap_for(self, settings: Settings, application: Application) -> int | None:
        """Where the harness chooses it at each boot."""
        usual = application.emulated_heap if self.emulated else None
        return settings.heap or usual or self.default_heap

    def network(self) -> Network | None:
        """The network that these boards join, unless they use this machine's."""
        return None

    def saves_power(self, settings: Settings) -> bool:
        """Whether its radio is to sleep between beacons."""
        return False


@functools.cache
def targets() -> dict[str, Target[Any]]:
    return load_plugins("qrig.targets", Target)  # type: ignore[type-abstract]


def target_name(typed: str) -> str:
    return choose(typed, targets(), "target")
