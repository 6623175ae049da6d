"""What a firmware image holds."""

import re
from dataclasses import dataclass
from typing import Self

from qrig.core.cell import Cell
from qrig.core.workload import workloads


@dataclass(frozen=True)
class ImageContents:
    """The label inside the image says the same. An image that is built for one configuration
    has its key exchange and its signature."""

    profile: str
    kex: str | None = None
    sig: str | None = None
    application: str | None = None
    extras: tuple[str, ...] = ()  # what it has that the usual image lacks, sorted

    @classmethod
    def of(cls, cell: Cell, *, per_config: bool) -> Self:
        workload = workloads().get(cell.kind.workload)
        if workload and workload.contents:
            return cls(**vars(workload.contents(cell, per_config)))
        name = cell.kind.application_name.format_map(cell.dimensions)
        return cls(cell.profile, application=name or None)

    @classmethod
    def from_key(cls, key: str) -> Self:
        key, *extras = key.split("~")
        key, _, application = key.partition(":")
        profile, _, algorithms = key.partition("/")
        kex, _, sig = algorithms.partition("+")
        return cls(profile, kex or None, sig or None, application or None, tuple(extras))

    @property
    def key(self) -> str:
        """Such as `fast`, `fast/ml-kem-512+ml-dsa-44~mutual` or `fast:primitives-wolfssl`."""
        if self.application:
            return f"{self.profile}:{self.application}"
        algorithms = "+".join(filter(None, [self.kex, self.sig]))
        return "~".join(["/".join(filter(None, [self.profile, algorithms])), *self.extras])

    @property
    def slug(self) -> str:
        return re.sub("[/:~]", "-", self.key)

    def serves(self, cell: Cell) -> bool:
        return self == self.of(cell, per_config=self.kex is not None)
