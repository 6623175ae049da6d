"""A kind of measurement. A manifest stores its description, so a run folder explains itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

ValueType = Literal["text", "whole", "number", "truth"]


@dataclass(frozen=True, kw_only=True)
class _Values:
    """What a column may hold. `qrig import` reads an export by this."""

    choices: tuple[str, ...] = ()  # text that is spelt in another way is read as one of these
    aliases: tuple[tuple[str, str], ...] = ()  # each is another name, and the choice that it means
    is_closed: bool = False  # anything but the choices is refused
    is_signed: bool = False  # a number may be negative


@dataclass(frozen=True)
class Dimension(_Values):
    """Something that tells a trial's cells apart. It is a column, and part of their names."""

    name: str
    type: ValueType = "text"
    prefix: str = ""  # before the value, in a cell's name
    words: tuple[str, str] | None = None  # for false and for true, in a cell's name
    # These are joined by "+" in a name, and are compared while the others are held equal.
    in_configuration: bool = False
    is_condition: bool = False  # says under what circumstances a configuration was measured
    # By shipped profile, the value that a cell has unless it says otherwise. Names leave it out.
    usual: Mapping[str, Any] = field(default_factory=dict)
    needs: tuple[str, ...] = ()  # it has no usual value in a cell that has none of these
    # Names leave these out too, but a cell that does not state its value has none.
    unnamed: int | str | None = None
    follows: str | None = None  # the value of this other dimension

    @property
    def has_usual(self) -> bool:
        return bool(self.usual or self.follows or self.unnamed is not None)

    def is_usual(self, values: Mapping[str, Any], profile: str) -> bool:
        followed = values.get(self.follows) if self.follows else None
        return values[self.name] in (self.usual.get(profile), self.unnamed, followed)

    def spelled(self, value: object) -> str:
        if isinstance(value, bool):
            return (self.words or (f"no-{self.name}", self.name))[value]
        return f"{self.prefix}{value}"


@dataclass(frozen=True)
class Metric(_Values):
    """A column that is summarised."""

    name: str
    label: str
    unit: str = ""  # µs, µJ, bytes, instructions or another word. Empty for a plain count
    is_cost: bool = True  # less is better, and zero is not usual
    is_fractional: bool = False  # times and energies are, without it

    @property
    def type(self) -> ValueType:
        return "number" if self.is_fractional or self.unit in ("µs", "µJ") else "whole"


@dataclass(frozen=True)
class Column(_Values):
    """Something else that a sample says."""

    name: str
    type: ValueType = "text"
    is_label: bool = False  # a report is given the values that a cell's valid samples have
    reads_back: str | None = None  # the dimension that it must equal in a valid sample


TIME = Metric("time_us", "Time", "µs")
INSTRUCTIONS = Metric("instructions", "Instructions", "instructions")
HEAP_PEAK = Metric("heap_peak", "Peak heap", "bytes")
STACK_PEAK = Metric("stack_peak", "Peak stack", "bytes")
HEAP_NEEDED = Metric("heap_needed", "Heap needed", "bytes")
TRAFFIC = (Metric("tx_bytes", "Sent", "bytes"), Metric("rx_bytes", "Received", "bytes"))
# Of a sample that is the last of several operations, run one after another.
BURST = (
    Metric("cycles", "Cycles", "cycles"),
    Metric("operations", "Burst", "operations"),
    Metric("mean_time_us", "Mean time of a burst", "µs"),
)
# What the agent's meter gives.
METERED = (TIME, INSTRUCTIONS, HEAP_PEAK, STACK_PEAK, HEAP_NEEDED)


@dataclass(frozen=True, kw_only=True)
class Trial:
    name: str
    workload: str
    title: str
    span: str  # what is measured, for the report
    dimensions: tuple[Dimension, ...] = ()  # in the order of a cell's name
    required: tuple[str, ...] = ()  # the dimensions that every cell has
    metrics: tuple[Metric, ...] = METERED
    columns: tuple[Column, ...] = ()
    statuses: tuple[str, ...] = ()  # its own, that its report looks for
    # Names the image of a cell. Dimensions in braces are filled in. Default: the workload's name.
    application: str | None = None
    warmups: int = 1  # before each block
    # Roughly how long an iteration takes, next to other trials. Only a first estimate uses it.
    effort: float = 1

    @property
    def application_name(self) -> str:
        return self.workload if self.application is None else self.application

    def measures(self, metric: Metric) -> bool:
        return metric in self.metrics

    def defaults(self, values: Mapping[str, Any], profile: str) -> dict[str, Any]:
        """What a cell has unless it says otherwise, when it is built as this shipped profile."""
        return {
            each.name: each.usual[profile]
            for each in self.dimensions
            if profile in each.usual and (not each.needs or any(map(values.get, each.needs)))
        }
