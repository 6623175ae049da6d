"""One trial of one configuration on one board."""

import fnmatch
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

# The dimensions that say under what circumstances a configuration was measured.
CONDITIONS = ("path", "network")


@dataclass(frozen=True, kw_only=True)
class Cell:
    """None means that a dimension does not apply."""

    board: str
    target: str
    trial: str
    kex: str | None = None
    sig: str | None = None
    verify: bool | None = None
    profile: str
    algorithm: str | None = None
    op: str | None = None
    size: int | None = None
    path: str | None = None  # the server's, where the campaign chooses one
    network: str | None = None

    @classmethod
    def of(cls, sample: Mapping[str, Any]) -> Self:
        return cls(**{key: sample[key] for key in CELL_COLUMNS if key in sample})

    @property
    def configuration(self) -> str:
        return "+".join(filter(None, [self.kex, self.sig, "verify" if self.verify else None]))

    @property
    def name(self) -> str:
        """Such as `rv32/handshake/ml-kem-512+ml-dsa-44+verify/32/paper`."""
        parts = [self.board, self.trial, self.configuration, self.algorithm, self.op, self.size]
        parts += [*(getattr(self, dimension) for dimension in CONDITIONS), self.profile]
        return "/".join(str(part) for part in parts if part)

    @property
    def setting(self) -> Self:
        """All but the configuration. Configurations are compared within one setting."""
        return replace(self, kex=None, sig=None, verify=None)

    def matches(self, glob: str) -> bool:
        """The glob may cover the whole name, or any stretch between slashes and plus signs."""
        name = self.name.casefold()
        cuts = [index for index, letter in enumerate(name) if letter in "/+"]
        starts, ends = [0, *(cut + 1 for cut in cuts)], [*cuts, len(name)]
        stretches = (name[start:end] for start in starts for end in ends if start < end)
        return any(fnmatch.fnmatchcase(stretch, glob.casefold()) for stretch in stretches)

    def columns(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}


CELL_COLUMNS = tuple(field.name for field in fields(Cell))
