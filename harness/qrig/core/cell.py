"""One trial of one configuration on one board."""

import fnmatch
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from qrig.workloads.entropy import sessions

SESSION_CONDITIONS = ("session", "cipher")
# The dimensions that say under what circumstances a configuration was measured.
CONDITIONS = (*SESSION_CONDITIONS, "path", "network")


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
    network: str | None = None  # None without a relay
    session: str | None = None
    cipher: str | None = None
    implementation: str | None = None  # of `algorithm`
    tls: str | None = None  # the version. It and the next two are for the hybrid trial
    combiner: str | None = None
    nodelay: bool | None = None
    base_profile: str | None = None  # of a campaign's own profile

    def __post_init__(self) -> None:
        # Manifests from before these dimensions existed come through here too.
        for dimension, value in sessions.defaults(self.kex, self.built_as, self.tls).items():
            if getattr(self, dimension) is None:
                object.__setattr__(self, dimension, value)

    @classmethod
    def of(cls, sample: Mapping[str, Any]) -> Self:
        return cls(**{key: sample[key] for key in CELL_COLUMNS if key in sample})

    @property
    def built_as(self) -> str:
        """The profile, or for a campaign's own the shipped one that it starts from."""
        return self.base_profile or self.profile

    @property
    def as_named(self) -> dict[str, Any]:
        """Without the base and the default session and cipher, which go with the profile."""
        return vars(self) | dict.fromkeys([*SESSION_CONDITIONS, "base_profile"]) | self.conditions

    @property
    def configuration(self) -> str:
        return "+".join(filter(None, [self.kex, self.sig, "verify" if self.verify else None]))

    @property
    def conditions(self) -> dict[str, str]:
        """Those that are not the default, and so are named."""
        usual = sessions.usual(self.built_as)
        values = ((dimension, getattr(self, dimension)) for dimension in CONDITIONS)
        return {key: value for key, value in values if value not in (None, usual.get(key))}

    @property
    def session_conditions(self) -> dict[str, str]:
        return {key: value for key, value in self.conditions.items() if key in SESSION_CONDITIONS}

    @property
    def name(self) -> str:
        """Such as `rv32/handshake/ml-kem-512+ml-dsa-44+verify/32/paper`."""
        # The session comes before the size, so that a glob can ask for the default one alone.
        parts = [self.board, self.trial, self.configuration, *self.session_conditions.values()]
        if self.tls:
            parts += [f"tls{self.tls}", str(self.combiner), "nodelay" if self.nodelay else "nagle"]
        parts += [self.algorithm or "", self.op or "", self.implementation or ""]
        parts += [str(self.size or "")]
        parts += [self.path or "", self.network or "", self.profile]
        return "/".join(filter(None, parts))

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
