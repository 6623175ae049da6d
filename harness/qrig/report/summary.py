"""The rows of summary.csv."""

from collections.abc import Iterator
from typing import Any

from qrig.report.description import origin
from qrig.report.results import CellResult, Results
from qrig.report.section import Csv
from qrig.stats.quantity import Interval

SUMMARY_COLUMNS = (
    *("metric", "n", "failed", "mean", "sd", "median", "p95", "ci_low", "ci_high", "boots"),
    *("median_low", "median_high", "p95_low", "p95_high", "max", "outliers"),
    *("success_rate", "success_low", "success_high", "origin", "absence"),
)


def ends(name: str, interval: Interval | None) -> dict[str, float]:
    return {f"{name}_low": interval[0], f"{name}_high": interval[1]} if interval else {}


def cell_rows(result: CellResult) -> Iterator[dict[str, Any]]:
    start = {**result.cell.columns(), "failed": result.true_failures.total()}
    if result.absence:
        start["absence"] = result.absence[0]
    elif attempts := result.attempts:
        start |= {"success_rate": attempts.rate, **ends("success", attempts.interval)}
    if result.cost is None:
        yield {**start, "metric": result.cost_metric, "n": 0}
    for metric, found in result.estimates.items():
        yield {
            **start,
            **{key: getattr(found, key) for key in ("n", "mean", "sd", "median", "p95")},
            "metric": metric,
            "boots": found.boots,
            "max": found.maximum,
            "outliers": found.outliers,
            **ends("ci", found.interval),
            **ends("median", found.percentile_interval(50)),
            **ends("p95", found.percentile_interval(95)),
        }


def summary_rows(results: Results, run: str = "") -> Iterator[dict[str, Any]]:
    for result in results.cells:
        runs = ", ".join(part.name for part in results.manifest.parts_with(result.cell))
        names = {"origin": origin(results, [result]), "run": runs or run, "cell": result.cell.name}
        yield from (row | names for row in cell_rows(result))


def summary_csv(results: Results) -> Csv:
    columns = [*SUMMARY_COLUMNS, *["run"] * bool(results.manifest.merged)]
    return Csv("summary.csv", columns, summary_rows(results))
