"""What a workload declares, and which ones are installed."""

import functools
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from qrig.core.errors import InputError, QrigError
from qrig.core.trial import Trial

_Plugin = TypeVar("_Plugin")


class Command(NamedTuple):
    """A subcommand of `qrig`. It is imported only when it is called."""

    where: str  # module:name, of a function or of a Typer
    summary: str


@dataclass(frozen=True, kw_only=True)
class Workload:
    """Every command loads this, so it only names its larger parts, each as module:name."""

    name: str
    trials: tuple[Trial, ...]
    planner: str  # a subclass of Planner
    runner: str = "qrig.runner.workload:Runner"  # or a subclass
    # The folder of its C, or else a function from ImageContents to an Application.
    firmware: Path | str
    report: str | None = None  # a function from Results to Sections
    description: str | None = None  # a subclass of Description, which words its cells
    # From a cell, and whether its image is to hold one configuration, to its ImageContents.
    # Without it, `Trial.application` decides.
    contents: Callable[[Any, bool], Any] | None = None
    campaigns: Path | None = None  # a folder of files that `qrig run` knows by name
    commands: Mapping[str, Command] = field(default_factory=dict)

    def sections(self, results: Any) -> Iterable[Any]:
        return pkgutil.resolve_name(self.report)(results) if self.report else ()


def load_plugins(group: str, kind: type[_Plugin]) -> dict[str, _Plugin]:
    found: dict[str, _Plugin] = {}
    for entry in entry_points(group=group):
        package = entry.dist.name if entry.dist else "a package"
        try:
            plugin = entry.load()
        except (ImportError, AttributeError) as error:
            raise QrigError(
                f"{package} offers {entry.name!r} in {group}, which does not load: {error}. "
                "Install that package again, or remove it."
            ) from error
        if not isinstance(plugin, kind) or getattr(plugin, "name", None) != entry.name:
            raise QrigError(f"{package}: {entry.value} is no {kind.__name__} named {entry.name!r}.")
        if found.setdefault(entry.name, plugin) is not plugin:
            raise QrigError(f"{package} and another package both offer {entry.name!r} in {group}.")
    return dict(sorted(found.items()))


@functools.cache
def workloads() -> dict[str, Workload]:
    return load_plugins("qrig.workloads", Workload)


def require_workload(name: str, needed_by: str) -> None:
    if name not in workloads():
        raise InputError(f"{needed_by} needs the workload {name}, which is not installed.")


@functools.cache
def trials() -> dict[str, Trial]:
    found: dict[str, Trial] = {}
    for trial in (trial for workload in workloads().values() for trial in workload.trials):
        if (first := found.setdefault(trial.name, trial)) is not trial:
            raise QrigError(
                f"the workloads {first.workload} and {trial.workload} both have a trial named "
                f"{trial.name!r}. Remove one of their packages."
            )
    return found


def trial_named(name: str) -> Trial:
    """An imported file, or an old run folder, may name a trial that nothing here describes."""
    return trials().get(name) or Trial(name=name, workload="", title=name, span="")
