"""What a firmware image holds."""

from dataclasses import dataclass
from typing import Self

from qrig.common.algorithms import PLAIN
from qrig.common.cell import Cell


@dataclass(frozen=True)
class Contents:
    """With no key exchange, the image has every algorithm."""

    profile: str
    kex: str | None = None
    sig: str | None = None

    @classmethod
    def of(cls, cell: Cell, *, per_config: bool) -> Self:
        """Verification is chosen at run time, and the pool needs no more than plain CoAP has."""
        return cls(cell.profile, cell.kex or PLAIN, cell.sig) if per_config else cls(cell.profile)

    @classmethod
    def from_key(cls, key: str) -> Self:
        profile, _, algorithms = key.partition("/")
        kex, _, sig = algorithms.partition("+")
        return cls(profile, kex or None, sig or None)

    @property
    def key(self) -> str:
        """Such as `fast`, or `fast/ml-kem-512+ml-dsa-44`."""
        return "/".join(filter(None, [self.profile, "+".join(filter(None, [self.kex, self.sig]))]))

    @property
    def slug(self) -> str:
        return self.key.replace("/", "-")

    def serves(self, cell: Cell) -> bool:
        return self == self.of(cell, per_config=self.kex is not None)
