"""What the harness needs to know about a kind of board, and about one that it holds."""

import abc
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import IO, ClassVar, Literal, NamedTuple, Protocol

from qrig.boards.host.gauges import Gauges
from qrig.build.firmware import Firmware
from qrig.build.recipes import Recipe
from qrig.build.tools import Tool
from qrig.core.cell import Cell
from qrig.core.contents import Contents
from qrig.device.agent import Agent
from qrig.device.settings import BoardSettings, Images
from qrig.device.wifi import Network
from qrig.workloads.token import algorithms as tokens


class Chip(NamedTuple):
    family: str  # esptool's name, such as esp32c3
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


@dataclass(frozen=True, kw_only=True)
class Target(abc.ABC):
    name: str
    # The one cost that means something on this target. The other is never recorded.
    cost: Literal["time_us", "instructions"]
    meaning: str  # says, in every report, what the figures are
    emulated: bool = False
    simulated: bool = False
    # A board of its own, with its own clock and radio. Such boards run at the same time.
    standalone: bool = False
    default_images: Images = "shared"
    default_heap: int | None = None
    runs_zephyr: ClassVar[bool] = False

    @property
    def is_hardware(self) -> bool:
        return self.standalone and not self.simulated

    @abc.abstractmethod
    def check_settings(self, settings: BoardSettings) -> None:
        """Raises ValueError if keys are missing, or do not go together."""

    @abc.abstractmethod
    def tools_for(self, settings: BoardSettings) -> tuple[Tool, ...]: ...

    @abc.abstractmethod
    def firmware(
        self, settings: BoardSettings, contents: Contents, recipe: Recipe | None = None
    ) -> Firmware:
        """The recipe is that of a campaign's own profile. Raises InputError."""

    @abc.abstractmethod
    def machine(self, settings: BoardSettings) -> str:
        """What the figures depend on besides the image. A run cannot resume once it changes."""

    @abc.abstractmethod
    def attach(
        self, name: str, settings: BoardSettings, log: IO[bytes]
    ) -> AbstractContextManager[Device]:
        """Raises BoardUnusableError, with the cause, if the board cannot be had."""

    def look_at(self, settings: BoardSettings) -> None:
        """Asks a board whose images depend on what it is. Raises BoardUnusableError."""
        return

    def is_elsewhere(self, settings: BoardSettings) -> bool:
        """Whether this machine's loopback is out of its reach."""
        return self.is_hardware

    def address_to_reach(self, address: str) -> str:
        """What the board calls an address that this machine uses. Raises InputError."""
        return address

    def own_processor(self, name: str, settings: BoardSettings) -> str | None:
        """A name for what it runs on, unless that is this machine. Boards on one take turns."""
        return name if self.standalone else None

    def remote_model(self, settings: BoardSettings) -> str | None:
        """What a board behind SSH is, in a few words."""
        return None

    def gauges(self, settings: BoardSettings) -> Gauges | None:
        return None

    def contents_for(self, settings: BoardSettings, cell: Cell) -> Contents:
        """What the image that runs this cell holds."""
        per_config = (settings.images or self.default_images) == "per-config"
        return Contents.of(cell, per_config=per_config)

    def heap_for(self, settings: BoardSettings, application: str | None) -> int | None:
        """Where the harness chooses it at each boot."""
        is_token = self.emulated and application == tokens.APPLICATION
        return settings.heap or (tokens.DEFAULT_HEAP if is_token else self.default_heap)

    def network(self) -> Network | None:
        """The network that these boards join, unless they use this machine's."""
        return None
