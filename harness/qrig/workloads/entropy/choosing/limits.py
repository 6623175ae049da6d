"""What a product asks of its configuration, as the options of `qrig choose` give it."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated

from pydantic import BeforeValidator, Field

from qrig.core import files
from qrig.core.files import Count, Number, Table

SECONDS_A_DAY = 86_400
RANKINGS = ("cost", "bytes", "energy")


def _with_unit(units: Mapping[str, float], example: str) -> Callable[[object], object]:
    def convert(typed: object) -> object:
        if not isinstance(typed, str):
            return typed
        found = re.fullmatch(r"(\d{1,3}(?:,\d{3})+|\d[\d_]*(?:\.\d+)?)\s*([^\d\s]*)", typed.strip())
        scale = found and {"": 1, **units}.get(found[2].lower().replace("µ", "u").replace("μ", "u"))
        if not (found and scale):
            raise ValueError(f"give a number and its unit, such as {example}, not {typed[:40]!r}.")
        return float(found[1].replace(",", "")) * scale

    return convert


_SECONDS = {"s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": SECONDS_A_DAY}
_Seconds = Annotated[Number, BeforeValidator(_with_unit(_SECONDS, "60s, 5min or 1h"))]
_Bytes = Annotated[
    Number,
    Field(ge=1),
    BeforeValidator(
        _with_unit(
            {"b": 1, "k": 1e3, "kb": 1e3, "kib": 1024, "mb": 1e6, "mib": 1 << 20}, "60000 or 60KiB"
        )
    ),
]
_MilliwattHours = Annotated[
    Number, BeforeValidator(_with_unit({"mwh": 1, "wh": 1e3}, "7400mWh, which is mAh times volts"))
]
_Milliwatts = Annotated[
    Number, BeforeValidator(_with_unit({"uw": 1e-3, "mw": 1, "w": 1e3}, "20uW"))
]


class Limits(Table):
    level: Annotated[Count, Field(ge=1, le=5)] | None = None
    heap: _Bytes | None = None
    flash: _Bytes | None = None
    refill_every: Annotated[_Seconds, Field(ge=0.001, le=366 * SECONDS_A_DAY)] = 60
    # The server's, after which it closes a silent session.
    idle_timeout: Annotated[_Seconds, Field(gt=0)] = 300
    battery: Annotated[_MilliwattHours, Field(gt=0)] | None = None
    idle_power: Annotated[_Milliwatts, Field(ge=0)] | None = None
    by: Annotated[str, files.one_of(RANKINGS, "ranking")] | None = None

    @property
    def refills_a_day(self) -> float:
        return SECONDS_A_DAY / self.refill_every
