"""One trial of one configuration on one board."""

import fnmatch
from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any, Self

from qrig.core.schema import IDENTITY, Schema, installed_schema
from qrig.core.trial import Dimension, Trial
from qrig.core.workload import trial_named


class Cell:
    """Its dimensions read as attributes. None means that one does not apply."""

    board: str
    target: str
    kind: Trial
    profile: str
    base_profile: str | None  # of a campaign's own profile
    dimensions: Mapping[str, Any]
    _key: tuple[object, ...]

    def __init__(
        self,
        *,
        board: str,
        target: str,
        trial: Trial | str,
        profile: str,
        base_profile: str | None = None,
        **dimensions: Any,
    ) -> None:
        kind = trial_named(trial) if isinstance(trial, str) else trial
        given = {name: value for name, value in dimensions.items() if value is not None}
        given = kind.defaults(given, base_profile or profile) | given
        declared = [each.name for each in kind.dimensions if each.name in given]
        values = {name: given[name] for name in (*declared, *sorted(given))}
        identity = {
            "board": board,
            "target": target,
            "profile": profile,
            "base_profile": base_profile,
        }
        key = kind.name, *identity.values(), frozenset(values.items())
        vars(self).update(identity, kind=kind, dimensions=MappingProxyType(values), _key=key)

    @classmethod
    def of(cls, sample: Mapping[str, Any], schema: Schema | None = None) -> Self:
        columns = (schema or installed_schema()).cell_columns
        return cls(**{key: sample[key] for key in columns if key in sample})

    def __getattr__(self, name: str) -> Any:
        values = vars(self).get("dimensions", {})
        if name not in values and name not in installed_schema().dimensions:
            raise AttributeError(f"no trial has the dimension {name!r}")
        return values.get(name)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a cell cannot change. `but` makes another")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cell) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        return f"<cell {self.name}>"

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def get(self, column: str) -> Any:
        """For code that cannot know whether any trial has this dimension."""
        return getattr(self, column) if column in IDENTITY else self.dimensions.get(column)

    def but(self, **changes: Any) -> Self:
        followers = {
            each.name: changes[each.follows]
            for each in self.kind.dimensions
            if each.follows in changes and self.get(each.name) is not None
            if self.get(each.name) == self.get(each.follows)
        }
        values: dict[str, Any] = self.columns() | {"trial": self.kind} | followers | changes
        return type(self)(**values)

    def columns(self) -> dict[str, Any]:
        identity = {key: value for key in IDENTITY if (value := getattr(self, key)) is not None}
        return {**identity, **self.dimensions}

    @property
    def trial(self) -> str:
        return self.kind.name

    @property
    def built_as(self) -> str:
        """The profile, or for a campaign's own the shipped one that it starts from."""
        return self.base_profile or self.profile

    @cached_property
    def _named(self) -> list[tuple[Dimension, Any]]:
        """The dimensions that do not have their usual values."""
        declared = {each.name: each for each in self.kind.dimensions}
        pairs = ((declared.get(key) or Dimension(key), v) for key, v in self.dimensions.items())
        return [
            (each, value)
            for each, value in pairs
            if not each.is_usual(self.dimensions, self.built_as)
        ]

    @property
    def as_named(self) -> dict[str, Any]:
        """Without the base and the usual values, which go with the profile."""
        identity = {key: getattr(self, key) for key in IDENTITY if key != "base_profile"}
        absent = dict.fromkeys(each.name for each in self.kind.dimensions)
        return identity | absent | {each.name: value for each, value in self._named}

    @property
    def configuration(self) -> str:
        words = (each.spelled(value) for each, value in self._named if each.in_configuration)
        return "+".join(filter(None, words))

    @property
    def conditions(self) -> dict[str, Any]:
        """Those that are not the usual ones, and so are named."""
        return {each.name: value for each, value in self._named if each.is_condition}

    @property
    def departures(self) -> dict[str, Any]:
        """The dimensions that have a usual value, and here have another."""
        return {each.name: value for each, value in self._named if each.has_usual}

    @property
    def full_configuration(self) -> str:
        """With its departures, as they are in its name."""
        words = (each.spelled(value) for each, value in self._named if each.has_usual)
        return "/".join([self.configuration, *words])

    @cached_property
    def name(self) -> str:
        """Such as `rv32/handshake/ml-kem-512+ml-dsa-44+verify/32/paper`."""
        rest = (each.spelled(value) for each, value in self._named if not each.in_configuration)
        parts = [self.board, self.trial, self.configuration, *rest, self.profile]
        return "/".join(filter(None, parts))

    @property
    def setting(self) -> Self:
        """All but the configuration. Configurations are compared within one setting."""
        return self.but(
            **{each.name: None for each in self.kind.dimensions if each.in_configuration}
        )

    def matches(self, glob: str) -> bool:
        return name_matches(self.name, glob)


def name_matches(name: str, glob: str) -> bool:
    """The glob may cover the whole name, or any stretch between slashes and plus signs."""
    name = name.casefold()
    cuts = [index for index, letter in enumerate(name) if letter in "/+"]
    starts, ends = [0, *(cut + 1 for cut in cuts)], [*cuts, len(name)]
    stretches = (name[start:end] for start in starts for end in ends if start < end)
    return any(fnmatch.fnmatchcase(stretch, glob.casefold()) for stretch in stretches)
