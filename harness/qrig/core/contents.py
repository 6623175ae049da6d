"""What a firmware image holds."""

from dataclasses import dataclass
from typing import Self

from qrig.core.algorithms import PLAIN
from qrig.core.cell import Cell
from qrig.workloads.primitives import algorithms as primitives
from qrig.workloads.qkd import dimensions as hybrid
from qrig.workloads.token import algorithms as tokens


@dataclass(frozen=True)
class Contents:
    """With no application it is the entropy client, and with no key exchange that has every
    algorithm."""

    profile: str
    kex: str | None = None
    sig: str | None = None
    application: str | None = None

    @classmethod
    def of(cls, cell: Cell, *, per_config: bool) -> Self:
        """Verification is chosen at run time, and the pool needs no more than plain CoAP has."""
        if cell.trial in (hybrid.TRIAL, tokens.TRIAL):
            return cls(cell.profile, application=cell.trial)
        if cell.implementation and cell.algorithm:
            name = primitives.application(cell.implementation, cell.algorithm)
            return cls(cell.profile, application=name)
        return cls(cell.profile, cell.kex or PLAIN, cell.sig) if per_config else cls(cell.profile)

    @classmethod
    def from_key(cls, key: str) -> Self:
        key, _, application = key.partition(":")
        profile, _, algorithms = key.partition("/")
        kex, _, sig = algorithms.partition("+")
        return cls(profile, kex or None, sig or None, application or None)

    @property
    def key(self) -> str:
        """Such as `fast`, `fast/ml-kem-512+ml-dsa-44` or `fast:primitives-wolfssl`."""
        if self.application:
            return f"{self.profile}:{self.application}"
        return "/".join(filter(None, [self.profile, "+".join(filter(None, [self.kex, self.sig]))]))

    @property
    def slug(self) -> str:
        return self.key.replace("/", "-").replace(":", "-")

    def serves(self, cell: Cell) -> bool:
        return self == self.of(cell, per_config=self.kex is not None)
