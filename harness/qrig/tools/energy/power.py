"""The power in a trace, and its mean over given spans."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from qrig.tools.energy.pulses import HOLE, held
from qrig.tools.energy.trace_file import Floats, TraceFile

_MOST_REPEATED_TIMES = 0.1


class Power:
    def __init__(self, file: TraceFile, given_volts: float | None, rig_volts: float | None) -> None:
        self._file = file
        role, draw = file.columns.draw()
        voltage = file.columns.voltage() if role == "current" else None
        self._columns = [draw, voltage] if voltage else [draw]
        self._factor = 1.0
        self.basis = " × ".join(f"“{column.name}”" for column in self._columns)
        if role == "current" and not voltage:
            if not (volts := given_volts or rig_volts):
                raise file.refusal(
                    "the trace has current but no voltage, and the run's rig has no voltage_v. "
                    "Give the supply at the meter, as in --volts 3.3."
                )
            self._factor = volts
            self.basis += f" × {volts:g} V, {'as given' if given_volts else 'from the rig'}"
        elif role == "power" and given_volts:
            raise file.refusal("the trace has power and no current. Leave out --volts.")

    def _pieces(self) -> Iterator[tuple[Floats, Floats]]:
        """Seconds and watts."""
        last_volts = np.nan
        for times, draw, *voltage in self._file.pieces(*self._columns):
            watts = draw * self._factor
            if voltage:  # some meters sample it less often
                volts = held(voltage[0], last_volts)
                watts, last_volts = watts * volts, volts[-1]
            if (is_read := ~np.isnan(watts)).any():
                yield times[is_read], watts[is_read]

    @cached_property
    def period(self) -> float:
        """Between the meter's readings, in seconds. A software logger's vary, so a longish one."""
        steps = np.diff(next((times for times, _ in self._pieces()), np.zeros(0)))
        if not len(steps):
            raise self._file.refusal("the trace has no readings. Export it again.")
        if np.mean(steps == 0) > _MOST_REPEATED_TIMES:
            raise self._file.refusal(
                "many rows have the same time, so the times have lost digits. Use the file as "
                "the meter's program wrote it."
            )
        return float(np.percentile(steps, 95))

    def means(self, starts: Floats, ends: Floats) -> Floats:
        """In watts, with each reading held until the next. NaN where readings are missing."""
        moments, place = np.unique(np.r_[starts, ends], return_inverse=True)
        # The joules, and the seconds without readings, up to each moment.
        joules, lost = np.full((2, len(moments)), np.nan)
        times = watts = np.zeros(0)
        so_far = [0.0, 0.0]
        for new_times, new_watts in self._pieces():
            times, watts = np.r_[times[-1:], new_times], np.r_[watts[-1:], new_watts]
            steps = np.diff(times)
            here = slice(
                np.searchsorted(moments, times[0]), np.searchsorted(moments, times[-1], "right")
            )
            for index, (total, rate) in enumerate(
                ((joules, watts[:-1]), (lost, steps > HOLE * self.period))
            ):
                running = so_far[index] + np.r_[0, np.cumsum(rate * steps)]
                total[here], so_far[index] = np.interp(moments[here], times, running), running[-1]
        first, last = np.split(place, 2)
        is_whole = lost[last] - lost[first] < self.period / 2
        return np.where(is_whole, (joules[last] - joules[first]) / (ends - starts), np.nan)
