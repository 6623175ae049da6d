"""What the harness needs to know about a kind of measurement."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol


class Variant(NamedTuple):
    """The dimensions of a cell that its trial chooses."""

    op: str | None = None
    size: int | None = None
    algorithm: str | None = None
    implementation: str | None = None


class Choices(Protocol):
    """What a campaign says that trials choose from."""

    @property
    def request_size(self) -> int: ...

    @property
    def pool_sizes(self) -> Sequence[int]: ...

    @property
    def primitives(self) -> Sequence[tuple[str, str]]: ...

    @property
    def token_algorithms(self) -> Sequence[str]: ...

    @property
    def ops(self) -> Sequence[str]: ...


def _one_request(choices: Choices) -> list[Variant]:
    return [Variant(size=choices.request_size)]


@dataclass(frozen=True, kw_only=True)
class Trial:
    name: str  # also the agent's command
    title: str
    span: str  # what is measured, for the report
    # Whether it talks to the server, and so has a cell for every configuration.
    uses_server: bool = True
    is_primitive: bool = False  # runs in an image of algorithms, with the radio off
    variants: Callable[[Choices], list[Variant]] = _one_request
    warmups: int  # before each block
    # Roughly how long an iteration takes, next to other trials. Only a first estimate uses it.
    effort: float = 1
