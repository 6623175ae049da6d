"""Comparing two runs."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

from qrig.core.errors import InputError
from qrig.core.names import choose
from qrig.store.manifest import IMAGE_SIZES
from qrig.store.run_folder import open_run

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from qrig.report.compare.diff import RunDiff

_SHORT_NAMES = {"flash": "flash_bytes", "ram": "ram_bytes", "heap": "heap_peak"}


class Comparison:
    """What `compare` found. Jupyter shows its verdict and its first plot."""

    def __init__(self, diff: "RunDiff") -> None:
        self._diff = diff

    @property
    def regressions(self) -> tuple[str, ...]:
        """A sentence for each cell that fails the gate. Empty without `fail_above`."""
        return tuple(self._diff.regressions)

    @property
    def unchecked(self) -> tuple[str, ...]:
        """A sentence for each cell of the base that the gate could not check."""
        return tuple(self._diff.unchecked)

    @property
    def ok(self) -> bool:
        return not self._diff.objections

    def table(self) -> "pd.DataFrame":
        from qrig.report import frames
        from qrig.report.compare import views

        return frames.frame(
            self._diff.new.results.manifest.schema,
            views.CHANGE_COLUMNS,
            views.change_rows(self._diff),
        )

    def markdown(self) -> str:
        from qrig.report.compare import views

        return views.markdown(self._diff)

    def html(self) -> str:
        from qrig.report.compare import views

        return views.page(self._diff)

    def plots(self) -> "list[Figure]":
        from qrig.report.compare import views
        from qrig.report.plots.canvas import as_figure

        return [*map(as_figure, views.change_plots(self._diff))]

    def _repr_html_(self) -> str:
        from qrig.report.compare import views

        return views.page(self._diff, "comparison-in-brief.html")

    def __repr__(self) -> str:
        return f"<comparison: {self._diff.outcome or self._diff.tally}>"


def fraction(percent: float | None, option: str) -> float | None:
    if percent is not None and not (math.isfinite(percent) and percent >= 0):
        raise InputError(f"{option}: give a percentage of 0 or more, such as 5.")
    return None if percent is None else percent / 100


def compare(
    base: str | Path,
    new: str | Path,
    *,
    fail_above: float | None = None,
    margin: float | None = None,
    metric: str | None = None,
    only: str | None = None,
    base_only: str | None = None,
    new_only: str | None = None,
) -> Comparison:
    """The arguments are the options of `qrig compare`. The two limits are in percent."""
    limit, equivalence = fraction(fail_above, "--fail-above"), fraction(margin, "--margin")
    runs = {"base": (open_run(base), base_only), "new": (open_run(new), new_only)}
    metrics = runs["new"][0].manifest.schema.metrics
    costs = [*(name for name in metrics if metrics[name].is_cost), *IMAGE_SIZES]
    try:
        metric = None if metric is None else choose(metric, costs, "metric", _SHORT_NAMES)
    except ValueError as error:
        raise InputError(f"--metric: {error}") from None
    # Late, so that bad input is refused without waiting for the libraries to load.
    from qrig.report.compare.diff import find
    from qrig.report.compare.matching import Side
    from qrig.report.results import load_results

    old, young = (
        Side.of(name, run.path, load_results(run), [only, glob])
        for name, (run, glob) in runs.items()
    )
    return Comparison(find(old, young, metric, equivalence, limit))
