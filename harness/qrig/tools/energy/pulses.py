"""Finding the marker's pulses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qrig.tools.energy.columns import Column
from qrig.tools.energy.trace_file import Floats, TraceFile

# A step of more sampling periods than this is a hole: the meter lost samples there.
HOLE = 5
_MOST_PULSES = 5_000_000


@dataclass(frozen=True)
class Pulses:
    """Whole pulses only, in seconds on the meter's clock."""

    rises: Floats
    widths: Floats
    resolution: float  # of an edge's time
    lag: float  # how late a marker in a file of its own may show an edge
    # The stretches in which the marker was watched.
    watched_from: Floats
    watched_to: Floats

    def watched(self, starts: Floats, ends: Floats) -> NDArray[np.bool_]:
        stretch = np.searchsorted(self.watched_from, starts, side="right") - 1
        return (stretch >= 0) & (ends <= self.watched_to[stretch])


def held(values: Floats, before: float) -> Floats:
    """Fills each NaN with the value before it."""
    values = np.r_[before, values]
    latest = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))
    return np.array(values[latest][1:])


def _lag(grid: float, steps_to_falls: Floats, falls: int) -> float:
    """Takes the last step of each pulse that has rows inside it. If most do, the marker was read
    at intervals, whether or not their times lie on a grid."""
    is_read_at_intervals = 2 * len(steps_to_falls) > falls
    return max(grid, float(np.percentile(steps_to_falls, 95))) if is_read_at_intervals else grid


def find_pulses(
    file: TraceFile, marker: Column, threshold: float, period: float, *, is_sampled: bool
) -> Pulses:
    """A file that is not sampled may have rows only where the marker changes."""
    found: dict[str, list[Floats]] = {key: [] for key in ("edges", "levels", "from", "to")}
    time, level, grid_ns, count, was_edge = -np.inf, np.nan, 0, 0, False
    steps_to_falls = []
    for new_times, values in file.pieces(marker, is_marker=True):
        new_levels = np.where(np.isnan(values), np.nan, values > threshold)
        times, levels = np.r_[time, new_times], np.r_[level, held(new_levels, level)]
        steps = np.diff(times)
        is_break = steps > HOLE * period if is_sampled else np.isinf(steps)
        is_edge = np.abs(np.diff(levels)) == 1
        found["edges"].append(new_times[is_edge])
        found["levels"].append(levels[1:][is_edge])
        found["to"].append(times[:-1][is_break])
        found["from"].append(new_times[is_break])
        if not is_sampled:
            grid_ns = np.gcd.reduce(np.rint(steps[~is_break] * 1e9).astype(int), initial=grid_ns)
            follows_edge, was_edge = np.r_[was_edge, is_edge[:-1]], is_edge[-1]
            steps_to_falls.append(steps[is_edge & (levels[1:] == 0) & ~follows_edge])
        time, level, count = times[-1], levels[-1], count + int(is_edge.sum())
        if count > 2 * _MOST_PULSES:
            raise file.refusal(
                f"the marker has over {_MOST_PULSES:,} pulses, so it is probably noise. Check "
                "--marker, --threshold and the wire."
            )
    edges, levels, starts, ends = (np.concatenate([[], *parts]) for parts in found.values())
    rising = np.flatnonzero(levels[:-1] == 1)
    if not len(rising):
        raise file.refusal(
            f"the marker {marker.name!r} has no whole pulse above {threshold:g}. Check --marker, "
            "--threshold, the wire and the rig's marker_pin."
        )
    rises, falls, ends = edges[rising], edges[rising + 1], np.r_[ends[1:], time]
    lag = 0 if is_sampled else _lag(grid_ns / 1e9, np.concatenate(steps_to_falls), len(falls))
    resolution = max(period, lag)
    seen = Pulses(rises, falls - rises, resolution, lag, starts, ends)
    # One that is high in the first row after a hole may have risen at any time in it.
    is_whole = seen.watched(rises, falls) & ~np.isin(rises, starts)
    return Pulses(rises[is_whole], seen.widths[is_whole], resolution, lag, starts, ends)
