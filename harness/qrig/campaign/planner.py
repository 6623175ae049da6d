"""A workload's part of a campaign file, and the cells that it gives."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

from qrig.core.cell import Cell
from qrig.core.files import Table
from qrig.core.trial import Trial
from qrig.device.target import Target

if TYPE_CHECKING:
    from qrig.campaign.rig_file import Rig


class Whole(Protocol):
    """What a planner may ask of the campaign that it is part of."""

    @property
    def timeout_s(self) -> float: ...

    @property
    def chosen_profiles(self) -> Mapping[str, str | None]: ...

    def taken_by_others(self, planner: "Planner", key: str) -> set[Any]: ...


class Planner(Table):
    """Its fields are the workload's keys in a campaign file. Those of `matrix` go under [matrix].

    Several workloads may have one key. Each then gets those of its values that it accepts.
    """

    matrix: Table = Table()

    # The workload's tables in a rig file: by key, the type and the default.
    rig_tables: ClassVar[Mapping[str, tuple[Any, Any]]] = {}
    # Keys of `matrix` that may hold values which only a workload outside the campaign knows.
    lenient_keys: ClassVar[tuple[str, ...]] = ()

    def check(self, campaign: Whole) -> None:
        """Raises ValueError if its keys do not suit the rest of the campaign."""

    def check_unused(self) -> None:
        """Raises ValueError for a key that would mislead in a campaign without this workload."""

    def on(self, rig: "Rig") -> Self:
        """For a workload whose cells depend on its tables in the rig file. Raises InputError."""
        return self

    def combinations(self, trial: Trial) -> Iterable[Mapping[str, Any]]:
        """The dimensions of the trial's cells. By default, every combination in `matrix`."""
        names = [each.name for each in trial.dimensions]
        product = itertools.product(*(getattr(self.matrix, name) for name in names))
        return (dict(zip(names, values, strict=True)) for values in product)

    def exclusion(self, cell: Cell, target: Target[Any]) -> str | None:
        """A phrase, if there is no such cell."""
        return None

    def worth_measuring(self, cells: Sequence[Cell]) -> Sequence[Cell]:
        """Of the workload's cells that exist."""
        return cells

    def session_of(self, cell: Cell) -> tuple[str, str]:
        """The name of the nox session that measures this cell, and the glob of all its cells."""
        between = "/*" * bool(cell.dimensions)
        return f"{cell.trial}/{cell.profile}", f"{cell.trial}{between}/{cell.profile}"
