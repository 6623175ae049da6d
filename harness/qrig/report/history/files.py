"""A history as CSV, and its newest run in Bencher's format."""

import io
import json
from collections.abc import Iterator
from typing import Any

from qrig.report.history.digest import COST, FLASH, HEAP
from qrig.report.history.lines import Timeline
from qrig.store.export import write_csv

COLUMNS = (
    *("run", "started", "cell", "metric", "mean", "ci_low", "ci_high", "n", "failed", "step"),
    *("busy", "origin", "machine", "qrig_commit", "commit"),
)
# Bencher's own measure `latency` is in nanoseconds.
_MEASURES = {"time_us": ("latency", 1000), "instructions": ("instructions", 1)}
_OTHER_MEASURES = {HEAP: ("heap-bytes", 1), FLASH: ("flash-bytes", 1)}


def rows(timeline: Timeline) -> Iterator[dict[str, Any]]:
    of_runs = [
        {
            "run": name,
            "started": run.started.isoformat(),
            "qrig_commit": run.qrig_commit,
            "commit": run.commit,
        }
        for _, name, run in timeline.nights
    ]
    for line in timeline.lines:
        steps = {(step.at, step.figure): step.ratio for step in line.steps}
        of_line = {"cell": line.key.cell, "origin": line.key.origin, "machine": line.key.machine}
        for at, (night, point) in enumerate(zip(line.nights, line.points, strict=True)):
            start: dict[str, Any] = of_line | of_runs[night.place] | {"busy": point.is_disturbed}
            start |= {"n": point.valid, "failed": 0 if point.absence else point.failed}
            if not point.valid:
                yield start | {"metric": point.metric(COST)}
            for figure, level in point.levels.items():
                own = {"mean": level.mean, "ci_low": level.low, "ci_high": level.high}
                yield (
                    start | own | {"metric": point.metric(figure), "step": steps.get((at, figure))}
                )


def csv_text(timeline: Timeline) -> str:
    text = io.StringIO()
    write_csv(text, COLUMNS, rows(timeline))
    return text.getvalue()


def bencher_text(timeline: Timeline) -> str:
    """Bencher keeps a history of its own, and is given one run at a time."""
    benchmarks: dict[str, dict[str, dict[str, float]]] = {}
    for line in timeline.lines:
        if line.nights[-1] is not timeline.nights[-1]:
            continue
        cost = line.key.cost_metric.removeprefix("first_response_")
        name = f"{line.key.cell}{' to the first response' * (cost != line.key.cost_metric)}"
        for figure, level in line.points[-1].levels.items():
            measure, scale = _MEASURES[cost] if figure == COST else _OTHER_MEASURES[figure]
            values = {"value": level.mean, "lower_value": level.low, "upper_value": level.high}
            benchmarks.setdefault(f"{name} [{line.key.origin}]", {})[measure] = {
                key: value * scale for key, value in values.items() if value is not None
            }
    return json.dumps(benchmarks, indent=2) + "\n"
