"""Cells again, from whatever rows of samples a user has kept in a DataFrame."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from qrig.core.cell import Cell
from qrig.core.errors import InputError
from qrig.core.names import choose
from qrig.core.schema import Schema, installed_schema
from qrig.report import pairs, wording
from qrig.report.description import describe
from qrig.report.results import CellResult
from qrig.report.summary import ends
from qrig.stats.quantity import Ratio
from qrig.stats.verdicts import judge

_ATTEMPT = ["iteration", "boot", "block"]
_NEEDED = ("board", "target", "trial", "profile", *_ATTEMPT, "status")
_COSTS = [
    start + cost
    for start in ("", wording.TO_FIRST_RESPONSE)
    for cost in ("instructions", "time_us")
]
_AS_TYPE = {"text": str, "whole": int, "number": float, "truth": bool}
_MOST_RANKED = 400
RANK_COLUMNS = (
    *("metric", "rank", "n", "failed", "boots", "mean", "ci_low", "ci_high", "against"),
    *("ratio", "ratio_low", "ratio_high", "p_corrected", "verdict", "more_samples"),
)


class Selected(NamedTuple):
    run: str
    name: str
    origin: str
    result: CellResult

    @property
    def names(self) -> dict[str, str]:
        return {"origin": self.origin, "run": self.run, "cell": self.name}


def metric_named(typed: str | None) -> str | None:
    try:
        return None if typed is None else choose(typed, installed_schema().metrics, "metric")
    except ValueError as error:
        raise InputError(f"metric: {error}") from None


def _selected(schema: Schema, rows: pd.DataFrame, metric: str | None) -> Selected:
    first = {str(key): value for key, value in rows.iloc[0].dropna().items()}
    # A CSV file read by pandas has 32.0 for 32.
    typed = {
        key: _AS_TYPE[schema.types[key]](first[key]) for key in first.keys() & schema.cell_columns
    }
    cell, is_valid = Cell.of(typed), (rows["status"] == "ok").to_numpy(bool, na_value=False)
    columns = {
        name: rows[name].to_numpy(float, na_value=np.nan) for name in schema.metrics if name in rows
    }
    has = [name for name in _COSTS if name in columns and not np.isnan(columns[name]).all()]
    result = CellResult(cell, metric or next(iter(has), "time_us"), schema)
    result.fill(np.column_stack([rows[_ATTEMPT].to_numpy(np.int64), is_valid]), columns)
    result.failures = Counter((str(status), "") for status in rows["status"][~is_valid])
    origin = first.get("origin", f"Board {cell.board} ({cell.target})")
    return Selected(str(first.get("run", "")), str(first.get("cell", cell.name)), origin, result)


def cells_in(samples: pd.DataFrame, metric: str | None = None) -> list[Selected]:
    """Each run's apart. With a metric, that is their cost."""
    if lacking := [column for column in _NEEDED if column not in samples]:
        raise InputError(
            f"the DataFrame lacks {wording.series(lacking)}. Give rows of qrig.load, with its "
            "columns: the intervals need to know each sample's cell and boot."
        )
    if samples.empty:
        raise InputError("the DataFrame has no rows. Check its filter.")
    schema = installed_schema()
    keys = [key for key in ("run", "cell", *schema.cell_columns) if key in samples]
    try:
        groups = samples.groupby(keys, dropna=False, sort=False, observed=True)
        found = [_selected(schema, rows, metric) for _, rows in groups]
    except (ValueError, TypeError) as error:
        raise InputError(
            f"the DataFrame cannot be used, since a cell {error}. Keep the values of qrig.load, "
            "and its columns that tell runs and cells apart."
        ) from None
    # The samples' order is a shuffled one, which differs from run to run.
    return sorted(found, key=lambda each: (each.run, each.name))


def comparable(cells: Sequence[Selected]) -> list[list[Selected]]:
    """Those of one board, trial and task. Runs are kept apart if they repeat a cell, and are
    otherwise taken for pieces of one campaign."""
    are_repeats = len({each.name for each in cells}) < len(cells)
    groups: dict[tuple[object, ...], list[Selected]] = {}
    for each in cells:
        cell, cost = each.result.cell, each.result.cost_metric
        key = each.run * are_repeats, cell.board, cell.target, cell.trial, describe(cell).task, cost
        groups.setdefault(key, []).append(each)
    return list(groups.values())


def _ranked(group: Sequence[Selected]) -> Iterator[dict[str, Any]]:
    if len(group) > _MOST_RANKED:
        raise InputError(f"rank: filter the samples down to {_MOST_RANKED} cells of a board.")
    costs = sorted(((s.result.cost, s) for s in group if s.result.cost), key=lambda e: e[0].mean)

    def ratio(cheaper: int, dearer: int) -> Ratio | None:
        (low, first), (high, second) = costs[cheaper], costs[dearer]
        # Two runs number their boots alike, but share none.
        return Ratio.of(
            high.quantity, low.quantity if first.run == second.run else low.quantity.unpaired()
        )

    # The cheapest was picked from all of them, so every pair counts. Its own come first.
    places = [(a, b) for a in range(len(costs)) for b in range(a + 1, len(costs))]
    judgements = judge([ratio(*each) for each in places])
    for place, (cost, each) in enumerate(costs):
        row = {"rank": place + 1, "n": cost.n, "boots": cost.boots, "mean": cost.mean}
        row |= ends("ci", cost.interval)
        against: dict[str, Any] = {"verdict": "lowest mean"}
        if place:
            against = pairs.judgement_columns(judgements[place - 1], costs[0][0], cost)
            against["against"] = costs[0][1].name
        yield _start(each) | row | against
    for each in group:
        if not each.result.cost:
            yield _start(each) | {"n": 0, "verdict": "no figure"}


def _start(each: Selected) -> dict[str, Any]:
    result = each.result
    own = {"metric": result.cost_metric, "failed": result.true_failures.total()}
    return result.cell.columns() | own | each.names


def rank_rows(cells: Sequence[Selected]) -> Iterator[dict[str, Any]]:
    for group in comparable(cells):
        yield from _ranked(group)
