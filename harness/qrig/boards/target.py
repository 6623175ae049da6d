"""What the harness needs to know about a kind of board."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal, Protocol

from qrig.build.images import Image, Toolchain
from qrig.build.tools import Tool


class Console(Protocol):
    """The console of one boot of a board."""

    def write(self, data: bytes) -> None: ...

    def read(self, deadline: float) -> bytes:
        """Some bytes, or none at the deadline. Raises EOFError once the board has stopped."""

    def close(self) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Target:
    name: str
    # The one cost that means something on this target. The other is never recorded.
    cost: Literal["time_us", "instructions"]
    emulated: bool
    meaning: str  # says, in every report, what the figures are
    toolchain: Toolchain
    tools: tuple[Tool, ...] = ()  # needed to run, beyond the toolchain
    default_heap: int | None = None
    # Takes the program, the heap size and the log.
    boot: Callable[[Path, int | None, IO[bytes]], Console]
    # What the figures depend on besides the image. A run cannot be resumed once this changes.
    machine: Callable[[], str]

    def image(self, profile: str) -> Image:
        return Image(self.name, profile, self.toolchain)

    @property
    def all_tools(self) -> tuple[Tool, ...]:
        return (self.toolchain.compiler, self.toolchain.libc, *self.tools)
