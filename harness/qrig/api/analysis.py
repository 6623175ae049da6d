"""Runs as pandas DataFrames and matplotlib figures."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from qrig.core.errors import InputError
from qrig.core.names import choose
from qrig.core.schema import installed_schema
from qrig.core.widths import inches
from qrig.store.collection import open_runs
from qrig.store.run_folder import RunFolder

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Runs: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

# The analysis is imported late throughout, because its libraries take a second to load.


def _is_frame(given: object) -> bool:
    return any(each.__name__ == "DataFrame" for each in type(given).__mro__)


def _opened(*given: Any) -> dict[str, RunFolder]:
    paths = []
    for each in given:
        is_many = (
            isinstance(each, Iterable) and not isinstance(each, str | bytes) and not _is_frame(each)
        )
        for path in each if is_many else [each]:
            if not isinstance(path, str | os.PathLike):
                raise InputError(f"give the path of a run folder, not a {type(path).__name__}.")
            paths.append(Path(path))
    return open_runs(paths)


def _one_table(tables: "list[pd.DataFrame]", drop_empty: bool) -> "pd.DataFrame":
    import pandas as pd

    whole = tables[0] if len(tables) == 1 else pd.concat(tables, ignore_index=True)
    return whole[[name for name in whole if whole[name].notna().any()]] if drop_empty else whole


def load(folder: "Runs", *more: "Runs", drop_empty: bool = False) -> "pd.DataFrame":
    """One row for each sample, failed ones too, with the export's columns and then `run`, `cell`
    and `origin`. It takes runs, and folders or lists of them."""
    runs = _opened(folder, *more)
    from qrig.report import frames

    return _one_table([frames.sample_frame(run, name) for name, run in runs.items()], drop_empty)


def summarize(folder: "Runs | pd.DataFrame", *, drop_empty: bool = False) -> "pd.DataFrame":
    """One row for each run, cell and metric, with the columns of summary.csv. It takes what `load`
    does, or any rows of what that gave."""
    given: Any = folder
    runs = {} if _is_frame(given) else _opened(given)
    from qrig.report import frames, selection, summary
    from qrig.report.results import load_results

    tables = [
        frames.frame(
            run.manifest.schema,
            summary.SUMMARY_COLUMNS,
            summary.summary_rows(load_results(run), name),
        )
        for name, run in runs.items()
    ]
    if not runs:
        cells = selection.cells_in(given)
        rows = (row | each.names for each in cells for row in summary.cell_rows(each.result))
        tables = [frames.frame(installed_schema(), summary.SUMMARY_COLUMNS, rows)]
    return _one_table(tables, drop_empty)


def _samples(given: Any) -> "pd.DataFrame":
    samples: pd.DataFrame = given if _is_frame(given) else load(given)
    return samples


def rank(samples: "Runs | pd.DataFrame", *, metric: str | None = None) -> "pd.DataFrame":
    """The cells of each board, trial and task, cheapest first, each with a verdict on how it
    differs from the cheapest."""
    from qrig.report import frames, selection

    cells = selection.cells_in(_samples(samples), selection.metric_named(metric))
    if metric and not any(each.result.cost for each in cells):
        raise InputError(f"metric: none of these samples is valid and has {metric}.")
    table = frames.frame(installed_schema(), selection.RANK_COLUMNS, selection.rank_rows(cells))
    first = ["rank", "cell", "metric", "mean", "ci_low", "ci_high", "ratio", "verdict"]
    kept = [name for name in table if name in selection.RANK_COLUMNS or table[name].notna().any()]
    return table[list(dict.fromkeys([*first, *kept]))].astype({"rank": "Int64", "boots": "Int64"})


def plot(
    samples: "Runs | pd.DataFrame",
    name: str | None = None,
    *,
    metric: str | None = None,
    width: str | float | None = None,
) -> "Figure":
    """The mean and the interval of each cell. With a name, such as `rv32-handshake-cost`, it is
    that figure of one run's report. With a width it is drawn for print."""
    from qrig.report import glance, publication, selection
    from qrig.report.plots.canvas import as_figure
    from qrig.report.results import load_results

    wide = None if width is None else inches(width)
    if name is None:
        cells = selection.cells_in(_samples(samples), selection.metric_named(metric))
        return as_figure(glance.of_selection(selection.comparable(cells)), wide)
    if _is_frame(samples) or metric or len(runs := _opened(samples)) > 1:
        raise InputError("a figure with a name is of one run folder, and takes no metric.")
    results = load_results(*runs.values())
    figures = publication.figures(results if wide is None else results.in_campaign_order())
    try:
        return as_figure(figures[choose(name, figures, "figure")], wide)
    except ValueError as error:
        raise InputError(str(error)) from None
