"""What a user can say about a trace, where its header does not."""

import math
from dataclasses import dataclass
from pathlib import Path

from qrig.core.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Options:
    marker: str | None = None
    marker_file: Path | None = None
    threshold: float = 0.5
    volts: float | None = None
    # Columns, by their names in the header.
    time: str | None = None
    current: str | None = None
    power: str | None = None
    voltage: str | None = None
    time_unit: str | None = None
    current_unit: str | None = None
    power_unit: str | None = None
    voltage_unit: str | None = None

    def __post_init__(self) -> None:
        if self.volts is not None and not 0 < self.volts <= 1000:
            raise InputError(f"--volts: give the supply in volts, such as 3.3, not {self.volts}.")
        if not math.isfinite(self.threshold):
            raise InputError(f"--threshold: give a number, not {self.threshold}.")
        for pair in (("power", "current"), ("power", "voltage"), ("power", "volts")):
            self._check_not_both(*pair)
        self._check_not_both("voltage", "volts")

    def _check_not_both(self, one: str, other: str) -> None:
        if getattr(self, one) and getattr(self, other):
            raise InputError(f"give --{one} or --{other}, not both.")
