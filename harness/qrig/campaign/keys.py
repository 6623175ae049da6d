"""Giving each key of a campaign file to the workloads that it is for."""

import functools
import pkgutil
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any, cast

import pydantic

from qrig.campaign.planner import Planner
from qrig.core.files import Table, proper_keys
from qrig.core.names import normalize
from qrig.core.workload import workloads

Keys = dict[str, Any]


@functools.cache
def planners() -> dict[str, type[Planner]]:
    return {name: pkgutil.resolve_name(each.planner) for name, each in workloads().items()}


def _matrix_of(workload: str) -> type[Table]:
    return cast(type[Table], planners()[workload].model_fields["matrix"].annotation)


def _check_places(table: Mapping[str, Any], top: Iterable[str], matrix: Iterable[str]) -> None:
    """In TOML a key added at the end of the file lands in the last table."""
    above, under = set(map(normalize, top)), set(map(normalize, matrix))
    for key, value in table.items():
        if (name := normalize(key)) in under - above:
            is_definition = f"{name}s" in above and isinstance(value, dict)
            hint = f" To define one, write [{name}s.NAME]." * is_definition
            raise ValueError(f"{key!r} belongs under [matrix].{hint}")
        for inner in value if name == "matrix" and isinstance(value, dict) else ():
            if normalize(inner) in above - under:
                raise ValueError(f"{inner!r} belongs above the line [matrix].")


def split(table: Mapping[str, Any], top: type[Table], matrix: type[Table]) -> tuple[Keys, Keys]:
    """The keys of these two models, and the workloads'. Raises ValueError for any other."""
    above = [key for model in (top, *planners().values()) for key in model.model_fields]
    under = [key for model in (matrix, *map(_matrix_of, planners())) for key in model.model_fields]
    _check_places(table, above, under)
    rest = proper_keys(table, above)
    if not isinstance(rest.setdefault("matrix", {}), dict):
        raise ValueError("matrix: this should be a table, as in [matrix].")
    try:
        inner = proper_keys(rest.pop("matrix"), under)
    except ValueError as error:
        raise ValueError(f"matrix: {error}") from None
    own = {key: rest.pop(key) for key in top.model_fields if key in rest}
    own["matrix"] = {key: inner.pop(key) for key in matrix.model_fields if key in inner}
    return own, rest | {"matrix": inner}


@functools.cache
def _reader(workload: str, key: str) -> pydantic.TypeAdapter[Any]:
    field = _matrix_of(workload).model_fields[key]
    return pydantic.TypeAdapter(Annotated[field.annotation, field])  # type: ignore[arg-type]


def _accepts(workload: str, key: str, value: object) -> bool:
    try:
        _reader(workload, key).validate_python(value)
    except pydantic.ValidationError:
        return False
    return True


def _trials_of(names: Iterable[str]) -> str:
    return " or ".join(trial.name for name in names for trial in workloads()[name].trials)


def _share_values(key: str, typed: object, takers: list[str], having: list[str]) -> Keys:
    """A value that nobody accepts goes to the first, whose error then says why."""
    shares: dict[str, list[object]] = {name: [] for name in takers}
    for value in typed if isinstance(typed, list | tuple) else [typed]:
        if not (willing := [name for name in having if _accepts(name, key, value)]):
            return {takers[0]: [value]}
        for name in shares.keys() & willing:
            shares[name].append(value)
        if shares.keys().isdisjoint(willing) and key not in planners()[takers[0]].lenient_keys:
            raise ValueError(
                f"matrix.{key}: the {_trials_of(takers)} trial does not have {value!r}. It is only "
                f"for the {_trials_of(willing)} trial."
            )
    return dict(shares)


def share_out(table: Mapping[str, Any], used: Collection[str]) -> dict[str, Keys]:
    """By workload. A key that only unused ones have goes to those, and so is still checked."""
    shares: dict[str, Keys] = {name: {"matrix": {}} for name in (*used, *planners())}
    for key in table.keys() - {"matrix"}:
        having = [name for name in shares if key in planners()[name].model_fields]
        for name in [name for name in having if name in used] or having:
            shares[name][key] = table[key]
    for key, typed in table["matrix"].items():
        having = [name for name in shares if key in _matrix_of(name).model_fields]
        takers = [name for name in having if name in used] or having
        is_list = isinstance(typed, list | tuple)
        if len(having) == 1 or typed is None or (is_list and not typed):
            shares[takers[0]]["matrix"][key] = typed
            continue
        for name, values in _share_values(key, typed, takers, having).items():
            if values:
                shares[name]["matrix"][key] = values if is_list else typed
            elif name in used:
                raise ValueError(f"matrix.{key}: the {_trials_of([name])} trial has none of these.")
    return shares
