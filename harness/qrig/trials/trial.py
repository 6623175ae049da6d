"""What the harness needs to know about a kind of measurement."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

# An operation and a size in bytes.
Variant = tuple[str | None, int]


class Sizes(Protocol):
    @property
    def request_size(self) -> int: ...

    @property
    def pool_sizes(self) -> Sequence[int]: ...


def _one_request(sizes: Sizes) -> list[Variant]:
    return [(None, sizes.request_size)]


@dataclass(frozen=True, kw_only=True)
class Trial:
    name: str  # also the agent's command
    title: str
    span: str  # what is measured, for the report
    # Whether it talks to the server, and so has a cell for every configuration.
    uses_server: bool = True
    variants: Callable[[Sizes], list[Variant]] = _one_request
    warmups: int  # before each block
    # Roughly how long an iteration takes, next to other trials. Only a first estimate uses it.
    effort: float = 1
