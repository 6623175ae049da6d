"""What every kind of firmware image offers, and the label that each carries inside it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from qrig.build.sources import Source
from qrig.core.contents import ImageContents

# See targets/runtime/agent/label.c.
_LABEL = re.compile(rb"qrig-image: (build=[ -~]+)\0")
# What an image calls itself when it was not built by the harness.
UNNAMED = "unnamed"


class Firmware(Protocol):
    """An image that may not have been built yet. Its id is known either way."""

    @property
    def name(self) -> str: ...

    @property
    def build_id(self) -> str: ...

    @property
    def sanitized(self) -> bool: ...

    @property
    def compiler_version(self) -> str: ...

    @property
    def sources(self) -> tuple[Source, ...]: ...

    @property
    def path(self) -> Path:
        """The ELF file."""

    def build(self) -> Path:
        """Builds the image unless the cache has it, and returns its path."""


@dataclass(frozen=True)
class Label:
    build_id: str
    contents: ImageContents
    simulated: bool
    emulated: bool = False

    @property
    def target(self) -> str:
        """The kind of board that a Zephyr image with this label is for."""
        return "simulated" if self.simulated else "zephyr-qemu" if self.emulated else "zephyr"


def without_label(image: bytes) -> bytes:
    """Zeros pad every label to one length."""
    return _LABEL.sub(lambda found: bytes(len(found[0])), image)


def read_label(image: bytes) -> Label | None:
    if not (found := _LABEL.search(image)):
        return None
    fields = dict(field.partition("=")[::2] for field in found[1].decode().split())
    contents = ImageContents(
        fields.get("profile", ""),
        fields.get("kex"),
        fields.get("sig"),
        fields.get("application"),
        tuple(sorted(filter(None, fields.get("extras", "").split(",")))),
    )
    return Label(fields["build"], contents, "simulated" in fields, "emulated" in fields)
