"""From a run and a trace to each sample's energy."""

import hashlib
import itertools
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from qrig.core.errors import InputError
from qrig.store.energy import FEWEST_READINGS, Figure, TraceRecord
from qrig.store.run_folder import RunFolder
from qrig.store.samples import read_samples
from qrig.tools.energy.alignment import NotAlignedError, align
from qrig.tools.energy.options import Options
from qrig.tools.energy.power import Power
from qrig.tools.energy.pulses import Pulses, find_pulses
from qrig.tools.energy.trace_file import Floats, TraceFile
from qrig.tools.energy.tracking import Marks, Placing

_QUIET_WINDOWS = 20_000
_FEWEST_QUIET_WINDOWS = 40
_QUIET_WINDOW_S = 1e-3
_QUIET_PERCENTILE = 5


class _Operation(NamedTuple):
    marked_at_us: float
    time_us: float
    wants_figure: bool  # warm-ups and failures only help to align


def _operations(run: RunFolder, board: str | None) -> tuple[str, dict[int, list[_Operation]]]:
    """The board, and its marked operations by boot."""
    boards: dict[str, dict[int, list[_Operation]]] = defaultdict(lambda: defaultdict(list))
    for path in (run.samples, run.warmups):
        for sample in read_samples(path):
            if "marked_at_us" in sample and "time_us" in sample:
                wanted = path == run.samples and sample["status"] == "ok"
                operation = _Operation(sample["marked_at_us"], sample["time_us"], wanted)
                boards[sample["board"]][sample["boot"]].append(operation)
    if not boards:
        raise InputError(
            f"{run.path} has no timed sample with a marker. Give the board a marker_pin in the "
            "rig file, and run the campaign again while the meter records."
        )
    if board is None and len(boards) == 1:
        [board] = boards
    if board not in boards:
        raise InputError(
            f"--board: name the board that the meter was on. Those with markers in {run.path} "
            f"are: {', '.join(boards)}."
        )
    return board, {boot: sorted(each) for boot, each in sorted(boards[board].items())}


def _marks(boot: int, operations: list[_Operation]) -> Marks:
    starts, widths, _ = np.array(operations, float).T / 1e6
    return Marks(boot, starts, widths)


def _pulses(file: TraceFile, period: float, options: Options) -> Pulses:
    if options.marker_file:
        file = TraceFile(options.marker_file, options, file.time.scale)
    marker, is_sampled = file.columns.marker(), not options.marker_file
    return find_pulses(file, marker, options.threshold, period, is_sampled=is_sampled)


def _spans(pulses: Pulses, period: float, options: Options) -> tuple[Floats, Floats]:
    """Where the power that was read is that of each pulse alone."""
    # A reading may be the mean of the period before or after it, and so hold some idle draw. A
    # marker of its own rises between two readings, and the earlier is held into the pulse too.
    starts = pulses.rises + period * (2 if options.marker_file else 1)
    ends = pulses.rises + pulses.widths - period - pulses.lag
    # A glitch between two rows with the same time has no width.
    return starts, np.maximum(ends, starts + period)


def _between_pulses(placings: list[Placing], pulses: Pulses, length: float) -> Floats:
    """The starts of windows in which the board was up and the marker low."""
    spans = (pulses.rises[[each.first_pulse, each.last_pulse]] for each in placings)
    count = _QUIET_WINDOWS // len(placings)
    starts = np.concatenate([np.arange(a, b, max(length, (b - a) / count)) for a, b in spans])
    before = np.searchsorted(pulses.rises, starts + length) - 1
    return np.array(starts[(pulses.rises + pulses.widths)[before] <= starts])


def measure(run: RunFolder, trace: Path, board: str | None, options: Options) -> TraceRecord:
    board, boots = _operations(run, board)
    file = TraceFile(trace, options)
    settings = run.manifest.rig.get("boards", {}).get(board, {})
    power = Power(file, options.volts, settings.get("voltage_v"))
    pulses = _pulses(file, power.period, options)
    try:
        placings = align(list(itertools.starmap(_marks, boots.items())), pulses)
    except NotAlignedError as error:
        raise file.refusal(str(error)) from None

    window = max(_QUIET_WINDOW_S, FEWEST_READINGS * power.period)
    quiet = _between_pulses(placings, pulses, window)
    starts, ends = _spans(pulses, power.period, options)
    means = power.means(np.r_[starts, quiet], np.r_[ends, quiet + window])
    watts, quiet_watts = np.split(means, [len(ends)])
    quiet_watts = quiet_watts[~np.isnan(quiet_watts)]

    figures: list[Figure] = []
    for placing in placings:
        for mark, (at, time_us, wanted) in enumerate(boots[placing.boot]):
            pulse = placing.pairs.get(mark)
            if not wanted:
                continue
            if time_us / 1e6 < FEWEST_READINGS * pulses.resolution:
                figures.append((placing.boot, at, None))
            elif pulse is not None and not np.isnan(watts[pulse]):
                if watts[pulse] <= 0:
                    raise file.refusal(
                        f"the power is {watts[pulse]:.3g} W during an operation. Check the "
                        "columns, and whether the meter's leads are the wrong way round."
                    )
                # The pulse is a little longer than the span, and its edges are only as sharp as
                # the meter's period. The board's own timing of the span has neither fault.
                figures.append((placing.boot, at, float(f"{watts[pulse] * time_us:.6g}")))
    with trace.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    is_known = len(quiet_watts) >= _FEWEST_QUIET_WINDOWS
    return TraceRecord(
        board=board,
        file=trace.name.encode(errors="replace").decode(),
        sha256=digest,
        basis=power.basis,
        resolution_us=float(f"{pulses.resolution * 1e6:.4g}"),
        pulses=len(pulses.rises),
        aligned=sum(len(placing.pairs) for placing in placings),
        boots=[placing.boot for placing in placings],
        absent_boots=sorted(boots.keys() - {placing.boot for placing in placings}),
        quiet_mw=1e3 * float(np.percentile(quiet_watts, _QUIET_PERCENTILE)) if is_known else None,
        figures=figures,
    )
