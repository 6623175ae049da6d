"""A campaign says what to measure."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

import pydantic
from pydantic import AfterValidator, Field, PrivateAttr

from qrig.build.recipes import Recipe
from qrig.campaign import keys
from qrig.campaign.own_profiles import MOST_PROFILES, OwnProfile
from qrig.campaign.planner import Planner
from qrig.core import files
from qrig.core.budgets import Budget
from qrig.core.errors import InputError
from qrig.core.files import Count, Several, Table
from qrig.core.names import choose, normalize
from qrig.core.profiles import FAST, own_name, resolve
from qrig.core.saved_text import read_toml
from qrig.core.workload import trials, workloads

MOST_ITERATIONS = 1_000_000
_DEFAULT_TRIALS = ("handshake",)
_Planner = TypeVar("_Planner", bound=Planner)


def _trial_name(typed: str) -> str:
    return choose(typed, trials(), "trial")


class Matrix(Table):
    profile: Several[files.Text] = (FAST,)


class Campaign(Table):
    """The keys that mean the same for every workload. `campaign_from` makes one."""

    format: files.Format = files.FORMAT
    name: Annotated[str, Field(max_length=200), AfterValidator(files.printable)] = ""
    description: Annotated[str, Field(max_length=2000)] = ""
    iterations: Annotated[Count, Field(ge=1, le=MOST_ITERATIONS)] = 100
    boots: Annotated[Count, Field(ge=1, le=100)] = 5
    trials: Several[Annotated[str, AfterValidator(_trial_name)]] = _DEFAULT_TRIALS
    timeout_s: Annotated[files.Number, Field(ge=0.01, le=600)] = 10
    matrix: Matrix = Matrix()
    budgets: Annotated[tuple[Budget, ...], Field(max_length=1000), files.OneOrMore] = ()
    profiles: Annotated[
        dict[Annotated[str, AfterValidator(own_name)], OwnProfile], Field(max_length=MOST_PROFILES)
    ] = Field(default_factory=dict)
    _planners: dict[str, Planner] = PrivateAttr(default_factory=dict)

    @pydantic.model_validator(mode="after")
    def _knows_its_profiles(self) -> Self:
        _ = self.chosen_profiles
        return self

    @property
    def planners(self) -> dict[str, Planner]:
        """By workload, for those that its trials belong to."""
        return self._planners

    def planner(self, kind: type[_Planner]) -> _Planner:
        return next(each for each in self._planners.values() if isinstance(each, kind))

    def taken_by_others(self, planner: Planner, key: str) -> set[Any]:
        """The values of a key under [matrix] that its other workloads have."""
        others = (each.matrix for each in self._planners.values() if each is not planner)
        return {value for matrix in others for value in getattr(matrix, key, ())}

    @property
    def rounds(self) -> int:
        return min(self.boots, self.iterations)

    @property
    def chosen_profiles(self) -> dict[str, str | None]:
        """Each with its base. A shipped one has none."""
        return resolve(self.matrix.profile, {name: own.base for name, own in self.profiles.items()})

    @cached_property
    def recipes(self) -> dict[str, Recipe]:
        """Read once, so that every image of a profile has the same sources. Raises InputError."""
        chosen = self.chosen_profiles
        return {name: own.recipe(name) for name, own in self.profiles.items() if name in chosen}

    def as_table(self) -> dict[str, Any]:
        """Every setting, for `campaign_from` to read back."""
        table = self.model_dump(exclude_none=True, exclude=None if self.name else {"name"})
        matrix: dict[str, Any] = {"profile": tuple(self.chosen_profiles)}
        for planner in self._planners.values():
            table |= planner.model_dump(exclude_none=True)
            for key, value in table["matrix"].items():
                is_shared = key in matrix and isinstance(value, tuple)
                matrix[key] = tuple(dict.fromkeys([*matrix[key], *value])) if is_shared else value
        return table | {"matrix": matrix}


def _check(campaign: Campaign, unused: list[Planner]) -> None:
    for planner in unused:
        planner.check_unused()
    for planner in campaign.planners.values():
        planner.check(campaign)
    for trial in map(trials().__getitem__, campaign.trials):
        if next(iter(campaign.planners[trial.workload].combinations(trial)), None) is None:
            raise ValueError(f"matrix: the {trial.name} trial has none of these combinations.")


def _parts(
    shares: Mapping[str, Mapping[str, Any]], origin: object
) -> Iterator[tuple[str, Planner]]:
    problems: list[str] = []
    for workload, share in shares.items():
        try:
            yield workload, files.validate(keys.planners()[workload], share, origin)
        except InputError as error:
            problems += str(error).splitlines()
    if problems:
        raise InputError("\n".join(dict.fromkeys(problems)))


def campaign_from(table: Mapping[str, Any], origin: object = "the campaign") -> Campaign:
    """`origin` starts each line of an error: usually the file."""
    # First, or a trial whose workload is not installed would be blamed on one of its keys.
    files.validate(Campaign, {k: v for k, v in table.items() if normalize(k) == "trials"}, origin)
    try:
        own, rest = keys.split(table, Campaign, Matrix)
        campaign = files.validate(Campaign, own, origin)
        used = dict.fromkeys(trials()[name].workload for name in campaign.trials)
        parts = dict(_parts(keys.share_out(rest, used), origin))
        campaign.planners.update({workload: parts.pop(workload) for workload in used})
        _check(campaign, list(parts.values()))
    except ValueError as error:
        raise InputError(f"{origin}: {error}") from None
    return campaign


def shipped_campaigns() -> dict[str, Path]:
    folders = [workload.campaigns for workload in workloads().values() if workload.campaigns]
    return dict(sorted((path.stem, path) for each in folders for path in each.glob("*.toml")))


def locate_campaign(campaign: str | Path) -> Path:
    """From a path, or the name of a shipped campaign."""
    path = Path(campaign)
    if path.exists() and not path.is_dir():
        return path
    if isinstance(campaign, Path) or path.suffix or len(path.parts) > 1:
        raise InputError(f"{path}: there is no such campaign file.")
    shipped = shipped_campaigns()
    try:
        return shipped[choose(campaign, shipped, "campaign")]
    except ValueError as error:
        raise InputError(f"{error} Or give the path of a campaign file.") from None


def load_campaign(campaign: files.Source, iterations: int | None = None) -> Campaign:
    if isinstance(campaign, Mapping):
        table, stem = campaign_from(files.as_read(campaign, "the campaign")).as_table(), ""
    else:
        path = locate_campaign(campaign)
        table, stem = campaign_from(read_toml(path), path).as_table(), path.stem
    table["name"] = table.get("name") or "".join(filter(str.isprintable, stem)).strip() or "run"
    if iterations is not None:
        table["iterations"] = iterations
    return campaign_from(table, "the options")
