"""Adding a power meter's trace to a run."""

import dataclasses
import logging
from pathlib import Path

from qrig.api.results import write_report
from qrig.report.traces import trace_finding
from qrig.store.energy import add_trace
from qrig.store.run_folder import open_run
from qrig.tools.energy.measuring import measure
from qrig.tools.energy.options import Options

_log = logging.getLogger(__name__)


def import_energy(
    folder: str | Path,
    trace: str | Path,
    *,
    board: str | None = None,
    marker: str | None = None,
    marker_file: str | Path | None = None,
    threshold: float = 0.5,
    volts: float | None = None,
    time: str | None = None,
    current: str | None = None,
    power: str | None = None,
    voltage: str | None = None,
    time_unit: str | None = None,
    current_unit: str | None = None,
    power_unit: str | None = None,
    voltage_unit: str | None = None,
) -> Path:
    """Finds a board's marked samples in a power meter's CSV, and stores their energy in the run.
    Rewrites the report, and returns its path."""
    marker_file = None if marker_file is None else Path(marker_file)
    given = dict(locals())
    run = open_run(folder)
    options = Options(**{each.name: given[each.name] for each in dataclasses.fields(Options)})
    record = measure(run, Path(trace), board, options)
    add_trace(run, record)
    _log.info("%s", trace_finding(record))
    return write_report(folder)
